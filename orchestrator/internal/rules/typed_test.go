package rules

import (
	"errors"
	"testing"
)

func TestTyping(t *testing.T) {
	const enter, up, interrupt, backspace = "\r", "\x1b[A", "\x03", "\x7f"
	line := func(text string) Typed { return Typed{Text: text, Keys: []string{enter}} }
	keys := func(keys ...string) Typed { return Typed{Keys: keys} }
	showing := func(screen string) Typed { return Typed{Keys: []string{enter}, Line: screen} }
	sets := ours(t, []string{"git push *"}, []string{"rm *"})
	for name, c := range map[string]struct {
		reader Reader
		// calls all pass but the last.
		calls []Typed
		want  Decision
	}{
		"a line":                  {Shell, []Typed{line("git push")}, Deny},
		"a newline in the text":   {Shell, []Typed{{Text: "ls\nrm x\n"}}, Ask},
		"pieces":                  {Shell, []Typed{{Text: "git pu"}, {Text: "sh"}, keys(enter)}, Deny},
		"pieces of an echo":       {Shell, []Typed{{Text: "echo git push"}, showing("$ echo git push")}, Pass},
		"single keys":             {Shell, []Typed{keys("r", "x", backspace), keys("m", " ", "a"), keys(enter)}, Ask},
		"end of file":             {Shell, []Typed{{Text: "git push", Keys: []string{"\x04"}}}, Deny},
		"an abandoned draft":      {Shell, []Typed{{Text: "git push "}, keys(interrupt), line("ls")}, Pass},
		"a draft that is stale":   {Shell, []Typed{{Text: "echo "}, line("git push")}, Deny},
		"a continued line":        {Shell, []Typed{line(`git \`), line("push")}, Deny},
		"a loop":                  {Shell, []Typed{line("for v in 'git push'; do"), line("eval $v"), line("done")}, Deny},
		"a harmless loop":         {Shell, []Typed{line("for v in a; do"), line("ls"), line("done"), line("ls")}, Pass},
		"a recalled line":         {Shell, []Typed{keys(up), showing("me@box ~ % git push")}, Deny},
		"a prompt without a sign": {Shell, []Typed{keys(up), showing("➜  shop git:(main) git push")}, Ask},
		"another's draft":         {Shell, []Typed{{Text: "push", Keys: []string{enter}, Line: "$ git "}}, Deny},
		"a suggestion":            {Shell, []Typed{{Text: "git p"}, {Keys: []string{enter}, Line: "$ git p", Rest: "ush"}}, Pass},
		"history expansion":       {Shell, []Typed{line("sudo !!")}, Ask},
		"bad syntax in a shell":   {Shell, []Typed{line("print(1))")}, Ask},
		"bad syntax elsewhere":    {MaybeShell, []Typed{line("print(1))")}, Pass},
		"typed ahead":             {MaybeShell, []Typed{line("git push")}, Deny},
		"prose":                   {OtherProgram, []Typed{line("git push it, it's done")}, Pass},
		"a shell escape":          {OtherProgram, []Typed{line(`\! git push`)}, Deny},
	} {
		var draft Draft
		for i, typed := range c.calls {
			want := Pass
			if i == len(c.calls)-1 {
				want = c.want
			}
			typed.Reader = c.reader
			next, got, err := draft.Check(typed, sets...)
			if draft = next; got.Decision != want || err != nil {
				t.Errorf("%s, call %d: want %q, got %s, %v", name, i, want, got.Reason(), err)
			}
		}
	}
	if _, _, err := (Draft{}).Check(Typed{Keys: []string{up, enter}, Reader: Shell}, sets...); !errors.Is(err, ErrUnseenLine) {
		t.Errorf("Up and Enter in one call gave %v", err)
	}
}
