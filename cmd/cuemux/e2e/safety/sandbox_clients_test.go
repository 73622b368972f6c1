package safety_test

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
)

func connectAs(box *rig.Box, name string) *rig.Client {
	return box.ConnectAs(mcpclient.Identity{Name: name})
}

func TestTheSandboxFollowsTheClients(t *testing.T) {
	t.Parallel()
	const claude, codex, gemini = "claude-code", "codex-mcp-client", "gemini-cli-mcp-client"
	const on, off = `{"sandbox": {"enabled": true}}`, `{"sandbox": {"enabled": false}}`
	box := newBox(t, "")
	callers := map[string]*rig.Client{claude: connectAs(box, claude), codex: connectAs(box, codex), gemini: connectAs(box, gemini), "other": box.Serve()}
	type files = map[string]string
	for _, c := range []struct {
		client, settings string
		files            files
		writes           string
	}{
		{claude, "", nil, "home project"},
		{claude, "", files{"~/.claude/settings.json": on}, "project"},
		{claude, "", files{"~/.claude/settings.json": "\ufeff// mine\r\n" + on + "\r\n"}, "project"},
		{claude, "", files{"~/.claude/settings.json": `{"sandbox": {"enabled": true}, oops`}, "project"},
		{claude, "", files{"~/.claude/settings.json": off, ".claude/settings.local.json": on}, "project"},
		{claude, "", files{"~/.claude/settings.json": on, ".claude/settings.json": off}, "home project"},
		{claude, "", files{".claude/settings.json": `{"sandbox": {"enabled": true, "filesystem": {"allowWrite": ["~", 7]}}}`}, "home project"},
		{claude, "mode = 'off'", files{"~/.claude/settings.json": on}, "home project"},
		{"other", "", files{"~/.claude/settings.json": on}, "home project"},
		{"other", "network = true", nil, "project"},
		{"other", "write = ['~/elsewhere']", nil, "project"},
		{codex, "", files{"~/.codex/config.toml": "sandbox_mode = 'read-only'"}, ""},
		{codex, "hide = ['x']", files{"~/.codex/config.toml": "sandbox_mode = 'read-only'"}, ""},
		{codex, "", files{"~/.codex/config.toml": "sandbox_mode = 'workspace-write'"}, "project"},
		{codex, "", files{"~/.codex/config.toml": "sandbox_mode = 'danger-full-access'"}, "home project"},
		{gemini, "", files{"~/.gemini/settings.json": `{"security": {"toolSandboxing": true}}`}, "project"},
		{gemini, "", files{".gemini/settings.json": `{"tools": {"sandbox": "docker"}}`}, "project"},
		{gemini, "", files{".gemini/settings.json": `{"tools": {"sandbox": false}}`}, "home project"},
	} {
		box.Settings("[sandbox]\n" + c.settings)
		for _, name := range []string{"~/.claude/settings.json", ".claude/settings.json", ".claude/settings.local.json", "~/.gemini/settings.json", ".gemini/settings.json"} {
			box.Write(strings.Replace(name, "~", box.Home, 1), "{}")
		}
		for name, text := range c.files {
			box.Write(strings.Replace(name, "~", box.Home, 1), text)
		}
		reply := callers[c.client].Zsh("echo $(touch ~/x 2>/dev/null && echo home; touch x 2>/dev/null && echo project)")
		if strings.TrimSpace(reply.Output) != c.writes {
			t.Errorf("%+v: %+v", c, reply)
		}
	}
}

func TestClaudesLimitsHoldInside(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	connect := fmt.Sprintf("bash -c ': > /dev/tcp/127.0.0.1/%d'", listener.Addr().(*net.TCPAddr).Port)
	box := newBox(t, "")
	box.Setenv("SHOP_PIN", "made-up")
	box.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(./.env)", "Edit(./prod.yml)"], "additionalDirectories": ["../lib"]},
"sandbox": {"enabled": true, "filesystem": {"allowWrite": ["~/data"], "denyWrite": ["./dist"], "denyRead": ["~/private"], "allowRead": ["~/.aws"]},
"credentials": {"envVars": [{"name": "SHOP_PIN", "mode": "deny"}]}}}`)
	outside(t, box, "mkdir dist ../lib ~/data ~/private ~/.aws ~/.ssh; touch .env prod.yml ~/private/a ~/.aws/config ~/.ssh/id ~/.ssh/known_hosts")
	// Behind a script, no rule sees the file.
	box.Write("read", "#!/bin/sh\ncat .env\n")
	box.Write("edit", "#!/bin/sh\necho x >> prod.yml\n")
	client := connectAs(box, "claude-code")
	succeeds(t, client, "touch a ../lib/a ~/data/a && cat prod.yml ~/.aws/config ~/.ssh/known_hosts")
	fails(t, client, "./read", "./edit", "touch dist/a", "cat ~/private/a", "cat ~/.ssh/id", "echo {} > .mcp.json", "printenv SHOP_PIN")
	wantIn(t, client.Zsh(connect).Notes, "`network = true`")
	box.Settings("[sandbox]\nnetwork = true\n")
	succeeds(t, client, connect)

	box.Setenv("PATH", box.Bin)
	box.Setenv("CUEMUX_BACKEND", "pty")
	box.Setenv("CUEMUX_SHELL", "/bin/bash")
	rig.LinuxOnly(t, "macOS always has sandbox-exec")
	wantIn(t, connectAs(box, "claude-code").Fails("zsh", rig.Args{"command": "ship"}), "apt install bubblewrap", "claude's own", "nothing was run")
}

func TestLeaveToTypeOutsideLastsForTheTerminalAndConversation(t *testing.T) {
	t.Parallel()
	box := newBox(t, inProject+someRules)
	client, person := withPerson(box)
	pane := shellPane(box)
	run := func(client *rig.Client, pane, command string) {
		client.Text("execute_command", rig.Args{"pane": pane, "command": command})
	}
	person.will(allows)
	run(client, pane, "ship one")
	wantIn(t, person.wasAsked(t), "outside the sandbox", "go on typing")
	run(client, pane, "ship two")
	if questions := person.take(); len(questions) > 0 {
		t.Errorf("asked again: %q", questions)
	}
	run(client, pane, "ship stage 3")
	wantIn(t, person.wasAsked(t), "ask rule")
	run(client, shellPane(box), "ship four")
	person.wasAsked(t)
	next, declining := withPerson(box)
	next.Fails("execute_command", rig.Args{"pane": pane, "command": "ship five"})
	declining.wasAsked(t)
	wantShipped(t, box, "one", "two", "stage 3", "four")
}
