//go:build released

package released

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
)

// entry is how a client starts its server.
type entry struct {
	Command string
	Args    []string
}

// The steps are those of docs/changelog.md: replace the binary, install again, restart the agents.
func TestAnInstallAndStateOfTheReleaseWorkAfterTheUpgradeSteps(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	program := box.Bin + "/cuemux"
	read := func(path string) string {
		data, err := os.ReadFile(path)
		must(t, err)
		return string(data)
	}
	cuemux := func(args ...string) string {
		cmd := box.Command(program, args...)
		cmd.Env = append(slices.Clip(cmd.Env), "PATH="+box.Bin) // no real agent is asked
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("cuemux %q: %v: %s", args, err, out)
		}
		return string(out)
	}
	install := func(binary string) {
		must(t, os.Rename(box.Write(program+".new", read(binary)), program))
		cuemux("install", "claude")
		cuemux("install", "codex")
	}
	start := func(client string) *rig.Client {
		var codex struct {
			Servers map[string]entry `toml:"mcp_servers"`
		}
		must(t, toml.Unmarshal([]byte(read(box.Home+"/.codex/config.toml")), &codex))
		claude := rig.Decode[struct{ McpServers map[string]entry }](t, read(box.Home+"/.claude.json"))
		e := map[string]entry{"claude-code": claude.McpServers["cuemux"], "codex": codex.Servers["cuemux"]}[client]
		return box.ConnectWith(box.Command(e.Command, e.Args...), mcpclient.Identity{Name: client})
	}
	box.Setenv("SHELL", rig.Need(t, "bash"))
	box.Write(box.Home+"/.claude.json", `{"theme": "mine"}`)
	box.Write(box.Home+"/.claude/settings.json", `{"model": "mine"}`)
	box.Write(box.Home+"/.codex/config.toml", "model = 'mine' # my comment\n")
	box.Settings("version = 1\n[rules]\ndeny = ['git push*']\n")
	box.Write("notes", "precious\n")
	install(releasedBinary(t))
	old := start("claude-code")
	finished, question := old.Zsh("echo earlier; exit 4"), old.Zsh(askName)
	old.Zsh("export COLOUR=blue; greet() { print hi $1 }", rig.Args{"session": "s"})

	install(box.Cuemux)
	old.Close()
	for _, file := range []string{".claude.json", ".claude/settings.json", ".codex/config.toml"} {
		contains(t, read(box.Home+"/"+file), "mine", "cuemux")
	}
	contains(t, read(box.Home+"/.codex/config.toml"), "# my comment", "approv")
	contains(t, cuemux("install", "claude"), "already")
	ended(t, start("codex").Poll(finished.ID, rig.Args{"full_output": true}), "COMPLETED", "4", "earlier")
	settings := rig.Decode[struct{ Env map[string]string }](t, read(box.Home+"/.claude/settings.json"))
	for name, value := range settings.Env { // Claude Code gives these to all that it starts
		box.Setenv(name, value)
	}
	c := start("claude-code")
	contains(t, c.Text("zsh_health", nil), `"status":"healthy"`)
	contains(t, c.Text("zsh_send", rig.Args{"task_id": question.ID, "input": "Ada"}), "hello Ada")
	ended(t, c.Zsh("greet $COLOUR", rig.Args{"session": "s"}), "COMPLETED", "0", "hi blue")
	contains(t, c.Fails("zsh", rig.Args{"command": "git push origin"}), "denied")

	// What is new works too: Claude's own Bash is a task, which can be undone.
	bash := box.Command(settings.Env["CLAUDE_CODE_SHELL_PREFIX"], `true && eval 'rm notes; echo $CUEMUX_TASK' < /dev/null && pwd -P >| /dev/null`)
	bash.Env = append(slices.Clip(bash.Env), fmt.Sprint("CLAUDE_PID=", os.Getpid()))
	out, err := bash.Output()
	must(t, err)
	id, _, _ := strings.Cut(string(out), "\n")
	c.Text("zsh_undo", rig.Args{"task_id": id})
	contains(t, read(box.Work+"/notes"), "precious")

	cuemux("uninstall", "claude")
	if left := read(box.Home+"/.claude.json") + read(box.Home+"/.claude/settings.json"); strings.Contains(left, "cuemux") || strings.Count(left, "mine") != 2 {
		t.Errorf("the uninstall left %s", left)
	}
}
