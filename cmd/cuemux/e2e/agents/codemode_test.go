//go:build agents

package agents

import (
	"net/http"
	"os"
	"strings"
	"testing"
)

// listedModel is one that `codex debug models` has as code_mode_only.
const listedModel = "gpt-6.3-astra"

// execs has Codex run JavaScript, which is how its listed models call tools.
func execs(script string) step {
	return func(_ *model, out stream, _ *http.Request) {
		openAI{}.respond(out, func() object {
			return object{"type": "custom_tool_call", "call_id": out.id("call"), "name": "exec", "input": script}
		})
	}
}

func scriptCalling(tool string, args object) string {
	return "text((await tools.mcp__cuemux__" + tool + "(" + asJSON(args) + ")).content[0].text)"
}

// useCodeMode names a listed model, and adds lines to cuemux's entry.
func (s *stage) useCodeMode(entry string) {
	path := s.box.Home + "/.codex/config.toml"
	config, err := os.ReadFile(path)
	if err != nil {
		s.t.Fatal(err)
	}
	s.box.Write(path, strings.Replace(string(config), `model = "mock"`, `model = "`+listedModel+`"`, 1)+entry)
}

// takes has the model take one step and end its turn.
func (s *stage) takes(first step) {
	s.t.Helper()
	job := s.job()
	s.model.with(func() { s.model.results = nil })
	s.model.on(job, first, says("Finished "+job))
	s.dispatch(job, 90, "idle")
}

func TestCodexInCodeModeWaitsInOneStepAndIsWoken(t *testing.T) {
	on(t, []string{"codex"}, func(t *testing.T, s *stage) {
		const pragma = `// @exec: {"yield_time_ms": 610000}`
		s.useCodeMode("")
		s.start()
		s.takes(execs(pragma + "\n" + scriptCalling("zsh", object{"command": "sleep 32; echo built", "yield_after": 300})))
		s.wantResult("Script completed", "built", "exit=0")
		s.model.with(func() {
			if !strings.Contains(s.model.lastRequest, "start exec with "+strings.ReplaceAll(pragma, `"`, `\"`)) {
				_, shown, _ := strings.Cut(s.model.lastRequest, "- mcp__cuemux")
				t.Errorf("the model was shown %.400s", shown)
			}
		})

		s.takes(execs(scriptCalling("zsh", object{"command": gated("end", "echo OUTPUT; exit 3"), "yield_after": 0.5})))
		s.wantResult(promise)
		s.wakesOn("end", "has ended with exit code 3")
	})
}
