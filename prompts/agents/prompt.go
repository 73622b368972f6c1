package agents

import (
	"regexp"
	"strings"
	"sync"

	"cuemux/prompts"
)

// Line returns the cursor's line up to the cursor.
func (s Screen) Line(column, row int) string {
	var line []rune
	if row < len(s.Lines) {
		line = []rune(s.Lines[row])
	}
	return string(line[:min(column, len(line))]) + strings.Repeat(" ", max(0, column-len(line)))
}

// AtCursor returns the text that starts at the cursor. A prompt at the right
// stands further off.
func (s Screen) AtCursor(column, row int) string {
	if row >= len(s.Lines) {
		return ""
	}
	line := []rune(s.Lines[row])
	rest := strings.TrimPrefix(string(line[min(column, len(line)):]), " ")
	if strings.HasPrefix(rest, " ") {
		return ""
	}
	return rest
}

var continuation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\w+ )*\w*> ?$`) })

// WantsMore reports whether a shell's line asks for the rest of a command.
func WantsMore(line string) bool { return continuation().MatchString(line) }

var typedAfterPrompt = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[$#%❯] (\S.*)`) })

// ShellDraft returns what was typed on a shell's line and not yet entered.
// Under any theme a prompt ends in a sign or a space, but the space can be seen
// only if line is known to end at the cursor.
func ShellDraft(line string, toCursor bool) string {
	if prompts.EndsInPromptSign(line) {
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

// MayHideDraft reports whether a line without a ShellDraft may have one all the
// same, as "$ echo > " and "➜ src rm x " do.
func MayHideDraft(line string) bool {
	return !prompts.EndsInPromptSign(line) || typedAfterPrompt().MatchString(line) || strings.Contains(strings.TrimRight(line, " "), "> ")
}

var typedInREPL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:>>>|In \[\d+\]:|\w*>) (\S.*)`) })

// REPLDraft returns what stands between the prompt of a common REPL and the cursor.
func REPLDraft(line string) string {
	if typed := typedInREPL().FindStringSubmatch(line); typed != nil {
		return typed[1]
	}
	return ""
}
