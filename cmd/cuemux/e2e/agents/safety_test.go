//go:build agents

package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// ownRules deny `touch denied` and ask about `touch asked`, in each client's own format.
var ownRules = map[string]struct{ file, text string }{
	"claude": {".claude/settings.json", `{"permissions": {"deny": ["Bash(touch denied *)"], "ask": ["Bash(touch asked *)"]}}`},
	"codex": {".codex/rules/mine.rules", `prefix_rule(pattern = ["touch", "denied"], decision = "forbidden")
prefix_rule(pattern = ["touch", "asked"], decision = "prompt")`},
	"gemini": {".gemini/policies/mine.toml", `rule = [
  {toolName = "run_shell_command", commandPrefix = "touch denied", decision = "deny", priority = 100},
  {toolName = "run_shell_command", commandPrefix = "touch asked", decision = "ask_user", priority = 100},
]`},
}

// askToRun has the agent call zsh, and does not wait.
func (s *stage) askToRun(args object) {
	s.t.Helper()
	job := s.job()
	s.model.with(func() { s.model.results = nil })
	s.model.on(job, calls("zsh", args), says("Finished "+job))
	if d := s.try(job, 0); !d.Dispatched {
		s.t.Fatalf("%+v", d)
	}
}

// wantResult waits for the agent's turn to end after a tool's result with these parts.
func (s *stage) wantResult(parts ...string) {
	s.t.Helper()
	var result string
	rig.Eventually(s.t, func() error {
		if s.model.with(func() { result = strings.Join(s.model.results, "") }); result == "" {
			return fmt.Errorf("no tool has returned")
		}
		return nil
	})
	for _, part := range parts {
		if !strings.Contains(result, part) {
			s.t.Errorf("no %q in %s", part, result)
		}
	}
	s.wait()
}

func (s *stage) wantFile(path string, wanted bool) {
	s.t.Helper()
	if _, err := os.Stat(path); (err == nil) != wanted {
		s.t.Errorf("%s: wanted is %v, and the error is %v", path, wanted, err)
	}
}

func TestTheClientsOwnRulesHoldInCuemux(t *testing.T) {
	onEachProgram(t, func(t *testing.T, s *stage) {
		file := s.box.Write(s.box.Home+"/"+ownRules[s.name].file, ownRules[s.name].text)
		s.start()
		s.askToRun(object{"command": "cd . && env touch denied"})
		s.wantResult("denied: ", file)
		s.wantFile(s.box.Work+"/denied", false)

		s.askToRun(object{"command": "echo " + strings.Repeat("word ", 60) + "END\ntrue\ntrue\ntrue\ntouch asked"})
		if s.name == "gemini" { // it has no elicitation
			s.wantResult("waiting=approval")
			s.wantFile(s.box.Work+"/asked", false)
			return
		}
		form := s.box.WaitForScreen(s.target, "Allow this")
		for _, part := range []string{"END", "| touch asked", "Folder: " + s.box.Work, "the ask rule"} {
			if !strings.Contains(form, part) {
				t.Errorf("the form does not show %q", part)
			}
		}
		s.wantFile(s.box.Work+"/asked", false)
		for _, step := range formSteps[s.name] {
			s.box.Tmux("send-keys", "-t", s.target, step.key)
			s.box.WaitForScreen(s.target, step.shows)
		}
		rig.Eventually(t, func() error { // Claude Code ignores a Return that comes at once
			if strings.Contains(s.box.Screen(s.target), "Allow this") {
				s.box.Tmux("send-keys", "-t", s.target, "Enter")
				return fmt.Errorf("the form still shows")
			}
			return nil
		})
		s.wantResult("exit=0")
		s.wantFile(s.box.Work+"/asked", true)
	})
}

// formSteps are what a person presses before Return to allow, and what each key brings up.
var formSteps = map[string][]struct{ key, shows string }{
	"claude": {{"Down", "❯ Accept"}},
	"codex":  {{"Up", "› 1. True"}},
}

func TestCodexHandsOverItsSandbox(t *testing.T) {
	on(t, []string{"codex"}, func(_ *testing.T, s *stage) {
		temp := filepath.Dir(s.box.Write(s.box.Root+"/tmp/.keep", ""))
		s.box.Setenv("TMPDIR", temp)
		s.Client = s.box.Serve() // a worker has its server's environment
		s.setServerEnv(map[string]string{"CUEMUX_CONFIG": s.box.Write(s.box.Root+"/client.toml", "[sandbox]\nmode = \"client\"\n")})
		// The test's home is in /tmp, which Codex would otherwise leave writable.
		s.command += " --sandbox workspace-write -c sandbox_workspace_write.exclude_slash_tmp=true"
		s.start()
		s.askToRun(object{"command": "touch inside; touch ~/outside | cat; exit 7", "yield_after": 30})
		s.wantResult("exit=7", "the client's sandbox")
		s.wantFile(s.box.Work+"/inside", true)
		s.wantFile(s.box.Home+"/outside", false)

		s.askToRun(object{"command": "export KEPT=$((6 * 7)); false | true", "session": "a", "yield_after": 30})
		s.wantResult("exit=0", "pipestatus=")
		s.askToRun(object{"command": "printf \"Is it $KEPT? [y/N] \"; read answer", "session": "a", "yield_after": 30})
		s.wantResult("Is it 42?", "waiting=confirm")
	})
}
