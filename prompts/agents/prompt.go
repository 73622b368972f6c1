package agents

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// Line returns the cursor's line up to the cursor.
func (s Screen) Line(column, row int) string {
	var line []rune
	if row < len(s.Lines) {
		line = []rune(s.Lines[row])
	}
	return string(line[:min(column, len(line))]) + strings.Repeat(" ", max(0, column-len(line)))
}

// EndsInPrompt reports whether line ends as the prompt of a shell or REPL does.
func EndsInPrompt(line string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(line, " "))
	return strings.ContainsRune("$#%>❯➜»λ→▶", last)
}

var continuation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\w+ )*\w*> ?$`) })

// WantsMore reports whether a shell's line asks for the rest of a command.
func WantsMore(line string) bool { return continuation().MatchString(line) }

var typedAfterPrompt = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[$#%❯] (\S.*)`) })

// ShellDraft returns what was typed on a shell's line and not yet entered.
// Under any theme a prompt ends in a sign or a space, but the space can be seen
// only if line is known to end at the cursor.
func ShellDraft(line string, toCursor bool) string {
	if EndsInPrompt(line) {
		return ""
	}
	if typed := typedAfterPrompt().FindStringSubmatch(line); typed != nil {
		return typed[1]
	}
	if toCursor && !strings.HasSuffix(line, " ") {
		return line
	}
	return ""
}
