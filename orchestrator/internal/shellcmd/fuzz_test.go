package shellcmd

import (
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// No text before a command hides what that writes.
func FuzzWrites(f *testing.F) {
	f.Add(`cd a && ls | xargs -n1 cat >b; git -C c status; timeout 1 cp "d" e\ f`)
	f.Add("cat <<E\nx\nE\nfor i in 1; do nice command env; done 2>&1")
	f.Fuzz(func(t *testing.T, text string) {
		if w := Writes(text); slices.ContainsFunc(w.Targets, func(target string) bool { return strings.Contains(target, unknownWord) }) && !strings.Contains(text, unknownWord) {
			t.Errorf("the targets are %q", w.Targets)
		}
		for _, last := range []string{"rm /victim", "echo >/victim", "timeout 1 tee /victim"} {
			whole := text + "\n\n" + last
			file, err := ParseAs(syntax.LangBash, whole)
			isLast := err == nil && len(file.Stmts) > 0 && int(file.Stmts[len(file.Stmts)-1].Pos().Offset()) == len(text)+2
			if w := Writes(whole); (isLast || err != nil) && w.Bounded && !slices.Contains(w.Targets, "/victim") {
				t.Errorf("%q is said to write only %q", whole, w.Targets)
			}
		}
	})
}

// A wrapper's command is the end of its words and shorter, so unwrapping comes to an end.
func FuzzUnwrap(f *testing.F) {
	for wrapper := range wrappers {
		f.Add(wrapper + " -u x --a=b -c c -- rm -f d")
	}
	f.Fuzz(func(t *testing.T, line string) {
		words := strings.Split(line, " ")
		inner, wraps := Unwrap(words)
		if taken := len(words) - len(inner.Words); wraps && (taken < 1 || !slices.Equal(words[taken:], inner.Words)) {
			t.Errorf("%q holds %q", words, inner.Words)
		}
		if slices.ContainsFunc(inner.Scripts, func(script string) bool { return !strings.Contains(line, script) }) {
			t.Errorf("%q holds the scripts %q", words, inner.Scripts)
		}
	})
}

// A stage can be put before the filter, and the text stays sound.
func FuzzFinalFilter(f *testing.F) {
	f.Add("cd é && make 2>&1 | grep -v x |& tail -n 3 <<E; echo\nE")
	f.Fuzz(func(t *testing.T, text string) {
		if filter, found := FinalFilter(text); found {
			if _, err := Parse(text[:filter.From] + "cat | " + text[filter.From:]); err != nil || filter.Stage < 1 || filter.To <= filter.From || filter.To > len(text) {
				t.Errorf("%q has %+v: %v", text, filter, err)
			}
		}
	})
}
