package shellcmd

import (
	"slices"
	"strings"
)

// lookahead bounds each search for a secret's context, which keeps Redact linear.
const lookahead = 512

func (r *redactor) ahead(start int) string { return r.text[start:min(start+lookahead, len(r.text))] }

// url hides the password of user:password@host, or a user long enough to be a
// token, and the path of a webhook. start is just after "://".
func (r *redactor) url(start int) {
	address := r.ahead(start)
	if end := strings.IndexAny(address, " \t\n'\""); end >= 0 {
		address = address[:end]
	}
	host, path, _ := strings.Cut(address, "/")
	if host == "hooks.slack.com" || strings.HasPrefix(path, "api/webhooks/") {
		r.hide(start+len(host)+1, start+len(address))
	}
	user, password, hasPassword := strings.Cut(host, ":")
	at := strings.LastIndexByte(host, '@')
	if at < 0 && skip(password, 0, isDigit) < len(password) && !strings.HasPrefix(host, "[") && strings.Contains(path, "@") {
		at = strings.LastIndexByte(address, '@') // no port, so a password with a slash in it
	}
	from := 0
	if hasPassword && len(user) < at {
		from = len(user) + 1
	}
	if at > from && (from > 0 || at >= 20) && !isReference(address[from:at]) {
		if isToken(user) {
			from = 0
		}
		r.hide(start+from, start+at)
	}
}

// isQuotedAssignment reports whether the text before a name makes all of
// "NAME=a b" one assignment, where it could also be a script that runs b.
func isQuotedAssignment(before string) bool {
	before, quoted := strings.CutSuffix(before, `"`)
	if !quoted {
		before, quoted = strings.CutSuffix(before, "'")
	}
	return quoted && slices.ContainsFunc([]string{"export ", "env ", " -e ", "--build-arg ", "--from-literal=", "--set "},
		func(lead string) bool { return strings.HasSuffix(before, lead) })
}

// header hides a value that may hold spaces, as "Basic dXNlcg==" does.
func (r *redactor) header(start int) {
	end := skip(r.text, start, func(c byte) bool { return !isQuote(c) && c != '\n' && c != '\\' })
	if end == start {
		r.value(start)
	}
	r.hide(start, end)
}

// privateKey hides the body of a PEM block. start is just after "-----BEGIN".
func (r *redactor) privateKey(start int) {
	label, _, closed := strings.Cut(r.ahead(start), "-----")
	if !closed || !strings.Contains(label, "PRIVATE KEY") {
		return
	}
	start += len(label) + len("-----")
	body, _, _ := strings.Cut(r.text[start:], "-----END")
	r.hide(start, start+len(body))
}

// pipedPassword hides the arguments of `echo x | sudo -S …` and the like.
func (r *redactor) pipedPassword(start int) {
	line, _, _ := strings.Cut(r.ahead(start), "\n")
	args, reader, piped := strings.Cut(line, "|")
	if !piped || !strings.HasPrefix(args, " ") || isReference(strings.Trim(args, ` "`)) {
		return
	}
	reader, _, _ = strings.Cut(reader, ";")
	if readsPassword(reader) {
		r.hide(start+1, start+len(strings.TrimRight(args, " ")))
	}
}

// programFlag hides the value of a flag that holds a password only for the
// program being run, and reports whether text[start:end] is such a flag.
func (r *redactor) programFlag(start, end int) bool {
	name := r.text[start:end]
	for flag := range strings.FieldsSeq(r.flags) {
		flag, joined := strings.CutSuffix(flag, "+")
		flag, pair := strings.CutSuffix(flag, ":")
		if name != flag && (len(flag) > 2 || !strings.HasPrefix(name, flag)) {
			continue
		}
		value := start + len(flag)
		if !joined {
			value = skip(r.text, value, func(c byte) bool { return isBlank(c) || c == '=' })
		}
		from, to := r.valueAt(value)
		if user, password, _ := strings.Cut(r.text[from:to], ":"); pair && password != "" && !isToken(user) {
			if isReference(password) {
				return true
			}
			from += len(user) + 1
		}
		r.hide(from, to)
		return true
	}
	return false
}
