package tmux

import (
	"slices"
	"strings"
	"testing"
)

func TestTheCursorIsFoundInJoinedLines(t *testing.T) {
	for _, c := range []struct {
		rows, joined string
		x, y         int
		above        []string
		line, rest   string
	}{
		{"abcde\nf\n$\n\n", "old\nabcdef\n$ \n\n", 2, 2, []string{"old", "abcdef"}, "$ ", ""},
		{"$ abc\nde\n\n\n", "$ abcde\n\n\n", 1, 1, nil, "$ abcd", "e"},
		{"日 本\nmenu\n\n\n", "日 本\nmenu\n\n\n", 3, 0, nil, "日 ", "本"},
		{"out\n\n\n\n", "out\n\n\n\n", 0, 1, []string{"out"}, "", ""},
	} {
		got, err := viewOf(Pane{Height: 4, CursorX: c.x, CursorY: c.y}, c.rows+c.joined)
		if err != nil || !slices.Equal(got.Above, c.above) || got.Line != c.line || got.Rest != c.rest {
			t.Errorf("%q: got %q, %q, %q, %v", c.rows, got.Above, got.Line, got.Rest, err)
		}
	}
}

func FuzzView(f *testing.F) {
	f.Add("a\t日\n\na\t日\n\n", uint8(9), uint8(0))
	f.Fuzz(func(t *testing.T, text string, x, y uint8) {
		if got, err := viewOf(Pane{Height: 2, CursorX: int(x), CursorY: int(y)}, text); err == nil && strings.Contains(got.Line+got.Rest, "\n") {
			t.Errorf("the cursor's line is %q", got.Line+got.Rest)
		}
	})
}
