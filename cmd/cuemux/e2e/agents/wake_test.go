//go:build agents

package agents

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
)

const (
	noticeStart = "[cuemux] Automatic notice"
	promise     = "you will be told"
)

func gated(gate, then string) string {
	return "until [ -e " + gate + " ]; do sleep 0.02; done; " + then
}

// leaveRunning has the agent make a call whose reply promises a wake-up, and end its turn.
func (s *stage) leaveRunning(tool string, args object) {
	s.t.Helper()
	job := s.job()
	s.model.with(func() { s.model.results = nil })
	s.model.on(job, calls(tool, args), says("Finished "+job))
	s.dispatchCall(job, tool == "tabs_spawn")
	s.wantResult(promise)
}

// wakesOn opens a gate, and waits for the one notice that must follow.
func (s *stage) wakesOn(gate, news string) {
	s.t.Helper()
	before, opened := len(s.model.heardWith(noticeStart)), time.Now()
	s.box.Write(gate, "")
	var notices []string
	rig.Eventually(s.t, func() error {
		if notices = s.model.heardWith(noticeStart)[before:]; len(notices) == 0 {
			return fmt.Errorf("no notice that something %s", news)
		}
		return nil
	})
	s.t.Logf("%q reached the model after %s", news, time.Since(opened).Round(10*time.Millisecond))
	if len(notices) != 1 || !strings.Contains(notices[0], news) || strings.Contains(notices[0], "OUTPUT") {
		s.t.Errorf("got %q", notices)
	}
	s.wait()
}

func TestAnIdleAgentIsWokenOnceForEachEvent(t *testing.T) {
	wakes := func(t *testing.T, s *stage) {
		worker := s.box.Bin + "/gemini"
		if err := os.Symlink(rig.Program(t, "cmd/dev/standin-agent"), worker); err != nil {
			t.Fatal(err)
		}
		s.start()

		s.leaveRunning("zsh", object{"command": gated("end", "echo OUTPUT; exit 3"), "yield_after": 0.5})
		s.wakesOn("end", "has ended with exit code 3")

		s.leaveRunning("tabs_spawn", object{"command": worker, "prompt": "run " + gated("answer", "echo OUTPUT")})
		s.wakesOn("answer", "has answered")

		s.leaveRunning("zsh", object{"command": gated("ask", "printf 'OUTPUT? [y/N] '; read -r reply"), "yield_after": 0.5})
		s.box.Tmux("send-keys", "-t", s.target, "-l", "a person's draft")
		s.box.WaitForScreen(s.target, "a person's draft")
		s.wakesOn("ask", "asks for confirmation")
		if state, _ := s.wait(); state != "draft" || len(s.model.heardWith("a person's draft")) > 0 {
			t.Errorf("the draft did not survive: the state is %s", state)
		}
		if notices := s.model.heardWith(noticeStart); len(notices) != 3 {
			t.Errorf("three events gave %q", notices)
		}
	}
	on(t, []string{"claude", "codex"}, wakes)
	t.Run("under its daemon", func(t *testing.T) {
		on(t, []string{"codex"}, func(t *testing.T, s *stage) {
			s.useDaemon()
			wakes(t, s)
		})
	})
}

func TestThePluginsHookWakesClaudeCodeOnce(t *testing.T) {
	on(t, []string{"claude"}, func(t *testing.T, s *stage) {
		if err := os.Symlink(s.box.Cuemux, s.box.Bin+"/cuemux"); err != nil {
			t.Fatal(err)
		}
		// The server is the test's own entry, so the plugin needs only its hook.
		plugin := s.box.Root + "/plugin"
		if err := os.CopyFS(plugin, os.DirFS("../../../../plugin")); err != nil {
			t.Fatal(err)
		}
		s.box.Write(plugin+"/.claude-plugin/plugin.json", `{"name": "cuemux"}`)
		s.command = "PATH=" + s.box.Bin + ":$PATH " + s.command + " --plugin-dir " + plugin
		s.start()

		s.leaveRunning("zsh", object{"command": gated("end", "echo OUTPUT"), "yield_after": 0.5})
		s.wakesOn("end", "has ended with exit code 0")
		job := s.job()
		s.model.on(job, calls("zsh_health", object{}), says("Finished "+job))
		s.dispatch(job, 60, "idle")
		s.model.with(func() {
			if health := strings.ReplaceAll(fmt.Sprint(s.model.results), `\`, ""); !strings.Contains(health, `"sent":1,"route":"hook"`) {
				t.Errorf("got %s", health)
			}
		})
	})
}

func TestAnAgentThatCannotBeWokenIsNotToldToEndItsTurn(t *testing.T) {
	oneTurn := map[string]string{
		"claude": "claude --permission-mode manual --allowedTools mcp__cuemux -p ", "codex": "codex exec --skip-git-repo-check ", "gemini": "gemini -p ",
	}
	onEachProgram(t, func(t *testing.T, s *stage) {
		job := s.job()
		s.model.on(job, calls("zsh", object{"command": "sleep 600", "yield_after": 0.5}), says("Finished "+job))
		// Run as a task, which also shows that none of them waits on its stdin.
		run := s.box.Serve().Zsh(oneTurn[s.name] + job)
		if run.Fields["exit"] != "0" || !strings.Contains(run.Output, "Finished "+job) {
			t.Errorf("got %+v", run)
		}
		s.model.with(func() {
			if result := fmt.Sprint(s.model.results); strings.Contains(result, promise) || !strings.Contains(result, "zsh_poll with a long wait") {
				t.Errorf("got %s", result)
			}
		})
	})
}
