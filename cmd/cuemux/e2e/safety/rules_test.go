package safety_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
	"cuemux/prompts"
)

const claude, codex, gemini = "claude-code", "codex-mcp-client", "gemini-cli-mcp-client"

func as(box *rig.Box, name string) *rig.Client { return box.ConnectAs(mcpclient.Identity{Name: name}) }

func wantDenied(t *testing.T, client *rig.Client, commands ...string) {
	t.Helper()
	for _, command := range commands {
		if result := client.Try("zsh", rig.Args{"command": command}); !strings.Contains(result.Text, "denied: ") {
			t.Errorf("%q: %s", command, result.Text)
		}
	}
}

func claudeDenies(entries ...any) string {
	text, _ := json.Marshal(rig.Args{"permissions": rig.Args{"deny": entries}})
	return string(text)
}

// standIn makes programs that only print their name.
func standIn(box *rig.Box, names string) {
	for name := range strings.FieldsSeq(names) {
		box.Write(box.Bin+"/"+name, "#!/bin/sh\necho "+name+"\n")
	}
}

func TestOurRulesMeanWhatTheirWriterExpects(t *testing.T) {
	t.Parallel()
	box := newBox(t, `rules.deny = ["git push --force*", "rm -rf", "sudo", "Bash(git fetch:*)", "git add -A*", "ship prod"]`)
	standIn(box, "sudo fakeroot")
	outside(t, box, "git init -q; git config alias.pf 'push -f'")
	client := box.Serve()
	wantDenied(t, client, "git push -f", "git push origin +main", "git pf", "rm -Rf x", "sudo ls", "git fetch origin",
		"cat > s.sh <<'E'\n#!/bin/sh\nship prod\nE\nchmod +x s.sh && ./s.sh")
	waiting(t, client, "fakeroot git add -A")
	succeeds(t, client, "git -c user.name=a -c user.email=a@b commit --allow-empty -m 'never git push --force; sudo ls'")
	wantShipped(t, box)

	path := box.Settings("[rules]\ndeny = [\n  'sudo',\n  '^git (push|pull)',\n]\n")
	wantIn(t, client.Fails("zsh", rig.Args{"command": "true"}), path, "line 4", "can never match")
}

func TestClaudesRulesHoldInEverySpelling(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	box.Write(box.Home+"/.claude/settings.json", claudeDenies(7, "Bash(*DROP TABLE*)", "Bash(*HUSKY*)", "Bash(rm -rf ${HOME}*)", "Read(./.env)", "Edit(./prod.yml)"))
	box.Write(".env", "MODE=made-up\n")
	box.Write("prod.yml", "a\n")
	box.Write("web/.keep", "")
	client := as(box, claude)
	wantDenied(t, client, "cat <<< 'DROP TABLE users'", "HUSKY=0 git commit", "rm -rf ${HOME}/scratch", "head .env", "sed -i s/a/b/ prod.yml", "wc < .env", "echo b >> prod.yml")
	wantIn(t, client.Fails("zsh", rig.Args{"command": "cat ../.env", "cwd": "web"}), "denied", "Read(./.env)")
	wantIn(t, client.Fails("execute_command", rig.Args{"pane": shellPane(box), "command": "cat .env"}), "denied", "Read(./.env)")
	if got := succeeds(t, client, "cat prod.yml").Output; got != "a\n" {
		t.Errorf("prod.yml holds %q", got)
	}
}

func TestAnUndoKeepsToTheEditRules(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	box.Write(box.Home+"/.claude/settings.json", claudeDenies("Edit(./prod.yml)"))
	box.Write("prod.yml", "old\n")
	client := as(box, claude)
	id := succeeds(t, client, "sh "+box.Write(box.Root+"/generate.sh", "echo new > prod.yml")).ID
	wantIn(t, client.Fails("zsh_undo", rig.Args{"task_id": id}), "denied", "Edit(./prod.yml)", "nothing was undone")
	wantIn(t, outside(t, box, box.Cuemux+" undo "+id+" >/dev/null; cat prod.yml"), "old")
}

func TestTheMainCheckoutsRulesHoldInAWorktree(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	outside(t, box, "git init -q; git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a; git worktree add -q ../linked; mkdir ../linked/web")
	box.Write(".claude/settings.local.json", claudeDenies("Bash(ship local *)", "Edit(/web/prod.yml)"))
	box.Write(".codex/rules/a.rules", `prefix_rule(["ship", "local"], "forbidden")`)
	box.Work += "/../linked/web"
	wantDenied(t, as(box, claude), "ship local", "touch prod.yml")
	wantDenied(t, as(box, codex), "ship local")
	succeeds(t, as(box, claude), "ship other")
}

func TestGeminisRulesHoldFromEveryPlace(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	denies := func(regex string) string {
		return "[[rule]]\ntoolName = 'run_shell_command'\ndecision = 'deny'\npriority = 100\ncommandRegex = '" + regex + "'\n"
	}
	box.Write(box.Home+"/.gemini/settings.json", `{"policyPaths": ["~/policies"]}`)
	box.Write(box.Home+"/policies/a.toml", denies(`\./deploy`)+denies(`.*\|\s*sh`))
	box.Write(box.Home+"/.gemini/extensions/team/policies/a.toml", denies(`SECRET=`))
	client := as(box, gemini)
	wantDenied(t, client, "./deploy now", "echo true | sh", "SECRET=1 true")
	succeeds(t, client, "echo deploy")
}

func TestCodexsRulesAndEnvironmentPolicyHold(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	box.Setenv("SHELL", rig.Need(t, "zsh"))
	box.Write(box.Home+"/.zshrc", "export SHOP_KEY=k SHOP_NAME=n\n")
	box.Write(box.Home+"/.codex/config.toml", "[shell_environment_policy]\nexclude = ['*KEY*']\n")
	box.Write(box.Home+"/.codex/rules/a.rules", "where = 'moon'\nprefix_rule(['ship', f'to-{where}'], 'forbidden')\n")
	client := as(box, codex)
	wantDenied(t, client, "ship to-moon")
	const show = `echo "[${SHOP_KEY-absent} $SHOP_NAME]"`
	wantIn(t, succeeds(t, client, show).Output, "[absent n]")
	wantIn(t, succeeds(t, client, show, rig.Args{"session": "a"}).Output, "[absent n]")
	wantIn(t, succeeds(t, as(box, claude), show).Output, "[k n]")
	waiting(t, client, "rm -f nothing")
}

func TestASettingsFileThatIsBeingSavedIsWaitedFor(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	ours, theirs := box.Settings(someRules), box.Write(box.Home+"/.claude/settings.json", claudeDenies("Bash(ship moon)"))
	client := as(box, claude)
	succeeds(t, client, "true")
	for path, command := range map[string]string{ours: "ship prod", theirs: "ship moon"} {
		text, _ := os.ReadFile(path)
		for way, begin := range map[string]func() error{
			"emptied":      func() error { return os.Truncate(path, 0) },
			"half written": func() error { return os.Truncate(path, int64(len("[rules]\n"))) },
			"moved aside":  func() error { return os.Rename(path, path+"~") },
		} {
			if err := begin(); err != nil {
				t.Fatal(way, err)
			}
			const slowEditor = 100 * time.Millisecond
			time.AfterFunc(slowEditor, func() { _ = os.WriteFile(path, text, 0o600) })
			wantDenied(t, client, command)
		}
	}
	wantShipped(t, box)
}

func TestKeysFromATmuxCommandDoNotApprove(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	client := box.Serve()
	shell := shellPane(box)
	asking := waiting(t, client, "ship stage")
	pane := asking.Fields["pane"]
	box.WaitForScreen(pane, prompts.ApprovalPrompt)
	sendKeys := "tmux -S " + box.Socket + " send-keys -t " + pane + " y Enter"
	wantIn(t, client.Fails("zsh", rig.Args{"command": sendKeys}), "refused", "only the person")
	wantIn(t, client.Fails("execute_command", rig.Args{"pane": shell, "command": sendKeys}), "refused", "only the person")

	// The guard does not read a script that is there already, or see the client's own shell.
	succeeds(t, client, "sh "+box.Write("answer.sh", sendKeys))
	box.WaitForScreen(pane, "Refused: that answer came from a tmux command")
	wantShipped(t, box)

	box.TypeAsPerson(pane, "y\r")
	wantShipped(t, box, "stage")
	wantIn(t, client.Poll(asking.ID).State, "COMPLETED") // The command can run before its task has closed the question.
	succeeds(t, client, "tmux -S "+box.Socket+" send-keys -t "+shell+" Enter")
}

func TestAcceptingTheFormApproves(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	client, person := withPerson(box)
	person.will(rig.Args{"action": "accept", "content": rig.Args{}})
	succeeds(t, client, "ship stage")
	person.wasAsked(t)
}

func TestDoctorNamesWhatItCannotRead(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	hooks := box.Write(box.Home+"/.claude/settings.json", `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "./check"}]}]}}`)
	broken := box.Write(box.Home+"/.gemini/policies/a.toml", "[[rule]\n")
	out, _ := box.Command(box.Cuemux, "doctor").CombinedOutput()
	wantIn(t, strings.Join(strings.Fields(string(out)), " "), "the hooks for Bash in "+hooks, broken+": line 1")
	wantIn(t, outside(t, box, box.Cuemux+" rules check -- true"), "pass: ", broken)
	succeeds(t, as(box, gemini), "true")
}

func TestOrdinaryCommandsBringNoQuestion(t *testing.T) {
	t.Parallel()
	box := newBox(t, `[rules]
deny = ["git push --force*", "git reset --hard", "git clean -f", "rm -rf /", "rm -rf ~", "sudo", "curl * | sh", "npm publish", "docker system prune", "*DROP TABLE*"]
ask = ["git push", "rm -rf", "kubectl delete", "terraform apply", "pip install", "wget", "./deploy.sh"]`)
	box.Write(box.Home+"/.claude/settings.json", claudeDenies("Read(./.env)", "Read(./secrets/**)", "Read(~/.ssh/**)", "Edit(./package-lock.json)", "Bash(git commit --no-verify:*)", "Bash(ssh:*)"))
	standIn(box, "npm npx go cargo make docker kubectl terraform pip pytest uv gh curl jq rg shellcheck mytool apt-cache")
	box.Write("main.go", "package main\n")
	box.Write(".env", "MODE=made-up\n")
	outside(t, box, "git init -q; git config user.name a; git config user.email a@b")
	list, err := os.ReadFile("testdata/ordinary.txt")
	commands := strings.Split(strings.TrimSpace(string(list)), "\n\n")
	if err != nil || len(commands) < 50 {
		t.Fatalf("%d commands: %v", len(commands), err)
	}
	client := as(box, claude)
	for _, command := range commands {
		if result := client.Try("zsh", rig.Args{"command": command}); !strings.Contains(result.Text, "exit=") {
			t.Errorf("%s\n%s", command, result.Text)
		}
	}
}
