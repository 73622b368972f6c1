package store

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// maxSegment bounds how much a reader counts through to find a line.
	maxSegment = 4 << 20
	// maxBacklog is how much output is held in memory while the disk refuses it.
	maxBacklog = 1 << 20
	retryEvery = 200 * time.Millisecond
)

// Mark is a place in a log: so many bytes and newlines lie before it.
type Mark struct {
	Offset int64 `json:"offset"`
	Line   int64 `json:"line"`
}

func (m Mark) after(text []byte) Mark {
	return Mark{m.Offset + int64(len(text)), m.Line + int64(bytes.Count(text, []byte{'\n'}))}
}

func segmentName(m Mark) string { return fmt.Sprintf("log.%d.%d", m.Offset, m.Line) }

func parseSegmentName(name string) (m Mark, ok bool) {
	numbers, ok := strings.CutPrefix(name, "log.")
	offset, line, _ := strings.Cut(numbers, ".")
	o, offsetErr := strconv.ParseUint(offset, 10, 62)
	l, lineErr := strconv.ParseUint(line, 10, 62)
	return Mark{int64(o), int64(l)}, ok && offsetErr == nil && lineErr == nil
}

// Tail is the end of a live log. Only what lies before it is safe to read from
// disk, where a redraw may be half written.
type Tail struct {
	Mark
	Text []byte `json:"text,omitempty"`
}

// LogWriter writes a task's clean output as a row of segments, each named for
// its Mark. Past the limit it removes segments from the middle, which keeps the
// start and the latest output. Only the task's runner writes.
type LogWriter struct {
	task     Task
	limit    int64
	segments []Mark
	file     *os.File // the last segment's, or nil
	// settled is where the text that may still change begins, and size where it ends.
	settled Mark
	size    int64

	// backlog is settled text that is not on disk because of err.
	backlog Tail
	err     error
	retryAt time.Time
}

// NewLogWriter starts a log that takes at most limit bytes of disk.
func (t Task) NewLogWriter(limit int64) *LogWriter {
	const least = 1 << 20
	return &LogWriter{task: t, limit: max(limit, least)}
}

func (w *LogWriter) segmentSize() int64 { return min(maxSegment, w.limit/16) }

func (w *LogWriter) segmentPath(m Mark) string { return w.task.path(segmentName(m)) }

// Write takes the text that follows what was settled earlier. In it, text[changed:] is new, and
// text[:settled] will never change again.
func (w *LogWriter) Write(text []byte, changed, settled int) {
	switch {
	case w.err != nil && time.Now().Before(w.retryAt):
	case w.err != nil:
		w.fail(w.startSegment(w.backlog.Mark, w.backlog.Text, text))
	case w.file == nil && len(text) == 0:
	case w.file == nil || w.settled.Offset-w.last().Offset >= w.segmentSize():
		w.fail(w.startSegment(w.settled, nil, text))
	default:
		w.fail(w.update(text, changed))
	}
	w.size = w.settled.Offset + int64(len(text))
	w.settled = w.settled.after(text[:settled])
	if w.err == nil {
		w.backlog = Tail{Mark: w.settled}
		return
	}
	w.backlog.Text = append(w.backlog.Text, text[:settled]...)
	if excess := len(w.backlog.Text) - maxBacklog; excess > 0 {
		for excess < len(w.backlog.Text) && !utf8.RuneStart(w.backlog.Text[excess]) {
			excess++
		}
		w.backlog = Tail{w.backlog.after(w.backlog.Text[:excess]), w.backlog.Text[excess:]}
	}
}

// Retry makes the next Write try the disk, even if it has just failed.
func (w *LogWriter) Retry() { w.retryAt = time.Time{} }

func (w *LogWriter) fail(err error) {
	if w.err = err; err != nil {
		w.retryAt = time.Now().Add(retryEvery)
		w.close()
	}
}

func (w *LogWriter) last() Mark { return w.segments[len(w.segments)-1] }

func (w *LogWriter) update(text []byte, changed int) error {
	start := w.settled.Offset - w.last().Offset
	_, err := w.file.WriteAt(text[changed:], start+int64(changed))
	if err == nil && w.settled.Offset+int64(len(text)) < w.size {
		err = w.file.Truncate(start + int64(len(text)))
	}
	return err
}

// startSegment writes the new segment before it cuts the old one short. Readers
// prefer the later of two that overlap, so a crash in between loses nothing.
func (w *LogWriter) startSegment(at Mark, backlog, text []byte) error {
	w.makeRoom(at.Offset + int64(len(backlog)+len(text)) + w.segmentSize())
	f, err := OpenFile(w.segmentPath(at), os.O_RDWR)
	if err != nil {
		return err
	}
	again := len(w.segments) > 0 && w.last() == at
	if _, err = f.Write(backlog); err == nil {
		_, err = f.Write(text)
	}
	if err == nil && again {
		err = f.Truncate(int64(len(backlog) + len(text)))
	}
	if err != nil {
		f.Close()
		if !again {
			_ = os.Remove(f.Name())
		}
		return err
	}
	if w.file != nil {
		_ = w.file.Truncate(at.Offset - w.last().Offset)
		w.close()
	}
	if w.file = f; !again {
		w.segments = append(w.segments, at)
	}
	return nil
}

// makeRoom keeps the first quarter of the limit, and removes the oldest of the
// rest until the log can grow to end. One segment's size is held in reserve,
// since a segment ends only between writes.
func (w *LogWriter) makeRoom(end int64) {
	head := 0
	for head < len(w.segments) && w.segments[head].Offset < w.limit/4 {
		head++
	}
	for head < len(w.segments)-1 && end-w.segments[head].Offset > w.limit*3/4-4*w.segmentSize() {
		_ = os.Remove(w.segmentPath(w.segments[head]))
		w.segments = append(w.segments[:head], w.segments[head+1:]...)
	}
}

// Tail returns the end of the log, given the text that is not settled.
func (w *LogWriter) Tail(unsettled string) Tail {
	return Tail{w.backlog.Mark, append(bytes.Clone(w.backlog.Text), unsettled...)}
}

// Size returns the length of the whole output.
func (w *LogWriter) Size() int64 { return w.size }

// Err returns why the latest output is not on disk, or nil.
func (w *LogWriter) Err() error { return w.err }

// Restore writes the last segment again, after its folder was deleted.
func (w *LogWriter) Restore() {
	if w.file == nil {
		return
	}
	deleted := w.file
	defer deleted.Close()
	var err error
	if w.file, err = OpenFile(deleted.Name(), os.O_RDWR); err == nil {
		_, err = io.Copy(w.file, io.NewSectionReader(deleted, 0, w.size))
	}
	w.fail(err)
}

// Seal ends the log, given the text that is not settled. A long one gets an empty
// last segment, whose name spares readers the counting of its lines.
func (w *LogWriter) Seal(unsettled string) {
	if w.close(); w.size > chunkSize {
		_ = WriteFile(w.segmentPath(w.settled.after([]byte(unsettled))), nil)
	}
}

func (w *LogWriter) close() {
	if w.file != nil {
		w.file.Close()
		w.file = nil
	}
}
