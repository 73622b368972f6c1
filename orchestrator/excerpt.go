package orchestrator

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"cuemux/store"
)

// defaultMaxOutput is how many characters of output a reply holds.
const defaultMaxOutput = 30000

// largestOutput bounds what a caller can ask one reply to hold.
const largestOutput = 8 << 20

// excerpt returns the log from an offset on or, if that is more than so many
// characters, its head and its tail round a line that says how to read the rest.
func excerpt(log *store.Log, id string, from int64, most int) string {
	most = min(cmp.Or(most, defaultMaxOutput), largestOutput)
	size, span := log.Size(), int64(most)*utf8.UTFMax
	if size-from <= span && log.Lost(from, size) == 0 {
		if text := log.Bytes(from, size); utf8.RuneCount(text) <= most {
			return string(text)
		}
	}
	head := firstCharacters(string(log.Bytes(from, min(size, from+span/2+utf8.UTFMax))), most/2)
	start := from + int64(len(head))
	tail := lastCharacters(unbrokenEnd(log, max(start, size-span)), most-most/2)
	end := size - int64(len(tail))

	// Whole lines read better, where that gives up little.
	if cut := strings.LastIndexByte(head, '\n') + 1; cut > len(head)/2 {
		head, start = head[:cut], from+int64(cut)
	}
	if cut := strings.IndexByte(tail, '\n') + 1; cut < len(tail)/2 && string(log.Bytes(end-1, end)) != "\n" {
		tail, end = tail[cut:], end+int64(cut)
	}
	if head != "" && !strings.HasSuffix(head, "\n") {
		head += "\n"
	}
	return head + omission(log, id, start, end) + "\n" + tail
}

// unbrokenEnd returns the log from an offset on, or from the last gap after it.
func unbrokenEnd(log *store.Log, from int64) string {
	var text []byte
	for chunk := range log.Chunks(from, log.Size()) {
		if chunk.Lost > 0 {
			text = text[:0]
		}
		text = append(text, chunk.Text...)
	}
	return string(text)
}

func omission(log *store.Log, id string, start, end int64) string {
	first, last := log.Line(start), log.Line(end-1)
	lines := fmt.Sprintf("lines %d-%d", first, last)
	if first == last {
		lines = fmt.Sprintf("line %d", first)
	}
	call := fmt.Sprintf("zsh_read(task_id=%q, from_line=%d", id, first)
	if offset := start - log.Start(first).Offset; offset > 0 {
		call += fmt.Sprintf(", offset=%d", offset)
	}
	text := fmt.Sprintf("[… %d bytes omitted, %s: %s)", end-start, lines, call)
	if lost := log.Lost(start, end); lost > 0 {
		text += "; " + gapNotice(lost)
	}
	return text + "]"
}

func gapNotice(lost int64) string {
	return fmt.Sprintf("%d bytes were not kept, for the log's size limit (CUEMUX_MAX_LOG) or the disk's", lost)
}

func firstCharacters(text string, count int) string {
	for at := range text {
		if count--; count < 0 {
			return text[:at]
		}
	}
	return text
}

func lastCharacters(text string, count int) string {
	at := len(text)
	for ; count > 0 && at > 0; count-- {
		_, size := utf8.DecodeLastRuneInString(text[:at])
		at -= size
	}
	return text[at:]
}
