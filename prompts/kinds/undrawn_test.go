package kinds

import "testing"

func TestBashsPromptIsUndrawnUntilTextFollowsItsMark(t *testing.T) {
	const output = "printf abc\r\n" + editorOff + "\rabc"
	for _, c := range []struct {
		shell, raw string
		want       bool
	}{
		{"bash", output + editorOn, true},
		{"bash", output + editorOn + "\x1b]0;title\a", true},
		{"bash", output + editorOn + "$ ", false},
		{"bash", "abc$ ", false},
		{"zsh", output + "% " + editorOn, false},
	} {
		if got := (Prompt{Kind: &Kind{Name: c.shell}}).Undrawn([]byte(c.raw)); got != c.want {
			t.Errorf("%s after %q: got %v", c.shell, c.raw, got)
		}
	}
}
