package excerpt

import (
	"slices"
	"strings"
)

// sign is how much a line looks like a failure.
type sign byte

const (
	none sign = iota
	// faint is a word that failures use, and other lines too.
	faint
	// plain is a word for failure within a sentence, or a place in a source file.
	plain
	// strong is such a word as a label: "error:", "FAIL", "TypeError: …".
	strong
	// verdict is a test's "FAIL". Programs log errors that harm nothing, but never this.
	verdict
)

// wordSign takes a word in lower case.
func wordSign(word []byte) sign {
	switch string(word) {
	case "error", "errors", "err", "fail", "fails", "failed", "failure", "failures", "failing", "fatal", "panic", "panicked",
		"traceback", "exception", "assertion", "segmentation", "aborted", "crashed", "offenses", "problems", "issues", "wrong":
		return plain
	case "expected", "unexpected", "actual", "assert", "cannot", "unable", "undefined", "invalid", "missing", "refused",
		"timeout", "timed", "killed", "unknown", "unresolved", "mismatch", "conflict", "couldn", "exceeded", "abort", "aborting":
		return faint
	}
	return none
}

var (
	failureMarks = []string{"×", "●", "not ok ", "E   ", "!! ", "** ("}
	faintPhrases = []string{"not found", "No such ", "no such ", "ould not ", "not available", "not defined", "exited with", "exit code", "exit status"}
	// systemPhrases end the message of a program that has failed.
	systemPhrases = []string{": No such file or directory", ": Permission denied", ": command not found"}
	passMarks     = []string{"✓", "✔", "√", "✅"}
)

func signOf(text string) (found sign) {
	trimmed := strings.TrimLeft(text, " \t")
	if slices.ContainsFunc(failureMarks, func(mark string) bool { return strings.HasPrefix(trimmed, mark) }) {
		return strong
	}
	if strings.IndexByte(text, "✗"[0]) >= 0 && strings.ContainsAny(text, "✗✘✕✖❌") {
		return verdict
	}
	if startsWithPlace(trimmed) || isNumberedCase(trimmed) || strings.HasPrefix(text, "@@ -") {
		found = plain
	}
	words, warns := 0, false
	var lower [16]byte
	for at := 0; at < len(text) && found < verdict; at++ {
		start := at
		for ; at < len(text) && isLetter(text[at]); at++ {
			lower[min(at-start, len(lower)-1)] = text[at] | 0x20
		}
		if at-start < 3 {
			continue
		}
		word := lower[:min(at-start, len(lower))]
		switch s := wordSign(word); {
		case string(word) == "denied":
			found = max(found, faint, phraseSign(text))
		case s != none:
			found = max(found, inContext(s, text, start, at, words == 0))
		case len(word) > 6 && (strings.HasSuffix(text[:at], "Error") || strings.HasSuffix(text[:at], "Exception")):
			found = max(found, asClassName(text[at:]))
		case string(word) == "warning", string(word) == "warn", string(word) == "note", string(word) == "deprecated":
			if warns = words < 8 && found < strong; warns {
				found = min(found, faint)
			}
		case string(word) == "not", string(word) == "such", string(word) == "exited", string(word) == "exit":
			found = max(found, phraseSign(text))
		}
		if words++; warns {
			return found
		}
	}
	return found
}

func phraseSign(text string) sign {
	holds := func(phrase string) bool { return strings.Contains(text, phrase) }
	switch {
	case slices.ContainsFunc(systemPhrases, holds):
		return plain
	case slices.ContainsFunc(faintPhrases, holds):
		return faint
	}
	return none
}

// inContext weighs the word text[start:end] by what stands around it.
func inContext(s sign, text string, start, end int, first bool) sign {
	before, after := text[:start], text[end:]
	inName := strings.HasSuffix(before, "_") || strings.HasSuffix(before, "/") || strings.HasSuffix(before, "-") && !isUpper(text[start]) ||
		len(after) > 1 && strings.IndexByte("_/-.", after[0]) >= 0 && isLetter(after[1])
	count := strings.TrimLeft(after, ":= ")
	isZero := before == "0 " || strings.HasSuffix(before, " 0 ") || strings.HasSuffix(before, "no ") || strings.HasSuffix(before, "No ") ||
		strings.HasPrefix(count, "0") && (len(count) == 1 || strings.IndexByte(" ,)", count[1]) >= 0)
	switch {
	case inName, isZero:
		return none
	case s == faint:
		return faint
	}
	if word := text[start:end]; word == "FAIL" || word == "FAILED" {
		return verdict
	}
	isLabel := after != "" && strings.IndexByte(":[]!", after[0]) >= 0 || hasCode(after)
	if isLabel || isUpper(text[end-1]) || first && (isUpper(text[start]) || strings.HasPrefix(after, "  ")) {
		return strong
	}
	return plain
}

// hasCode recognises the " TS2322:" that follows the word in some compilers' errors.
func hasCode(after string) bool {
	code, _, found := strings.Cut(after[:min(len(after), 12)], ":")
	return found && len(code) > 2 && code[0] == ' ' && isUpper(code[1]) && isDigit(code[len(code)-1])
}

// asClassName weighs a word such as TypeError by the text after it.
func asClassName(after string) sign {
	switch {
	case after == "" || strings.HasPrefix(after, ": ") || after == ":":
		return strong
	case after[0] == ' ' || after[0] == ')':
		return faint
	}
	return none
}

// startsWithPlace recognises "dir/file.ext:12:" and "file.ext(12,3)".
func startsWithPlace(text string) bool {
	at := strings.IndexAny(text, ":( ")
	if at < 3 || !isLetter(text[at-1]) || strings.IndexByte(text[max(0, at-8):at], '.') < 0 {
		return false
	}
	place := strings.TrimPrefix(text[at:], " ")
	number := strings.TrimLeft(place[min(1, len(place)):], "0123456789")
	return len(number)+1 < len(place) && (place[0] == ':' || place[0] == '(' && strings.HasPrefix(number, ","))
}

// isNumberedCase recognises "3) name", with which many test runners list failures.
func isNumberedCase(text string) bool {
	rest := strings.TrimLeft(text, "0123456789")
	return len(rest) < len(text) && (rest == ")" || strings.HasPrefix(rest, ") "))
}

// isPassing recognises a test that starts, passes or is skipped, by the word or
// mark at either end of its line.
func isPassing(text string) bool {
	const decoration = " \t-=[]()%0123456789"
	start := strings.TrimLeft(text, decoration)
	if start == "" {
		return false
	}
	if start[0] > 0x7f && slices.ContainsFunc(passMarks, func(mark string) bool { return strings.HasPrefix(start, mark) }) {
		return true
	}
	switch first := start[:wordEnd(start)]; first {
	case "ok", "OK", "PASS", "PASSED", "SKIP", "SKIPPED", "XFAIL":
		return len(start) > len(first)+1 && start[len(first)+1] != '('
	case "RUN", "PAUSE", "CONT":
		return len(start) < len(strings.TrimSpace(text))
	}
	end := strings.TrimRight(text, decoration+".")
	for _, last := range []string{"... ok", ".. ok", " PASSED", " SKIPPED", "... OK", " Passed"} {
		if strings.HasSuffix(end, last) {
			return true
		}
	}
	return false
}

func wordEnd(text string) (end int) {
	for end < len(text) && isLetter(text[end]) {
		end++
	}
	return end
}
