package prefix

import "strings"

// script is what Claude Code runs for its Bash tool. The shape is not documented:
//
//	source SNAPSHOT … && eval COMMAND [< /dev/null] && pwd -P >| FILE
type script struct {
	command string
	// keepsStdin means that the command's input is ours, and not /dev/null.
	keepsStdin bool
}

// ownProbe marks a command with which Claude Code inspects its shell for itself.
const ownProbe = "--- claude-code-env-keys ---"

// parseScript reports false for any other shape. The first eval that reaches the script's
// end is Claude's: a later one is inside the command.
func parseScript(text string) (_ script, known bool) {
	for {
		_, rest, found := strings.Cut(text, "&& eval ")
		if !found {
			return script{}, false
		}
		text = rest
		command, tail, isWord := cutWord(rest)
		tail, closesStdin := strings.CutPrefix(tail, " < /dev/null")
		tail, reportsFolder := strings.CutPrefix(tail, " && pwd -P >| ")
		if _, tail, isFile := cutWord(tail); isWord && reportsFolder && isFile && tail == "" {
			known = strings.TrimSpace(command) != "" && !strings.Contains(command, ownProbe)
			return script{command, !closesStdin}, known
		}
	}
}

// cutWord takes one word off a text, without its quotes. It fails at a word whose value
// only a shell can tell.
func cutWord(text string) (word, rest string, ok bool) {
	var value strings.Builder
	quoted := false // inside "…"
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && text[i+1] != '\n':
			i++
			if quoted && !strings.ContainsRune("$`\"\\", rune(text[i])) {
				value.WriteByte('\\')
			}
			value.WriteByte(text[i])
		case c == '"':
			quoted = !quoted
		case c == '$', c == '`', c == '\\':
			return "", "", false
		case quoted:
			value.WriteByte(c)
		case c == '\'':
			length := strings.IndexByte(text[i+1:], '\'')
			if length < 0 {
				return "", "", false
			}
			value.WriteString(text[i+1 : i+1+length])
			i += 1 + length
		case c == ' ':
			return value.String(), text[i:], i > 0
		case strings.IndexByte("\t\n;&|<>()*?[{#", c) >= 0:
			return "", "", false
		default:
			value.WriteByte(c)
		}
	}
	return value.String(), "", text != "" && !quoted
}
