//go:build agents

package agents

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/proc"
)

// taskIs waits until the task with this text in its command has a status.
func (s *stage) taskIs(text, status string) {
	s.t.Helper()
	rig.Eventually(s.t, func() error {
		tasks := s.Tasks(rig.Args{"all": true})
		for _, task := range tasks {
			if strings.Contains(task.Command, text) && task.Status == status {
				return nil
			}
		}
		return fmt.Errorf("%q is not %s: %+v", text, status, tasks)
	})
}

// begins has the model make a call that lasts, and returns when its command runs.
func (s *stage) begins(call func(string, object) step, command string) {
	s.t.Helper()
	job := s.job()
	s.model.on(job, call("zsh", object{"command": command, "yield_after": 300}), says("Finished "+job))
	s.try(job, 0)
	s.taskIs(command, "running")
}

func TestThePersonSeesAndInterruptsACommand(t *testing.T) {
	onEachProgram(t, func(t *testing.T, s *stage) {
		call := calls
		if s.name == "codex" {
			s.useCodeMode("tool_timeout_sec = 15\n")
			call = func(tool string, args object) step { return execs(scriptCalling(tool, args)) }
		}
		s.start()
		s.begins(call, "echo $((6*7)); sleep 601")
		if s.name != "codex" { // It shows no progress.
			s.box.WaitForScreen(s.target, "sleep 601 · 42")
		}
		note := "the person interrupted it"
		if s.name == "gemini" { // It does not pass on the interrupt.
			s.box.WaitForScreen(s.target, "cuemux kill")
			note = "is still running"
		}
		s.box.Tmux("send-keys", "-t", s.target, "Escape")
		if s.name != "gemini" {
			s.taskIs("sleep 601", "killed")
		}
		if state, _ := s.wait(); state == "draft" {
			s.box.Tmux("send-keys", "-t", s.target, "C-u")
		}
		s.takes(call("iterm_ping", object{}))
		s.wantResult(note)

		if s.name == "codex" {
			s.begins(call, "sleep 602")
			s.wait()
			s.wantResult("timed out")
		}
		s.begins(call, "sleep 603")
		if s.name == "codex" {
			s.box.Tmux("send-keys", "-t", s.target, "-l", "/quit")
			s.box.WaitForScreen(s.target, "exit Codex")
			s.box.Tmux("send-keys", "-t", s.target, "Enter")
		} else {
			s.box.Tmux("kill-pane", "-t", s.target)
		}
		rig.Eventually(t, func() error {
			if servers := s.servers(); servers > 1 {
				return fmt.Errorf("%d servers run", servers)
			}
			return nil
		})
		s.taskIs("sleep 603", "running")
		if s.name == "codex" {
			s.taskIs("sleep 602", "running")
		}
	})
}

// servers counts cuemux's servers, the test's own among them.
func (s *stage) servers() (count int) {
	for _, p := range s.box.Processes() {
		if args := proc.Args(p.PID); len(args) > 1 && args[1] == "serve" {
			count++
		}
	}
	return count
}

func (s *stage) install() {
	s.t.Helper()
	if out, err := s.box.Command(s.box.Cuemux, "install", s.name).CombinedOutput(); err != nil {
		s.t.Fatalf("%v: %s", err, out)
	}
}

// usingID is a call of the agent's shell tool, with the task of the latest result for ID.
func usingID(command string) step {
	return func(m *model, out stream, r *http.Request) {
		id := ""
		m.with(func() { id = regexp.MustCompile(`task_id=(\w+)|$`).FindStringSubmatch(strings.Join(m.results, ""))[1] })
		calls("", object{"command": strings.ReplaceAll(command, "ID", id)})(m, out, r)
	}
}

func TestPiAnswersAPromptThroughTheCommandLine(t *testing.T) {
	on(t, []string{"pi"}, func(t *testing.T, s *stage) {
		s.install()
		s.box.Write("old", "")
		s.start()
		job := s.job()
		s.model.on(job, calls("", object{"command": s.box.Cuemux + " run --yield 60 -- 'rm -i old; ls old'"}), usingID(s.box.Cuemux+" send ID y --wait 60"), says("Finished "+job))
		s.dispatch(job, 90, "idle")
		s.wantResult("waiting=confirm", "No such file", "[COMPLETED")
		s.model.with(func() {
			if !strings.Contains(s.model.lastRequest, "programs that ask questions") {
				t.Error("pi has not offered the skill")
			}
		})
	})
}

func TestClaudeLoadsTheToolsAndShowsWhatTheyDo(t *testing.T) {
	on(t, []string{"claude"}, func(t *testing.T, s *stage) {
		s.install()
		s.setServerEnv(nil)
		s.command = "claude --permission-mode manual --allowedTools mcp__cuemux__zsh"
		s.start()
		s.takes(calls("zsh", object{"command": "echo hi; exit 3"}))
		s.box.WaitForScreen(s.target, "$ echo hi; exit 3  ✗ exit 3")
		s.model.with(func() {
			if !strings.Contains(s.model.lastRequest, `"name":"mcp__cuemux__zsh_send"`) || strings.Contains(s.model.lastRequest, "✗") {
				t.Error("the tools are not loaded, or the person's line has reached the model")
			}
		})

		id := s.Zsh(`read -p "Drop $((6*7)) tables? [y/N] "`).ID
		job := s.job()
		s.model.on(job, calls("zsh_send", object{"task_id": id, "input": "y"}), says("Finished "+job))
		s.dispatch(job, 90, "blocked")
		s.box.WaitForScreen(s.target, "Drop 42 tables?")
		s.box.Tmux("send-keys", "-t", s.target, "1")
		s.taskIs("Drop", "completed")
	})
}
