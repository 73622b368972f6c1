package tmux

import "strings"

// Literal escapes text for an argument that tmux expands as a format. A run of
// "#" before "[" is the one form that tmux copies without unescaping.
func Literal(text string) string {
	var out strings.Builder
	for i := range len(text) {
		out.WriteByte(text[i])
		if text[i] == '#' && !strings.HasPrefix(strings.TrimLeft(text[i:], "#"), "[") {
			out.WriteByte('#')
		}
	}
	return out.String()
}

// ifFormat makes the server run one of two commands, according to a format.
func ifFormat(target, condition string, then, otherwise Command) Command {
	return Command{"if-shell", "-F", "-t", target, condition, then.quoted(), otherwise.quoted()}
}

// quoted returns the command as tmux parses one that is another's argument.
func (c Command) quoted() string {
	words := make([]string, len(c))
	for i, word := range c {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(words, " ")
}

// quotedList is quoted for commands that run one after another.
func quotedList(commands []Command) string {
	lines := make([]string, len(commands))
	for i, command := range commands {
		lines[i] = command.quoted()
	}
	return strings.Join(lines, " ; ")
}
