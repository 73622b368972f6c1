package install_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var configs = map[string]string{
	"claude": ".claude.json", "codex": ".codex/config.toml", "gemini": ".gemini/settings.json",
	"goose": ".config/goose/config.yaml", "cursor": ".cursor/mcp.json",
}

// withoutClients is a sandbox in which no agent of this machine's can be found.
func withoutClients(t *testing.T) *rig.Box {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("PATH", box.Bin)
	return box
}

type outcome struct {
	stdout, stderr string
	status         int
}

func run(t *testing.T, cmd *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// expect runs a command, which must exit with status and say each of the texts.
func expect(t *testing.T, cmd *exec.Cmd, status int, texts ...string) outcome {
	t.Helper()
	got := run(t, cmd)
	if got.status != status {
		t.Fatalf("%q: %+v, want status %d", cmd.Args, got, status)
	}
	for _, text := range texts {
		if !strings.Contains(got.stdout+got.stderr, text) {
			t.Fatalf("%q does not say %q:\n%s%s", cmd.Args, text, got.stdout, got.stderr)
		}
	}
	return got
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestInstallWritesWhatPrintShowsAndOnlyOnce(t *testing.T) {
	t.Parallel()
	for client, config := range configs {
		t.Run(client, func(t *testing.T) {
			box := withoutClients(t)
			path := filepath.Join(box.Home, config)
			before, _ := os.ReadDir(box.Home)
			printed := expect(t, box.Command(box.Cuemux, "install", client, "--print"), 0, path, box.Cuemux, "serve").stdout
			if left, _ := os.ReadDir(box.Home); len(left) > len(before) {
				t.Fatalf("--print made %v", left)
			}
			expect(t, box.Command(box.Cuemux, "install", client, "--no-shell"), 0, "Registered cuemux in "+path)
			expect(t, box.Command(box.Cuemux, "install", client, "--no-shell"), 0, "already registered")
			got := read(t, path)
			if client == "claude" {
				got += read(t, box.Home+"/.claude/settings.json")
			}
			if got != printed {
				t.Errorf("wrote\n%s\nbut printed\n%s", got, printed)
			}

			expect(t, box.Command(box.Cuemux, "install", client, "--tools", "zsh,repl", "--read-only"), 0, "Updated")
			expect(t, box.Command(box.Cuemux, "install", client), 0, "already registered")
			expect(t, box.Command(box.Cuemux, "install", client, "--tools", "tabs"), 0, "Updated")
			if got := read(t, path); !strings.Contains(got, "tabs") || strings.Contains(got, "zsh,repl") || !strings.Contains(got, "--read-only") {
				t.Errorf("the flags are not in\n%s", got)
			}
		})
	}
}

func TestAnExistingEntryChangesPresetOnlyOnRequest(t *testing.T) {
	box := withoutClients(t)
	path := box.Write(box.Home+"/.claude.json", `{"mcpServers": {"cuemux": {"command": "/old/cuemux", "args": ["serve"]}}}`)
	for _, step := range []struct{ words, want string }{
		{"claude", `["serve"]`},
		{"claude --preset agent", `["serve", "--preset", "agent"]`},
		{"--sandbox claude", `["serve", "--preset", "agent", "--sandbox", "project"]`},
		{"claude --sandbox client --preset classic", `["serve", "--preset", "classic", "--sandbox", "client"]`},
	} {
		expect(t, box.Command(box.Cuemux, strings.Fields("install "+step.words)...), 0)
		if got := read(t, path); !strings.Contains(got, step.want) {
			t.Errorf("install %s wrote %s", step.words, got)
		}
	}
}

func TestEachClientGetsWhatItNeeds(t *testing.T) {
	box := withoutClients(t)
	for client, needed := range map[string]string{
		"gemini": `"SSH_AUTH_SOCK": "$SSH_AUTH_SOCK"`, "codex": `"CUEMUX_CONFIG"`,
		"cursor": `"--project", "${workspaceFolder}"`, "claude-desktop": `"--max-wait", "50"`,
	} {
		expect(t, box.Command(box.Cuemux, "install", client, "--print"), 0, needed)
	}
	expect(t, box.Command(box.Cuemux, "install", "cursor", "--print", "--project", "."), 0, `"--project", "`+box.Work+`"]`)
}

func TestThePluginFindsTheBinaryOffThePath(t *testing.T) {
	box := withoutClients(t)
	root, _ := filepath.Abs("../../../../plugin")
	entry := rig.Decode[struct {
		McpServers map[string]struct {
			Command string
			Args    []string
		}
	}](t, read(t, root+"/.claude-plugin/plugin.json")).McpServers["cuemux"]
	box.Write(box.Home+"/.local/bin/cuemux", "#!/bin/sh\nexec '"+box.Cuemux+"' \"$@\"\n")
	box.Setenv("CUEMUX_BACKEND", "pty")
	c := box.Connect(box.Command(strings.ReplaceAll(entry.Command, "${CLAUDE_PLUGIN_ROOT}", root), entry.Args...))
	if got := c.Text("zsh_health", nil); !strings.Contains(got, `"preset":"agent"`) {
		t.Errorf("got %s", got)
	}
}

func TestAConfigThatDoesNotParseIsLeftAlone(t *testing.T) {
	box := withoutClients(t)
	const broken = "{\n= not: [a config\n"
	for client, config := range configs {
		box.Write(filepath.Join(box.Bin, client), "#!/bin/sh\necho >\"$HOME/"+config+"\"\n")
		path := box.Write(filepath.Join(box.Home, config), broken)
		expect(t, box.Command(box.Cuemux, "install", client), 1, path, "line ", "left as it is")
		if got := read(t, path); got != broken {
			t.Errorf("%s became %q", config, got)
		}
	}
}

func TestTheClientsOwnCommandMakesTheEntry(t *testing.T) {
	box := withoutClients(t)
	box.Setenv("CODEX_HOME", box.Work)
	box.Write(filepath.Join(box.Bin, "codex"), `#!/bin/sh
printf '# by codex %s\n[mcp_servers.cuemux]\ncommand = "%s"\nargs = ["%s"]\n' "$*" "$5" "$6" >>"$CODEX_HOME/config.toml"`)
	box.Write(filepath.Join(box.Bin, "claude"), "#!/bin/sh\necho not allowed by policy >&2; exit 3")

	expect(t, box.Command(box.Cuemux, "install", "codex"), 0, "Registered")
	expect(t, box.Command(box.Cuemux, "install", "codex"), 0, "already registered")
	got := read(t, filepath.Join(box.Work, "config.toml"))
	if !strings.HasPrefix(got, "# by codex mcp add cuemux -- "+box.Cuemux+" serve\n") || !strings.Contains(got, "tool_timeout_sec = 660") {
		t.Errorf("got\n%s", got)
	}

	expect(t, box.Command(box.Cuemux, "install", "claude"), 1, "not allowed by policy", "--print")
	if _, err := os.Stat(filepath.Join(box.Home, configs["claude"])); err == nil {
		t.Error("the client's refusal was worked around")
	}
}

func TestLinksAndModesStay(t *testing.T) {
	box := withoutClients(t)
	dotfile := box.Write("dotfiles/mcp.json", "{}")
	config, program := filepath.Join(box.Home, configs["cursor"]), filepath.Join(box.Bin, "cuemux")
	for _, err := range []error{
		os.Chmod(dotfile, 0o640), os.Mkdir(filepath.Dir(config), 0o755), os.Symlink(dotfile, config), os.Symlink(box.Cuemux, program),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	expect(t, box.Command(program, "install", "cursor"), 0)
	if info, _ := os.Stat(dotfile); !strings.Contains(read(t, dotfile), program) || info.Mode() != 0o640 {
		t.Errorf("mode %v:\n%s", info.Mode(), read(t, dotfile))
	}
}

func TestAWrapperIsNotTakenForTheProgram(t *testing.T) {
	box := withoutClients(t)
	const entry = `{"mcpServers": {"cuemux": {"command": "/opt/cuemux-in-docker.sh", "args": ["serve"]}}}`
	path := box.Write(box.Home+"/.cursor/mcp.json", entry)
	expect(t, box.Command(box.Cuemux, "install", "cursor"), 1, "does not run this program directly")
	if got := read(t, path); got != entry {
		t.Errorf("it is now %s", got)
	}
}

func TestWrongUse(t *testing.T) {
	box := withoutClients(t)
	expect(t, box.Command(box.Cuemux, "install"), 2, "claude, codex, gemini, goose, cursor")
	expect(t, box.Command(box.Cuemux, "install", "vim"), 2, "claude, codex, gemini, goose, cursor")
	expect(t, box.Command(box.Cuemux, "install", "claude", "--tools", "bash"), 2, "not a group of tools")
}

func TestClaudesSettingsAreCheckedBeforeAnythingIsWritten(t *testing.T) {
	box := withoutClients(t)
	for text, says := range map[string]string{"{\n\"a\": 1\n\"b\": 2}": "line 3", "{\n\"hooks\": {\"PreToolUse\": {}}}": "line 2: hooks.PreToolUse"} {
		path := box.Write(box.Home+"/.claude/settings.json", text)
		expect(t, box.Command(box.Cuemux, "install", "claude"), 1, path, says, "left as it is")
		if _, err := os.Stat(box.Home + "/.claude.json"); err == nil || read(t, path) != text {
			t.Errorf("a file was written despite %s", text)
		}
	}
}

func TestInstallAddsNothingThatThePluginBrings(t *testing.T) {
	box := withoutClients(t)
	path := box.Write(box.Home+"/.claude/settings.json", `{"enabledPlugins": {"cuemux@cuemux": true}}`)
	expect(t, box.Command(box.Cuemux, "install", "claude"), 0, "plugin already brings")
	expect(t, box.Command(box.Cuemux, "install", "claude", "--read-only"), 1, "takes no flags")
	if _, err := os.Stat(box.Home + "/.claude.json"); err == nil || strings.Contains(read(t, path), "claude-hook") {
		t.Errorf("the server or the hooks are there twice: %s", read(t, path))
	}
}
