// Package excerpt chooses the lines of a long output that a reply holds.
//
// [Choose] is a pure function from a log and a budget to lines of that log,
// verbatim. It knows no tool and no project, only how failures and passing tests
// are commonly worded. Its memory depends on the budget, never on the log.
//
//	log ─ binary.go ─ gather.go ─ score.go ─ pick.go ─ Excerpt
//	      names       keeps what   values     fills the
//	      binary      may matter   each line  budget
package excerpt

import (
	"bytes"
	"fmt"
	"iter"
	"strings"
)

// Line is a line of a log without its newline, or a piece of a long one.
type Line struct {
	// Number counts from 1, and Offset is how many bytes of the line precede Text.
	Number, Offset int64
	// Text need only be valid until the next line is read.
	Text []byte
}

// Lines splits a text that is in memory.
func Lines(text []byte) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		number := int64(0)
		for line := range bytes.Lines(text) {
			if number++; !yield(Line{Number: number, Text: bytes.TrimSuffix(line, []byte("\n"))}) {
				return
			}
		}
	}
}

// Request says what to choose.
type Request struct {
	// Fit is the size up to which a log is returned whole, and Budget the most
	// bytes that a choice from a longer one takes, numbers included.
	Fit, Budget int
	// Failed makes the choice look for a cause. Otherwise it is the start and the end.
	Failed bool
	// Passed is what the last passing run printed, or nil.
	Passed Baseline
	// OnlyCauses leaves out all but the failures and what surrounds them.
	OnlyCauses bool
}

// AddedCause is the budget for a cause that is added to other output.
const AddedCause = 4000

// Usual returns the default sizes. With its status and notes, a reply then takes at
// most 16,000 bytes after a failure and 6,000 after a success, unless all of it fits.
func Usual(failed bool) Request {
	if failed {
		return Request{Fit: 30_000, Budget: 15_000, Failed: true}
	}
	return Request{Fit: 30_000, Budget: 5_000}
}

// Within lowers both sizes to a limit.
func (r Request) Within(most int) Request {
	r.Fit, r.Budget = min(r.Fit, most), min(r.Budget, most)
	return r
}

// AsError reports whether a line is plainly an error. Lines that differ only in
// their numbers have the same shape.
func AsError(line string) (shape uint64, isError bool) {
	if isPassing(line) || signOf(line) < strong {
		return 0, false
	}
	return shapeOf(line), true
}

// Excerpt is the chosen lines, and a count of the others.
type Excerpt struct {
	// Text has one line of the log on each line, as "12:text". "12+900:text" is
	// line 12 from byte 900 on, and "…" stands for what was left out.
	Text string
	// Whole means that Text is the log itself, without numbers, but for binary data.
	Whole bool
	// Bytes is how much of the lines given was left out.
	Bytes int64
	// Passing, Repeats and AsBefore count lines that were left out as passing tests, as
	// repeats of their neighbours, and as printed by the last passing run.
	Passing, Repeats, AsBefore int64
	// Next is the most useful place to read on: a gap in the failure's lines, else the failure
	// itself, else the first gap.
	Next Line
	// Causes holds the chosen lines that look like failures or belong to one.
	Causes []string
}

// Reasons says why lines were left out, as in "2998 passing tests, 40 repeats".
func (e Excerpt) Reasons() string {
	var reasons []string
	add := func(count int64, what string) {
		if count > 0 {
			reasons = append(reasons, fmt.Sprintf("%d %s", count, what))
		}
	}
	add(e.Passing, "lines of passing tests")
	add(e.Repeats, "repeats")
	add(e.AsBefore, "lines that the last passing run also printed")
	return strings.Join(reasons, ", ")
}

// Choose reads the log once. Its lines need not be consecutive.
func Choose(log iter.Seq[Line], request Request) Excerpt {
	g := newGatherer(request)
	for line := range withoutBinary(log) {
		g.add(line)
	}
	g.restoreLonePasses()
	if g.fits() {
		return Excerpt{Text: whole(g.lines), Whole: true}
	}
	if request.Failed {
		scoreFailure(g.lines, request.Budget)
	} else {
		scoreSuccess(g.lines, request.Budget)
	}
	if request.OnlyCauses {
		dropAllButCauses(g.lines)
	}
	pick(g.lines, request.Budget)
	return render(g.lines, g.dropped)
}
