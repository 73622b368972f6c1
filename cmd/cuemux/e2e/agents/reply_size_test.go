//go:build agents

package agents

import (
	"fmt"
	"strings"
	"testing"
)

func TestALongReplyReachesTheModelWhole(t *testing.T) {
	on(t, []string{"codex"}, func(t *testing.T, s *stage) {
		s.box.Write("log", strings.Repeat("这是一行很长的中文字", 3000))
		s.start()
		job := s.job()
		s.model.on(job, calls("zsh", object{"command": "cat log; exit 1"}), says("Finished "+job))
		s.dispatch(job, 90, "idle")
		s.model.with(func() {
			if result := fmt.Sprint(s.model.results); strings.Contains(result, "truncated") || !strings.Contains(result, "from_line=") || !strings.Contains(result, "exit=1") {
				t.Errorf("got %d bytes that end in %q", len(result), result[max(0, len(result)-400):])
			}
		})
	})
}
