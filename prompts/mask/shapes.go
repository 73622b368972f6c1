package mask

import (
	"bytes"
	"encoding/binary"
	"strings"
)

// shortestToken is the length of the shortest shape.
const shortestToken = 20

// findShapes appends what looks like a secret from an offset on.
func findShapes(found []match, text []byte, from int) []match {
	return findKeys(findAssignments(findTokens(found, text, from), text, from), text, from)
}

// findTokens looks only into long runs of a token's characters, and so skips most of any text.
func findTokens(found []match, text []byte, from int) []match {
	for at := from; at+shortestToken <= len(text); {
		// A token that started anywhere from at to these eight bytes would include them all.
		if hasBlank(binary.LittleEndian.Uint64(text[at+shortestToken-8:])) {
			at += shortestToken - 8 + 1
			continue
		}
		if start := dotted.start(text, at+shortestToken, at); start > at {
			at = start
			continue
		}
		end := dotted.end(text, at+shortestToken)
		for ; at+shortestToken <= end; at++ {
			if len(tokensByStart[text[at]]) == 0 {
				continue
			}
			if one, shape := tokenAt(text, at); shape != nil {
				found, at = append(found, one), one.end-1
			}
		}
		at = end + 1
	}
	return found
}

// hasBlank reports whether any of eight bytes is below '-', as white space and most punctuation are.
func hasBlank(bytes uint64) bool {
	const ones = 0x0101010101010101
	return (bytes-ones*'-')&^bytes&(ones*0x80) != 0
}

func tokenAt(text []byte, at int) (match, *token) {
	for i := range tokensByStart[text[at]] {
		shape := &tokensByStart[text[at]][i]
		body := at + len(shape.prefix)
		if body > len(text) || string(text[at:body]) != shape.prefix || shape.startsWord && !startsWord(text, at) {
			continue
		}
		end := shape.allowed.end(text, body)
		for end > body && text[end-1] == '.' { // the end of a sentence
			end--
		}
		if end-body < shape.body {
			continue
		}
		value := string(text[at:end])
		if shape.fits(value[len(shape.prefix):]) {
			return match{start: at, end: end, source: shape.source, value: value}, shape
		}
	}
	return match{}, nil
}

// fits tells a key's body from a placeholder, a name and other encoded JSON.
func (t *token) fits(body string) bool {
	switch {
	case strings.Contains(body, "EXAMPLE"), strings.Count(body, body[len(body)-1:]) > len(body)*2/3:
		return false
	case t.source == jwtSource:
		return strings.Contains(body, ".")
	case t.allowed == capitals:
		return len(body) < 2*t.body
	}
	return !isWordy(body)
}

// startsWord counts the escapes \n and %3D as ends of a word too.
func startsWord(text []byte, at int) bool {
	return at == 0 || !isAlphanumeric(text[at-1]) || at > 1 && text[at-2] == '\\' || at > 2 && text[at-3] == '%'
}

// findAssignments finds API_KEY=… with a random value, as `env` prints it, even if the masker was
// not given that value.
func findAssignments(found []match, text []byte, from int) []match {
	const longestName = 80
	for at := from; ; {
		sign := bytes.IndexByte(text[at:], '=')
		if sign < 0 {
			return found
		}
		sign += at
		at = sign + 1
		name := text[variableName.start(text, sign, max(0, sign-longestName)):sign]
		if len(name) < len("KEY") || !namesCredential(string(name)) {
			continue
		}
		if at < len(text) && (text[at] == '"' || text[at] == '\'') {
			at++
		}
		end := assigned.end(text, at)
		if value := string(text[at:end]); LooksRandom(value) && !isPath(value) {
			found = append(found, match{start: at, end: end, source: string(name), value: value})
		}
		at = end
	}
}

const keySource = "private-key"

var keyBegin, keyMark, keyEnd = []byte("-----BEGIN "), []byte("PRIVATE KEY"), []byte("-----END")

// findKeys hides each line of a private key's body, whatever stands before it, such as a diff's sign or a line number.
func findKeys(found []match, text []byte, from int) []match {
	for at := from; ; {
		begin := bytes.Index(text[at:], keyBegin)
		if begin < 0 {
			return found
		}
		at += begin + len(keyBegin)
		title, _, closed := bytes.Cut(text[at:min(at+40, len(text))], []byte("-----"))
		if closed && bytes.Contains(title, keyMark) {
			found, at = appendKeyBody(found, text, at+len(title)+len("-----"))
		}
	}
}

func appendKeyBody(found []match, text []byte, at int) (_ []match, end int) {
	// A full line has 64 characters or more. widestGap has room for the headers of an encrypted key.
	const fullLine, widestGap = 40, 200
	last, lines := at, 0
	var short match
	for at < len(text) && at-last < widestGap {
		if bytes.HasPrefix(text[at:], keyEnd) {
			if lines > 0 && short.start >= last { // the last line
				found = append(found, short)
			}
			break
		} else if text[at] == '\\' { // \n in JSON
			at += 2
			continue
		}
		end := base64.end(text, at)
		if text[at] == '+' && text[at-1] == '\n' && (end-at)%2 == 1 { // a diff's sign
			at++
		}
		// A short line counts if it is still being written, or is the key's last and END has yet
		// to come.
		partial := end-at >= 2*gram && (lines > 0 || at-last <= 2) && (end == len(text) || LooksRandom(string(text[at:end])))
		if end-at >= fullLine || partial {
			found, last, lines = append(found, match{start: at, end: end, source: keySource, value: string(text[at:end])}), end, lines+1
		} else if end-at >= gram && end-at >= short.end-short.start || end-at >= gram && short.start < last {
			short = match{start: at, end: end, source: keySource, value: string(text[at:end])}
			if lines > 0 { // So short a text could occur in the repository by chance, so ask about the line before.
				short.value = found[len(found)-1].value
			}
		}
		at = max(end, at+1)
	}
	return found, min(at, len(text))
}

// shapeBegun returns the offset of an unfinished token at the end of text, or else len(text).
func shapeBegun(text []byte) int {
	const longestStart = 80
	for at := dotted.start(text, len(text), max(0, len(text)-longestStart)); at+gram <= len(text); at++ {
		for _, shape := range tokensByStart[text[at]] {
			if body := at + len(shape.prefix); body <= len(text) && string(text[at:body]) == shape.prefix && startsWord(text, at) && shape.allowed.end(text, body) == len(text) {
				return at
			}
		}
	}
	return len(text)
}
