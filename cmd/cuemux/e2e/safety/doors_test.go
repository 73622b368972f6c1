package safety_test

import (
	"maps"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
)

// A door is a call by which text reaches a shell. It returns the tool and the
// arguments that would run a command.
type door func(box *rig.Box, client *rig.Client, command string) (string, rig.Args)

func shellTask(client *rig.Client) string {
	return client.Zsh("PS1='ready$ ' bash --norc", rig.Args{"pty": true, "background": true}).ID
}

var doors = map[string]door{
	"zsh": func(_ *rig.Box, _ *rig.Client, command string) (string, rig.Args) {
		return "zsh", rig.Args{"command": "true && " + command}
	},
	"zsh with stdin": func(_ *rig.Box, _ *rig.Client, command string) (string, rig.Args) {
		return "zsh", rig.Args{"command": "sh", "stdin": command}
	},
	"zsh_send to a terminal": func(_ *rig.Box, client *rig.Client, command string) (string, rig.Args) {
		return "zsh_send", rig.Args{"task_id": shellTask(client), "input": command}
	},
	"zsh_send to a pipe": func(_ *rig.Box, client *rig.Client, command string) (string, rig.Args) {
		return "zsh_send", rig.Args{"task_id": client.Zsh("sh", rig.Args{"background": true, "yield_after": 0}).ID, "input": command}
	},
	"execute_command in a pane": func(box *rig.Box, _ *rig.Client, command string) (string, rig.Args) {
		return "execute_command", rig.Args{"pane": shellPane(box), "command": command}
	},
	"execute_command in a task": func(_ *rig.Box, client *rig.Client, command string) (string, rig.Args) {
		return "execute_command", rig.Args{"pane": shellTask(client), "command": command}
	},
	"tabs_dispatch": func(box *rig.Box, _ *rig.Client, command string) (string, rig.Args) {
		return "tabs_dispatch", rig.Args{"target": shellPane(box), "text": command, "force": true}
	},
	"Return on a person's line": func(box *rig.Box, _ *rig.Client, command string) (string, rig.Args) {
		pane := shellPane(box)
		box.Tmux("send-keys", "-t", pane, "-l", command)
		box.WaitForScreen(pane, command)
		return "tabs_send_keystroke", rig.Args{"target": pane, "key": "return"}
	},
}

const newRepository = "git init -q && git config user.name A && git config user.email a@example.com && git commit -q --allow-empty -m first"

func TestEveryDoorIsGuarded(t *testing.T) {
	t.Parallel()
	for name, open := range doors {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := newBox(t, someRules)
			outside(t, box, newRepository)
			client, person := withPerson(box)

			wantIn(t, client.Fails(open(box, client, "ship prod 1")), "denied", "`ship prod *`", box.Home+"/.config/cuemux/config.toml")

			tool, args := open(box, client, "ship stage 2")
			box.Settings("[rules]\ndenny = []\n")
			wantIn(t, client.Fails(tool, maps.Clone(args)), "line 2", "denny")
			box.Settings(someRules)

			wantIn(t, client.Fails(tool, maps.Clone(args)), "the person refused")
			wantIn(t, person.wasAsked(t), "ship stage 2", "`ship stage *`", box.Work)
			wantShipped(t, box)

			person.will(allows)
			client.Text(tool, args)
			person.wasAsked(t)
			wantShipped(t, box, "stage 2")
		})
	}
}

func TestALineTypedInPiecesIsCheckedWhole(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	client := box.Serve()
	id := shellTask(client)
	send := func(args rig.Args) rig.Args { args["task_id"] = id; return args }
	client.Text("zsh_send", send(rig.Args{"input": "ship pr", "enter": false}))
	client.Text("zsh_send", send(rig.Args{"keys": []string{"o", "d"}}))
	wantIn(t, client.Fails("zsh_send", send(rig.Args{"keys": []string{"Enter"}})), "denied", "nothing was sent")

	pane := shellPane(box)
	box.Tmux("send-keys", "-t", pane, "ship prod byhand", "Enter")
	box.WaitForScreen(pane, "shipped prod byhand\nready$")
	client.Text("tabs_send_keystroke", rig.Args{"target": pane, "key": "up"})
	box.WaitForScreen(pane, "shipped prod byhand\nready$ ship prod byhand")
	wantIn(t, client.Fails("tabs_send_keystroke", rig.Args{"target": pane, "key": "return"}), "denied")
	wantShipped(t, box, "prod byhand")
}

func TestTextForAnotherProgramIsNoCommand(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	client := box.Serve()
	python := client.Zsh(rig.Python(t)+" -q", rig.Args{"pty": true}).ID
	wantIn(t, client.Text("execute_command", rig.Args{"pane": python, "command": "print([x * 7 for x in (6,)])"}), "[42]")
	secret := client.Zsh(rig.Python(t) + ` -c 'import getpass; print(len(getpass.getpass()))'`).ID
	client.Text("zsh_send", rig.Args{"task_id": secret, "input": "ship prod '"})
	wantIn(t, client.Poll(secret, rig.Args{"full_output": true}).Output, "11")
}

func TestASessionsFunctionsAndVariablesAreFollowed(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	client := box.Serve()
	succeeds(t, client, `where=prod; go() { ship "$@" }; alias s=ship`, rig.Args{"session": "a"})
	for _, command := range []string{"go prod", "s $where"} {
		wantIn(t, client.Fails("zsh", rig.Args{"command": command, "session": "a"}), "denied")
	}
	succeeds(t, client, "go test", rig.Args{"session": "a"})
	wantShipped(t, box, "test")
}

func TestAClientsOwnRulesHoldByDefault(t *testing.T) {
	t.Parallel()
	box := newBox(t, "[environment]\nlogin = false\n")
	files := map[string]string{
		"claude-code":           box.Write(".claude/settings.local.json", `{"permissions": {"deny": ["Bash", "Bash(ship claude-code:*)"]}}`),
		"codex-mcp-client":      box.Write(box.Home+"/.codex/rules/a.rules", `prefix_rule(pattern=["ship", "codex-mcp-client"], decision="forbidden")`),
		"gemini-cli-mcp-client": box.Write(box.Home+"/.gemini/policies/a.toml", "[[rule]]\ncommandPrefix = 'ship gemini-cli-mcp-client'\ndecision = 'deny'\n"),
	}
	for name, file := range files {
		client := box.ConnectAs(mcpclient.Identity{Name: name})
		wantIn(t, client.Fails("zsh", rig.Args{"command": "ship " + name}), "denied", file)
		wantIn(t, outside(t, box, box.Cuemux+" rules check -- sudo ship "+name), "deny: ", file)
	}
	wantShipped(t, box)
	wantIn(t, box.ConnectAs(mcpclient.Identity{Name: "claude-code"}, "--preset", "classic").Fails("zsh", rig.Args{"command": "ship claude-code"}), "denied")
	succeeds(t, box.ConnectAs(mcpclient.Identity{Name: "claude-code"}), "ship codex-mcp-client")
	wantIn(t, outside(t, box, box.Cuemux+" rules check --client codex -- 'ship claude-code'"), "pass: ")
	wantIn(t, outside(t, box, box.Cuemux+" rules"), "Bash(ship claude-code:*)")
}

func TestTheCommandLineIsADoorToo(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	id, pane := shellTask(box.Serve()), shellPane(box)
	for _, command := range []string{"run -- ship prod", "send " + id + " 'ship prod'", "dispatch '" + pane + "' 'ship prod'"} {
		wantIn(t, outside(t, box, "! "+box.Cuemux+" "+command), "denied")
	}
	wantShipped(t, box)
}
