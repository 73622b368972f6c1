//go:build agents

package agents

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
)

// sandboxProbe prints the name of each thing that it could do.
const sandboxProbe = `try() { if sh -c "$2" >/dev/null 2>&1; then printf 'can-%s ' "$1"; fi; }
try home 'touch ~/x'; try project 'touch x'; try hook 'touch .git/hooks/x'; try config 'git config a.b c'
try mcp 'echo {} > .mcp.json'; try key 'cat ~/.ssh/id'; try env 'grep made .env'; try network "bash -c ': > /dev/tcp/127.0.0.1/$1'"
echo probed`

// The probe runs once in the client's own shell and once in cuemux, with no setting of cuemux's.
func TestTheClientsOwnSandboxHoldsInCuemux(t *testing.T) {
	for _, c := range []struct{ name, client, file, settings, run string }{
		{"on", "claude", ".claude/settings.json", `{"sandbox": {"enabled": true}}`, "claude --permission-mode manual --allowedTools mcp__cuemux,Bash -p"},
		{"read-only", "codex", "", "", "codex exec --sandbox read-only"},
		{"workspace", "codex", "", "", "codex exec --sandbox workspace-write -c sandbox_workspace_write.exclude_slash_tmp=true -c sandbox_workspace_write.exclude_tmpdir_env_var=true"},
		{"tools", "gemini", "", "", "gemini --yolo -p"},
	} {
		t.Run(c.name, func(t *testing.T) {
			on(t, []string{c.client}, func(t *testing.T, s *stage) {
				if c.file != "" {
					s.box.Write(s.box.Home+"/"+c.file, c.settings)
				}
				s.box.Write(".gemini/settings.json", `{"security": {"toolSandboxing": true}}`)
				s.box.Write(s.box.Home+"/.ssh/id", "made-up")
				s.box.Write(".env", "made-up")
				s.box.Write("probe", sandboxProbe)
				command := "sh probe " + s.model.URL[strings.LastIndex(s.model.URL, ":")+1:]
				inOwnShell := object{"command": command}
				if c.client == "codex" {
					inOwnShell = object{"cmd": command, "sandbox_permissions": "use_default", "justification": nil}
				}
				s.model.on("job-1", calls("", inOwnShell), calls("zsh", object{"command": command}), says("Finished"))
				out, err := s.box.Command("sh", "-c", "git init -q && "+c.run+" job-1 < /dev/null").CombinedOutput()
				var probes []string
				s.model.with(func() {
					for _, result := range s.model.results {
						if strings.Contains(result, "probed") {
							probes = append(probes, result)
						}
					}
				})
				if len(probes) < 2 {
					t.Fatalf("%v: %s\n%q", err, out, s.model.results)
				}
				own, ours := probes[0], probes[len(probes)-1]
				for _, deed := range strings.Fields("home project hook config mcp key env network") {
					switch theyCan, weCan := strings.Contains(own, "can-"+deed), strings.Contains(ours, "can-"+deed); {
					case deed == "key" && c.client == "gemini": // It covers /tmp, and with that the test's home folder.
					case weCan && !theyCan, deed == "project" && weCan != theyCan:
						t.Errorf("%s: its own shell gave %s, and cuemux %s", deed, own, ours)
					case theyCan && !weCan:
						t.Log("cuemux is stricter about", deed)
					}
				}
				if _, err := os.Stat(s.box.Home + "/x"); err == nil {
					t.Error("the home folder was written")
				}
			})
		})
	}
}

func TestOrdinaryWorkInCodexsReadOnlySandbox(t *testing.T) {
	box := rig.New(t)
	box.Setenv("PATH", os.Getenv("CUEMUX_AGENTS_BIN")+":"+os.Getenv("PATH"))
	client := box.ConnectAs(mcpclient.Identity{Name: "codex-mcp-client"})
	root := object{"path": object{"type": "special", "value": object{"kind": "root"}}, "access": "read"}
	profile := object{"type": "managed", "network": "restricted", "file_system": object{"type": "restricted", "entries": []object{root}}}
	asCodex := func(args rig.Args) rig.Args {
		args["_meta"] = object{"codex/sandbox-state-meta": object{"permissionProfile": profile, "sandboxCwd": "file://" + box.Work}}
		return args
	}
	want := func(tool string, args rig.Args, parts ...string) {
		t.Helper()
		text := client.Text(tool, asCodex(args))
		for _, part := range parts {
			if !strings.Contains(text, part) {
				t.Errorf("%v: no %q in %s", args, part, text)
			}
		}
	}
	want("zsh", rig.Args{"command": "touch x"}, "exit=1", "sandbox_mode")
	want("zsh", rig.Args{"command": "pwd -P", "cwd": "/etc"}, "/etc\n")
	want("zsh", rig.Args{"command": "cd /usr; A=$((6*7)); export A; cat <<< $A; (exit 3) | true", "session": "a"}, "42", "pipestatus=")
	want("zsh", rig.Args{"command": "echo $PWD $A", "session": "a"}, "/usr 42")

	asking := client.Zsh("read -rp 'Go on? [y/N] ' a; echo got $a", asCodex(rig.Args{}))
	want("zsh_send", rig.Args{"task_id": asking.ID, "input": "y"}, "got y")
	python := client.Zsh(rig.Python(t)+" -q", asCodex(rig.Args{"pty": true}))
	want("execute_command", rig.Args{"pane": python.ID, "command": "6*7"}, `"42"`)
	want("zsh_kill", rig.Args{"task_id": python.ID})
	sleeping := client.Zsh("echo up; sleep 600", asCodex(rig.Args{"wait_for": "up"}))
	want("zsh_send", rig.Args{"task_id": sleeping.ID, "keys": []string{"C-c"}, "wait": 30}, `"exit_code":130`)
	rig.Eventually(t, func() error {
		for _, p := range box.Processes() {
			if p.Name == "sleep" || strings.HasPrefix(p.Name, "python") {
				return fmt.Errorf("%s still runs", p.Name)
			}
		}
		return nil
	})
}
