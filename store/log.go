package store

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"os"
	"slices"
)

const chunkSize = 64 << 10

// Log reads a task's clean output as it was at one moment. It has gaps where
// the size limit, a full disk or a deletion took text.
type Log struct {
	task Task
	tail *Tail
	// parts are in order and do not overlap. They are listed on first use, so a read within the
	// tail touches no file.
	parts  []part
	listed bool
}

// part is a stretch of the log: a segment's file, or with no path, the tail.
type part struct {
	Mark
	end  int64
	path string
}

// Log opens the task's log. While a runner may write it, tail must be the one
// that the runner gave; afterwards it may be nil.
func (t Task) Log(tail *Tail) *Log { return &Log{task: t, tail: tail} }

// from returns the parts that end after the offset.
func (l *Log) from(offset int64) []part {
	if l.tail != nil && offset >= l.tail.Offset {
		return []part{{Mark: l.tail.Mark, end: l.Size()}}
	}
	if !l.listed {
		l.parts, l.listed = l.list(), true
	}
	return l.parts[firstPart(l.parts, func(p part) bool { return p.end > offset }):]
}

func firstPart(parts []part, found func(part) bool) int {
	if at := slices.IndexFunc(parts, found); at >= 0 {
		return at
	}
	return len(parts)
}

func (l *Log) list() []part {
	var parts []part
	dir := l.task.dir()
	for _, name := range names(dir) {
		mark, isSegment := parseSegmentName(name)
		if !isSegment {
			continue
		}
		p := part{Mark: mark, path: dir + "/" + name}
		if info, err := os.Stat(p.path); err == nil && (l.tail == nil || p.Offset < l.tail.Offset) {
			p.end = p.Offset + info.Size()
			parts = append(parts, p)
		}
	}
	slices.SortFunc(parts, func(a, b part) int { return cmp.Compare(a.Offset, b.Offset) })
	if l.tail != nil {
		parts = append(parts, part{Mark: l.tail.Mark, end: l.Size()})
	}
	for i := 1; i < len(parts); i++ {
		parts[i-1].end = min(parts[i-1].end, parts[i].Offset)
	}
	return parts
}

// Size returns the length of the whole output, gaps included.
func (l *Log) Size() int64 {
	if l.tail != nil {
		return l.tail.Offset + int64(len(l.tail.Text))
	}
	if parts := l.from(-1); len(parts) > 0 {
		return parts[len(parts)-1].end
	}
	return 0
}

// Chunk is a piece of a log, cut anywhere.
type Chunk struct {
	Offset int64
	// Text is valid until the next chunk is read.
	Text []byte
	// Lost is how many bytes are missing before this chunk. After a gap, Line is
	// the number of newlines before it.
	Lost, Line int64
}

// Chunks reads the log between two offsets.
func (l *Log) Chunks(from, to int64) iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) {
		var buffer []byte
		for _, p := range l.from(from) {
			if p.Offset >= to {
				return
			}
			source, release := l.open(p)
			for at, end := max(from, p.Offset), min(to, p.end); at < end; {
				size := int(min(chunkSize, end-at))
				buffer = slices.Grow(buffer[:0], size)[:size]
				n, _ := source.ReadAt(buffer, at-p.Offset)
				if n == 0 { // removed since it was listed: a gap
					break
				}
				if !yield(Chunk{at, buffer[:n], at - from, p.Line}) {
					release()
					return
				}
				at += int64(n)
				from = at
			}
			release()
		}
	}
}

func (l *Log) open(p part) (source io.ReaderAt, release func()) {
	if p.path == "" {
		return bytes.NewReader(l.tail.Text), func() {}
	}
	f, err := os.Open(p.path)
	if err != nil {
		return bytes.NewReader(nil), func() {}
	}
	return f, func() { f.Close() }
}

// Bytes returns the text between two offsets, up to the first gap.
func (l *Log) Bytes(from, to int64) []byte {
	var text []byte
	if from >= to {
		return nil
	}
	for chunk := range l.Chunks(from, to) {
		if chunk.Lost > 0 {
			break
		}
		text = append(text, chunk.Text...)
	}
	return text
}

// Lost returns how many bytes between two offsets are in gaps.
func (l *Log) Lost(from, to int64) int64 {
	lost := to - from
	for _, p := range l.from(from) {
		lost -= max(0, min(to, p.end)-max(from, p.Offset))
	}
	return lost
}
