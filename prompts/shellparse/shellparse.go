// Package shellparse is the one place that sets up the shell parser.
//
// The parser has no limits of its own, and its zsh is young. Here no text can
// exhaust the stack or the heap, and a panic is an error. The orchestrator
// reaches this package through shellcmd.
package shellparse

import (
	"errors"
	"runtime"
	"runtime/metrics"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// ErrTooComplex means that a text was given up for the memory that it takes.
var ErrTooComplex = errors.New("it has too many commands, or nests them too deeply")

// Parse reads text in one dialect. Beside an error, the file has the statements
// that came before it, which an interactive shell would run.
func Parse(dialect syntax.LangVariant, text string) (file *syntax.File, err error) {
	file = &syntax.File{}
	defer func() {
		if recover() != nil {
			err = errors.New("the parser does not know this syntax")
		}
	}()
	for statement, failure := range syntax.NewParser(syntax.Variant(dialect)).StmtsSeq(&boundedReader{text: strings.NewReader(text)}) {
		if failure != nil {
			err = failure
		} else if err == nil {
			file.Stmts = append(file.Stmts, statement)
		}
	}
	return file, err
}

// boundedReader fails once the parser, which calls it for every kilobyte, has
// used too much. Counting brackets or words instead would be fooled by quoted ones.
type boundedReader struct {
	text *strings.Reader
	heap HeapLimit
}

func (r *boundedReader) Read(buffer []byte) (int, error) {
	const mostFrames = 4000
	var frame [1]uintptr
	isLong := r.text.Size() > int64(len(buffer)) // a short text cannot nest deeply, and counting frames is slow
	if isLong && runtime.Callers(mostFrames, frame[:]) > 0 || r.heap.Exceeded(len(buffer)) {
		return 0, ErrTooComplex
	}
	return r.text.Read(buffer)
}

// HeapLimit stops work on a text that fills the heap. A megabyte of short
// commands makes a tree of hundreds, while a here-document of that size takes
// next to none, so the text's length does not tell. The zero value is ready.
type HeapLimit struct {
	sinceLook int
	start     uint64
}

// Exceeded counts bytes of text, and reports whether the heap has grown by too
// much. The heap is shared, so it is looked at only for a long text.
func (h *HeapLimit) Exceeded(bytes int) bool {
	const lookEvery, mostGrowth = 16 << 10, 24 << 20
	if h.sinceLook += bytes; h.sinceLook < lookEvery {
		return false
	}
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	now := sample[0].Value.Uint64()
	if h.start == 0 {
		h.start = now
	}
	if now > h.start+mostGrowth {
		return true
	}
	h.sinceLook = 0
	return false
}
