package conductor

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var conductorFiles = map[string]string{
	"":                                       "0 0 []",
	"conductor_window=\nconductor_tab=\n":    "0 0 []",
	"conductor_window=1\rconductor_tab=02\r": "1 2 []",
	"export Conductor_Window=“3” # left\n\u00a0conductor_tab\u00a0= 4":          "3 4 []",
	"session_id=A\nalso_refuse_self_for_resume_uuids=[\"B\", 'c'; d,]\nx y=z\n": `line 3: "x y=z" is not key=value`,
	"session_id=A\nalso_refuse_self_for_resume_uuids=[\"B\", 'c'; d,]\n":        "0 0 [a b c d]",
	"conductor_window=1\n":                        "it must give both",
	"conductor_window=one\n":                      `line 1: conductor_window is "one"`,
	"conductor_tab=0\n":                           `line 1: conductor_tab is "0"`,
	"conductor_tab=1\n\nconductor_tab=2":          "line 3: conductor_tab is given twice",
	"c\x00o\x00n\x00=\x001\x00":                   "line 1:",
	`{"conductor_window": 1, "conductor_tab": 2}`: "line 1:",
}

func TestConductorFile(t *testing.T) {
	for text, want := range conductorFiles {
		file, err := parseConductorFile(text)
		got := fmt.Sprint(file.window, file.tab, file.ids)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func FuzzConductorFile(f *testing.F) {
	for text := range conductorFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parseConductorFile(text)
		if err == nil && ((file.window > 0) != (file.tab > 0) || slices.Contains(file.ids, "")) {
			t.Errorf("%+v", file)
		}
	})
}

func FuzzPendingKeepsItsText(f *testing.F) {
	for _, text := range []string{"", "plain\n", "+++\nversion = 2\n+++\n", "a\n+++\nb", "a\r\nb"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = parsePending(text)
		p, err := parsePending(fence + "version = 1\n" + fence + text)
		if err != nil || p.Text != strings.ReplaceAll(text, "\r\n", "\n") {
			t.Errorf("%q, %v", p.Text, err)
		}
	})
}
