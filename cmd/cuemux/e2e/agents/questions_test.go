//go:build agents

package agents

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

var ordinaryCommands = []string{
	"ls", "pwd", "git status", "git log --oneline", "git diff", "git branch", "cat api/main.go", "head -1 web/src/app.js", "wc -l api/main.go", "grep -rn let web",
	"find . -name '*.go'", "ls web | sort", "echo hi", "which git", "tail -1 api/main.go", "git show --stat", "du -s web", "cd web && ls", "date +%Y", "touch made",
}

// Without a screen, each question that a client would ask fails its call.
func TestInstallBringsNoNewQuestionInClaudeCode(t *testing.T) {
	questions := func(install string) (asked []string) {
		c := newClaude(t)
		c.runs(install)
		var steps []step
		for _, command := range ordinaryCommands {
			steps = append(steps, inBash(command))
		}
		c.model.on("job-1", append(steps, says("Finished"))...)
		out, err := c.Command("sh", "-c", "claude -p job-1 --permission-mode manual --output-format json </dev/null").Output()
		if err != nil {
			t.Fatal(err)
		}
		type summary struct {
			Denials []struct {
				Input struct{ Command string } `json:"tool_input"`
			} `json:"permission_denials"`
		}
		for _, denial := range rig.Decode[summary](t, string(out)).Denials {
			asked = append(asked, denial.Input.Command)
		}
		if tasks := len(c.taskTexts()); install != "true" && tasks+len(asked) != len(steps) {
			t.Errorf("%d commands became tasks", tasks)
		}
		return asked
	}
	before, after := questions("true"), questions("cuemux install claude")
	if t.Logf("asked about %q", after); len(before) == 0 || fmt.Sprint(before) != fmt.Sprint(after) {
		t.Errorf("before install it asked about %q", before)
	}
}

func TestInstallBringsNoNewQuestionInCodex(t *testing.T) {
	c := newClaude(t) // for its repository
	m := newModel(t, openAI{})
	c.Setenv("MOCK_KEY", dummyKey)
	c.Setenv("TMPDIR", filepath.Dir(c.Write(c.Root+"/tmp/.keep", "")))
	c.Write(c.Home+"/.codex/config.toml", fmt.Sprintf(`model = "mock"
model_provider = "mock"
model_providers.mock = { name = "mock", base_url = "%s/v1", env_key = "MOCK_KEY", wire_api = "responses" }
projects.%q.trust_level = "trusted"
sandbox_workspace_write.exclude_slash_tmp = true
`, m.URL, c.Work))
	c.runs("cuemux install codex", "Approved zsh")
	var steps []step
	for _, command := range append(ordinaryCommands, "touch ~/outside", "sh -c 'kill -SEGV $$'") {
		steps = append(steps, calls("zsh", object{"command": command}))
	}
	m.on("job-1", append(steps, says("Finished"))...)
	c.runs("codex exec --sandbox workspace-write job-1 </dev/null")
	m.with(func() {
		if ran := strings.Count(strings.Join(m.results, ""), "exit=0"); ran != len(ordinaryCommands) {
			t.Errorf("%d commands ran: %q", ran, m.results)
		} else if last := m.results[len(m.results)-1]; !strings.Contains(last, "exit=139 SIGSEGV") {
			t.Errorf("a crash inside Codex's sandbox gave %s", last)
		}
	})
	c.runs("test -e made; test ! -e ~/outside")
	c.runs("cuemux uninstall codex; ! grep cuemux ~/.codex/config.toml")
}
