package tasks

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/panes/runner"
	"cuemux/store"
)

// defaultMaxOutput is how many characters of output a reply holds.
const defaultMaxOutput = 30000

// largestOutput bounds what a caller can ask one reply to hold.
const largestOutput = 8 << 20

// excerpt returns the log from an offset on or, if that is more than so many
// characters, its head and its tail. Between them stand a line that says how to
// read the rest, and the lines of the rest that look like failures.
func (t *Task) excerpt(ctx context.Context, status runner.Status, log *store.Log, from int64, most int) string {
	most = min(cmp.Or(most, defaultMaxOutput), largestOutput)
	if size := log.Size(); size-from <= int64(most)*utf8.UTFMax && log.Lost(from, size) == 0 {
		if text := log.Bytes(from, size); utf8.RuneCount(text) <= most {
			return string(text)
		}
	}
	// A flood that went well is searched only briefly.
	searched := int64(64 << 20)
	if r := status.Result; r == nil || r.State == store.Completed && r.ExitCode == 0 && r.Pipestatus == nil {
		searched = 2 << 20
	}
	room := min(most/4, 4000)
	head, tail, start, end := headAndTail(log, from, most)
	failures, more := failuresIn(log, start, min(end, start+searched), room)
	if failures != "" { // they take their room from the head and tail, which may uncover more
		head, tail, start, end = headAndTail(log, from, most-room)
		failures, more = failuresIn(log, start, min(end, start+searched), room)
	}
	if failures != "" && (more || start+searched < end) {
		failures = "[the first omitted lines that look like failures:]\n" + failures + "[…]\n"
	} else if failures != "" {
		failures = "[omitted lines that look like failures:]\n" + failures + "[…]\n"
	}
	return head + omission(ctx, log, t.Ref(), start, end) + "\n" + failures + tail
}

// headAndTail returns so many characters in all, and the offsets of what lies between them.
func headAndTail(log *store.Log, from int64, most int) (head, tail string, start, end int64) {
	size, span := log.Size(), int64(most)*utf8.UTFMax
	head = firstCharacters(string(log.Bytes(from, min(size, from+span/2+utf8.UTFMax))), most/2)
	start = from + int64(len(head))
	tail = lastCharacters(unbrokenEnd(log, max(start, size-span)), most-most/2)
	end = size - int64(len(tail))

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
	return head, tail, start, end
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

func omission(ctx context.Context, log *store.Log, id api.Ref, start, end int64) string {
	first, last := log.Line(start), log.Line(end-1)
	lines := fmt.Sprintf("lines %d-%d", first, last)
	if first == last {
		lines = fmt.Sprintf("line %d", first)
	}
	arguments := fmt.Sprintf("task_id=%q, from_line=%d", id, first)
	if offset := start - log.Start(first).Offset; offset > 0 {
		arguments += fmt.Sprintf(", offset=%d", offset)
	}
	text := fmt.Sprintf("[… %d bytes omitted, %s%s", end-start, lines, advice.Say(ctx, ": %s(%s)", advice.Read, arguments))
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
