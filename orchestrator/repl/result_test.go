package repl

import (
	"strings"
	"testing"
)

func TestWhatIsCutIsCounted(t *testing.T) {
	wide := strings.Repeat("é", 20000)
	for _, c := range []struct {
		output              string
		max                 int
		kept                string
		omitted, characters int
	}{
		{"", 1, "", 0, 0},
		{"a\nb\nc", 3, "a\nb\nc", 0, 0},
		{"a\n\n\nb", 2, "\nb", 2, 0},
		{"\na", 1, "a", 1, 0},
		{wide + "\nend", 5, "end", 1, 0},
		{"start\n" + wide + "!", 5, wide[:29998] + "!", 1, 5001},
	} {
		got := Result{Output: c.output}.bounded(c.max)
		if got.Output != c.kept || got.OmittedLines != c.omitted || got.OmittedChars != c.characters {
			t.Errorf("%.20q: got %.20q, without %d lines and %d characters", c.output, got.Output, got.OmittedLines, got.OmittedChars)
		}
	}
}
