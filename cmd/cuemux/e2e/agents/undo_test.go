//go:build agents

package agents

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestAResetInClaudesBashIsUndone(t *testing.T) {
	c := newClaude(t)
	c.runs("cuemux install claude; echo 'let b' >> web/src/app.js; echo draft > notes; echo MODE=test > .env; echo .env > .git/info/exclude")
	undo := func(m *model, out stream, r *http.Request) {
		var command string
		m.with(func() { command = regexp.MustCompile(`cuemux undo \w+|$`).FindString(strings.Join(m.results, "")) })
		inBash(command+" && cat web/src/app.js notes .env")(m, out, r)
	}
	got := c.plays("--allowedTools Bash", inBash("git reset --hard; git clean -fdx"), undo)
	if !strings.Contains(got[0], "uncommitted work was discarded in .env, notes, web/src/app.js") || !strings.Contains(got[1], "let a\nlet b\ndraft\nMODE=test") {
		t.Errorf("got %q", got)
	}
}
