package shellcmd

import (
	"strings"

	"cuemux/prompts/mask"
)

// hidden stands where a secret stood.
const hidden = "***"

// Redact replaces the secrets in a command with "***": tokens of a known shape,
// passwords in flags, URLs and headers, values of secret-looking names, and
// private keys. It reads text, not syntax, so that it also finds them in quoted
// scripts, here-documents and commands that do not parse.
func Redact(command string) string {
	r := redactor{text: command}
	for i := 0; i < len(command); {
		c := command[i]
		if !isNameByte(c) {
			r.punctuation(i)
			i++
			continue
		}
		end := skip(command, i, isNameByte)
		r.name(i, end)
		i = max(end, r.copied)
	}
	if r.copied == 0 {
		return command
	}
	r.out.WriteString(command[r.copied:])
	return r.out.String()
}

// redactor passes over the text once, from name to name.
type redactor struct {
	text string
	// out is the redacted form of text[:copied].
	out    strings.Builder
	copied int
	// quote is the quote that seems open, or 0.
	quote byte
	// flags are the password flags of the program last named in this command.
	flags string
}

func (r *redactor) hide(start, end int) {
	if start < end && start >= r.copied {
		r.out.WriteString(r.text[r.copied:start])
		r.out.WriteString(hidden)
		r.copied = end
	}
}

func (r *redactor) punctuation(i int) {
	switch c := r.text[i]; {
	case i > 0 && r.text[i-1] == '\\':
	case c == r.quote:
		r.quote = 0
	case r.quote != 0:
	case c == '"' || c == '\'':
		r.quote = c
	case c == ';' || c == '|' || c == '&' || c == '\n':
		r.flags = ""
	}
}

// name hides the secret that text[start:end] is or announces, if any.
func (r *redactor) name(start, end int) {
	name, rest := r.text[start:end], r.text[end:]
	if flags := passwordFlags(name); flags != "" {
		r.flags = flags
	}
	switch {
	case isToken(name), (name == "hvs" || name == "ya29") && strings.HasPrefix(rest, "."):
		r.hide(start, skip(r.text, end, func(c byte) bool { return isNameByte(c) || c == '.' }))
	case strings.HasPrefix(rest, "://"):
		r.url(end + len("://"))
	case name == "-----BEGIN":
		r.privateKey(end)
	case name == "echo" || name == "printf":
		r.pipedPassword(end)
	case name == "Bearer" && strings.HasPrefix(rest, " "):
		r.value(end + 1)
	case name[0] == '-' && r.programFlag(start, end):
	case start > 0 && r.text[start-1] == '$':
	case strings.EqualFold(name, "identified") && len(rest) > 4 && strings.EqualFold(rest[:4], " by "):
		r.value(end + 4)
	case mask.IsSecretName(name):
		r.namedValue(start, end)
	}
}

// namedValue hides what follows a secret name in NAME=x, --name x, "name": "x",
// Name: x, PASSWORD 'x' and `set name x`.
func (r *redactor) namedValue(start, end int) {
	name, after := r.text[start:end], end
	if start > 0 && isQuote(r.text[start-1]) {
		after = skip(r.text, end, func(c byte) bool { return isQuote(c) || c == '\\' })
	}
	sign := skip(r.text, after, isBlank)
	if sign == len(r.text) {
		return
	}
	value := skip(r.text, sign+1, isBlank)
	switch c, before := r.text[sign], r.text[:start]; {
	case c == '=' && sign == end && r.quote != 0 && isQuotedAssignment(before):
		if end := closingQuote(r.text, sign+1, string(r.quote)); !isReference(r.text[sign+1 : end]) {
			r.hide(sign+1, end)
		}
	case c == '=' && sign == end:
		r.value(sign + 1)
	case c == ':' && isHeader(name) && after == end:
		r.header(value)
	case c == '=' || c == ':':
		r.value(value)
	case sign == after || c == '-':
	case name[0] == '-',
		isQuote(c) && strings.EqualFold(name, "password"),
		strings.HasSuffix(before, " set "), strings.HasSuffix(before, "setenv "), strings.HasSuffix(before, "/:"):
		r.value(sign)
	}
}

func (r *redactor) value(start int) { r.hide(r.valueAt(start)) }

// valueAt returns the extent of the value at start, inside its quotes if it is one quoted string.
// The extent is empty for a variable or a substitution, which is no secret.
func (r *redactor) valueAt(start int) (from, to int) {
	text, end := r.text, start
	for end < len(text) && !strings.ContainsRune(" \t\r\n;&|<>)`", rune(text[end])) {
		quote := text[end : end+1]
		switch {
		case r.quote == '"' && strings.HasPrefix(text[end:], `\"`):
			quote = `\"`
		case quote == `\`:
			end = min(end+2, len(text))
			continue
		case !isQuote(text[end]):
			end++
			continue
		}
		if text[end] == r.quote && (end > start || endsWord(text, end+1)) {
			break // closes the string that the name is in
		}
		open := end
		inner := open + len(quote)
		closing := closingQuote(text, inner, quote)
		if end = min(closing+len(quote), len(text)); open == start && endsWord(text, end) {
			if quote != "'" && isReference(text[inner:closing]) {
				return start, start
			}
			return inner, closing
		}
	}
	if isReference(text[start:end]) {
		return start, start
	}
	return start, end
}

func closingQuote(text string, i int, quote string) int {
	for ; i < len(text) && !strings.HasPrefix(text[i:], quote); i++ {
		if text[i] == '\\' && quote == `"` {
			i++
		}
	}
	return min(i, len(text))
}

func endsWord(text string, i int) bool {
	return i >= len(text) || strings.IndexByte(" \t\r\n;&|<>)`,}]'\"", text[i]) >= 0
}

// isReference reports whether a value is a variable or a substitution, and so no secret. A long
// value never counts as one: it would stay visible and be scanned again, which takes quadratic
// time.
func isReference(value string) bool {
	name, ok := strings.CutPrefix(value, "$")
	name = strings.Trim(name, "{}")
	return ok && len(value) < lookahead && (strings.HasPrefix(name, "(") || skip(name, 0, isNameByte) == len(name))
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }
func isBlank(c byte) bool { return c == ' ' || c == '\t' }
