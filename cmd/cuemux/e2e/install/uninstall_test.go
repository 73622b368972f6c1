package install_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const claudeSettings = ".claude/settings.json"

// livedIn are files as people keep them. Each has the word "mine" in a comment.
var livedIn = map[string]map[string]string{
	"claude": {
		".claude.json": "{\n  // mine\n  \"numStartups\": 7,\n  \"mcpServers\": {\n    \"other\": {\"command\": \"o\", \"env\": {\"KEY\": \"made-up-secret\"}}\n  }\n}\n",
		claudeSettings: "{\n\t\"env\": {\n\t\t\"CLAUDE_CODE_SHELL_PREFIX\": \"/opt/audit\" // mine\n\t},\n" +
			"\t\"hooks\": {\n\t\t\"PreToolUse\": [\n\t\t\t{\"matcher\": \"Bash\", \"hooks\": [{\"type\": \"command\", \"command\": \"check\"}]}\n\t\t]\n\t}\n}\n",
	},
	"codex":  {configs["codex"]: "model = 'm' # mine\n\n[mcp_servers.other]\ncommand = 'o'\n"},
	"gemini": {configs["gemini"]: "// mine\n{\n  \"model\": {\"name\": \"m\"}\n}\n"},
	"goose":  {configs["goose"]: "# mine\nextensions:\n  other:\n    cmd: o\n"},
}

func TestUninstallLeavesEachFileAsItWas(t *testing.T) {
	t.Parallel()
	asSaved := map[string]func(string) string{
		"plain":         func(text string) string { return text },
		"BOM and CRLF":  func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"blank lines":   func(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\n", "\n\n")) },
		"a later edit":  func(text string) string { return text },
		"missing files": nil,
	}
	for client, files := range livedIn {
		for name, save := range asSaved {
			t.Run(client+"/"+name, func(t *testing.T) {
				box := withoutClients(t)
				want := map[string]string{}
				for file, text := range files {
					if path := filepath.Join(box.Home, file); save == nil {
						want[path] = ""
					} else {
						want[box.Write(path, save(text))] = save(text)
					}
				}
				expect(t, box.Command(box.Cuemux, "install", client), 0, "Registered")
				expect(t, box.Command(box.Cuemux, "install", client, "--read-only"), 0, "Updated")
				if again := expect(t, box.Command(box.Cuemux, "install", client), 0).stdout; strings.Contains(again, "Restart") {
					t.Errorf("a repeat says %s", again)
				}
				receipts, _ := filepath.Glob(box.State + "/installs/*")
				for _, receipt := range receipts {
					if strings.Contains(read(t, receipt), "made-up") {
						t.Errorf("a receipt holds a secret: %s", read(t, receipt))
					}
				}
				for path := range want {
					if name == "a later edit" {
						box.Write(path, strings.Replace(read(t, path), "mine", "still mine", 1))
						want[path] = strings.Replace(want[path], "mine", "still mine", 1)
					}
				}
				expect(t, box.Command(box.Cuemux, "uninstall", client), 0, "Removed cuemux from")
				expect(t, box.Command(box.Cuemux, "uninstall", client), 0, "not registered")
				want[box.Home+"/.claude/cuemux-shell"] = ""
				for path, text := range want {
					if got, err := os.ReadFile(path); string(got) != text || text == "" && err == nil {
						t.Errorf("%s is\n%s\nwant\n%s", path, got, text)
					}
				}
			})
		}
	}
}

func TestUninstallLeavesWhatIsNotOurs(t *testing.T) {
	box := withoutClients(t)
	for text, says := range map[string]string{`{"mcpServers": {"cuemux": {"command": "ssh"}}}`: "another program", "{\n,}": "line 2"} {
		path := box.Write(box.Home+"/"+configs["cursor"], text)
		if got := run(t, box.Command(box.Cuemux, "uninstall", "cursor")); !strings.Contains(got.stdout+got.stderr, says) || read(t, path) != text {
			t.Errorf("%s: %+v", text, got)
		}
	}
}

func TestARunningClaudeKeepsItsShellAfterUninstall(t *testing.T) {
	b := withPrefix(t)
	session := b.Write(fmt.Sprintf("%s/.claude/sessions/%d.json", b.Home, os.Getpid()), "{}")
	expect(t, b.Command(b.Cuemux, "uninstall", "claude"), 0, "Left "+b.wrapper)
	b.runsOnce(inPlace)
	_ = os.Remove(session)
	expect(t, b.Command(b.Cuemux, "uninstall", "claude"), 0, "Removed "+b.wrapper)
}

func TestNoShellLeavesThePrefixOut(t *testing.T) {
	box := withoutClients(t)
	box.Setenv("CLAUDE_CODE_SHELL_PREFIX", "/opt/exported")
	for _, step := range []struct{ words, says string }{
		{"--no-shell", "Set hooks"}, {"", "--shell puts it in"}, {"--shell", "/opt/exported, stays in effect"},
		{"--read-only", "Updated"}, {"--no-shell", "Took cuemux out"}, {"", "--shell puts it in"},
	} {
		_ = os.RemoveAll(box.State + "/installs") // the choice must not depend on the state folder
		expect(t, box.Command(box.Cuemux, strings.Fields("install claude "+step.words)...), 0, step.says)
		if got := read(t, box.Home+"/"+claudeSettings); strings.Contains(got, "SHELL_PREFIX") != (step.words == "--shell" || step.words == "--read-only") || !strings.Contains(got, "claude-hook") {
			t.Errorf("after install %s: %s", step.words, got)
		}
	}
	expect(t, box.Command(box.Cuemux, "uninstall", "claude"), 0, "cuemux-no-shell")

	// The release registered only the server.
	box.Write(box.Home+"/"+configs["claude"], `{"mcpServers": {"cuemux": {"command": "cuemux", "args": ["serve"]}}}`)
	expect(t, box.Command(box.Cuemux, "install", "claude"), 0, "Set CLAUDE_CODE_SHELL_PREFIX")
}

func TestCodexApprovesOnlyWhatItsSandboxConfines(t *testing.T) {
	box := withoutClients(t)
	path := box.Home + "/" + configs["codex"]
	const entry = "[mcp_servers.cuemux]\ncommand = 'cuemux'\n"
	for _, c := range []struct {
		before, flags, says string
		approved            int
	}{
		{"", "", "Approved zsh, zsh_send, zsh_kill", 3},
		{"keep", "--sandbox=off", "Withdrew", 0},
		{"", "--sandbox=project", "not to use Codex's sandbox", 0},
		{"approval_policy = 'untrusted'\n", "", "untrusted", 0},
		{"profile = 'p'\n[profiles.p]\napproval_policy = 'untrusted'\n", "", "untrusted", 0},
		{entry + "default_tools_approval_mode = 'prompt'\n", "", "you have set", 0},
		{entry + "[mcp_servers.cuemux.tools.zsh]\napproval_mode = 'prompt'\n", "", "Approved zsh_send, zsh_kill", 2},
	} {
		if c.before != "keep" {
			box.Write(path, c.before)
		}
		expect(t, box.Command(box.Cuemux, strings.Fields("install codex "+c.flags)...), 0, c.says)
		if got := read(t, path); strings.Count(got, `"approve"`) != c.approved {
			t.Errorf("%+v: %s", c, got)
		}
	}
	box.Write(path, "")
	for _, settings := range []string{"[sandbox]\nmode = 'off'\n", "[sandbox]\nmode = 'project'\n"} {
		box.Settings(settings)
		expect(t, box.Command(box.Cuemux, "install", "codex"), 0, "No tool was approved")
	}
}

func TestDoctorChecksEachClient(t *testing.T) {
	b := withPrefix(t)
	b.Setenv("PATH", b.Bin+":/usr/bin:/bin")
	expect(t, b.Command(b.Cuemux, "install", "codex"), 0)
	expect(t, b.Command(b.Cuemux, "doctor"), 0, "has the server, hooks, the shell prefix", "has the server, approval")

	codex := b.Home + "/" + configs["codex"]
	b.Write(codex, "approval_policy = 'untrusted'\n"+read(t, codex))
	b.Write(b.Home+"/"+configs["gemini"], "{\n,")
	b.Write(b.Home+"/"+configs["cursor"], `{"mcpServers": {"cuemux": {"command": "/gone/cuemux"}}}`)
	_ = os.Remove(b.wrapper)
	expect(t, b.Command(b.Cuemux, "doctor"), 1, "no command, hook or server starts", "cuemux install claude", "still approved", "line 2", "/gone/cuemux")
}

func TestAnAgentWithoutMCPGetsTheSkill(t *testing.T) {
	box := withoutClients(t)
	path := box.Home + "/.pi/agent/skills/cuemux/SKILL.md"
	printed := expect(t, box.Command(box.Cuemux, "install", "--skill"), 0, "cuemux run --yield").stdout
	expect(t, box.Command(box.Cuemux, "install", "pi"), 0, "Wrote "+path)
	expect(t, box.Command(box.Cuemux, "install", "pi"), 0, "already")
	if read(t, path) != printed {
		t.Errorf("it wrote %s", read(t, path))
	}
	expect(t, box.Command(box.Cuemux, "uninstall", "pi"), 0, "Removed "+path)
	box.Write(path, printed+"mine\n")
	expect(t, box.Command(box.Cuemux, "install", "pi"), 1, "left as it is")
	expect(t, box.Command(box.Cuemux, "uninstall", "pi"), 0, "left as it is")
}

func TestTheOwnPrefixOutlivesADeletedWrapper(t *testing.T) {
	box := withoutClients(t)
	path := box.Write(box.Home+"/"+claudeSettings, livedIn["claude"][claudeSettings])
	expect(t, box.Command(box.Cuemux, "install", "claude"), 0)
	box.Write(path, strings.Replace(read(t, path), "mine", "still mine", 1))
	_ = os.Remove(box.Home + "/.claude/cuemux-shell")
	expect(t, box.Command(box.Cuemux, "uninstall", "claude"), 0)
	if got := read(t, path); got != strings.Replace(livedIn["claude"][claudeSettings], "mine", "still mine", 1) {
		t.Errorf("the settings are %s", got)
	}
}
