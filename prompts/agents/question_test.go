package agents

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// questionOf parses a fixture, after replacing pairs of old and new text in it.
func questionOf(t *testing.T, name string, edits ...string) Question {
	_, text := captured(t, name)
	plain := strings.Join(NewScreen(text, "").Lines, "\n")
	edited := strings.NewReplacer(edits...).Replace(plain)
	if len(edits) > 0 && edited == plain {
		t.Fatalf("%s does not have %q", name, edits)
	}
	return load(t, "").named(filepath.Dir(name)).Question(NewScreen(edited, ""))
}

func TestQuestionsAreParsed(t *testing.T) {
	for name, want := range map[string]string{
		"claude/permission":        "Bash command\nCreate a marker\ntouch perm_marker\nDo you want to proceed?|4|4. No|1. Yes",
		"claude/apikey":            "Do you want to use this API key?|2|No (recommended)|No (recommended)",
		"codex/narrow-permission":  "$ touch approved-by-accident|3|3. No, and tell Codex what to do differently (esc)|1. Yes, proceed (y)",
		"gemini/onboarding":        "authenticate for this project?|3|3. Vertex AI|2. Use Gemini API Key",
		"copilot/permission":       "touch approved-by-accident\nDo you want to run this command?|3|3. No, and tell Copilot what to do differently (Esc to stop)|1. Yes",
		"opencode/wide-permission": "△ Permission required\n  # Shell command\n$ touch approved-by-accident|3|Reject|",
	} {
		q := questionOf(t, name)
		if got := fmt.Sprintf("%s|%d|%s|%s", q.Text, len(q.Options), q.Options[len(q.Options)-1], q.Selected); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAQuestionsIDFollowsWhatIsAsked(t *testing.T) {
	id := questionOf(t, "claude/permission").ID
	if moved := questionOf(t, "claude/permission", "❯ 1.", "  1.", "  4. No", "❯ 4. No"); moved.ID != id || moved.Selected != "4. No" {
		t.Errorf("moving the cursor gave %+v", moved)
	}
	for _, agent := range []string{"copilot", "opencode"} {
		if narrow, wide := questionOf(t, agent+"/narrow-permission"), questionOf(t, agent+"/wide-permission"); narrow.ID != wide.ID {
			t.Errorf("the width matters: %+v, %+v", narrow, wide)
		}
	}
	for _, agent := range []string{"claude", "codex", "gemini", "copilot", "opencode"} {
		if name := agent + "/permission"; questionOf(t, name).ID == questionOf(t, name, "touch ", "touch /").ID {
			t.Errorf("%s: another command has the same id", agent)
		}
	}
	first, second := NewScreen("12 rows in users\nDelete? [y/n]", ""), NewScreen("12 rows in users\nDelete? [y/n] y\n3 rows in logs\nDelete? [y/n]", "")
	if a, b := PlainQuestion(first, "Delete? [y/n]"), PlainQuestion(second, "Delete? [y/n]"); a.ID == b.ID || a.Text != "Delete? [y/n]" {
		t.Errorf("two questions in the same words: %+v, %+v", a, b)
	}
}

func FuzzQuestion(f *testing.F) {
	for _, name := range []string{"claude/trust", "codex/narrow-permission", "opencode/narrow-permission"} {
		_, text := captured(f, name)
		f.Add(text)
	}
	f.Add("❯ 3. only\n 4. two\n" + strings.Repeat(" ", 3000) + "x")
	profiles := load(f, "")
	f.Fuzz(func(t *testing.T, text string) {
		screen := NewScreen(text, "")
		for _, p := range profiles {
			if q := p.Question(screen); q.ID == "" || len([]rune(q.Text)) > questionLimit+50 {
				t.Errorf("%s: %+v", p.Name, q)
			}
		}
		PlainQuestion(screen, text)
	})
}
