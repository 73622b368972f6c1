package tasks

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cuemux/store"
)

// failureLine matches what compilers and test runners print for a failure. It
// leaves out the likes of "0 errors" and "test_error_handling ... ok".
var failureLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(FAIL(ED|URE)?|ERROR|FATAL)\b|\b([Ee]rror(\[\w+\]| [A-Z]+\d+)?|[Ff]atal|Failure):|\w(Error|Exception)(:|$)|` +
		`^(panic:|Traceback )|panicked at|^\s*(not ok\b|[✗✘✕×] )|npm ERR!|\*\*\* .*Error \d|undefined reference|Segmentation fault`)
})

// failureSigns holds a part of each of those, by which most output is ruled out far faster.
var failureSigns = bytes.Fields([]byte("FA ERR rror atal Failure Exception panic Traceback not \xe2\x9c × undefined Segmentation"))

func mayShowFailure(text []byte) bool {
	return slices.ContainsFunc(failureSigns, func(sign []byte) bool { return bytes.Contains(text, sign) })
}

// failuresIn returns, numbered as for [Task.Read], the first different lines
// between two offsets that look like failures, in at most room characters. more
// says that there are others.
func failuresIn(log *store.Log, from, to int64, room int) (found string, more bool) {
	const mostLines, longestLine = 20, 200
	var out strings.Builder
	var shown []string
	var carried []byte // the start of a line that a chunk's end has cut
	number := log.Line(from)
	for chunk := range log.Chunks(from, to) {
		if chunk.Lost > 0 {
			number, carried = chunk.Line+1, carried[:0]
		}
		carried = append(carried, chunk.Text...)
		text := carried
		whole := text[:bytes.LastIndexByte(text, '\n')+1]
		if !mayShowFailure(whole) {
			number, whole = number+int64(bytes.Count(whole, []byte("\n"))), nil
		}
		for line := range bytes.Lines(whole) {
			number++
			if line = line[:min(len(line)-1, 4*longestLine)]; !mayShowFailure(line) || !failureLine().Match(line) {
				continue
			}
			short := firstCharacters(strings.ToValidUTF8(string(line), ""), longestLine)
			if slices.Contains(shown, short) {
				continue
			}
			entry := fmt.Sprintf("%d:%s\n", number-1, short)
			if len(shown) == mostLines || out.Len()+len(entry) > room {
				return out.String(), true
			}
			shown = append(shown, short)
			out.WriteString(entry)
		}
		rest := text[bytes.LastIndexByte(text, '\n')+1:]
		carried = append(carried[:0], rest[:min(len(rest), 4*longestLine)]...)
	}
	return out.String(), false
}
