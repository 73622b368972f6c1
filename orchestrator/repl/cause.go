package repl

import (
	"cmp"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/prompts/excerpt"
)

// fitted returns the result as a reply holds it: the last lines of the output, and
// before them, numbered, any failure among the lines that were cut.
func (r Result) fitted(lines int, caller api.Caller) Result {
	passed := r.ExitCode != nil && *r.ExitCode == 0
	usual := excerpt.Usual(!passed)
	room := roomFor(lines)
	if len(r.Output) > room && room == usual.Fit {
		room = usual.Budget
	}
	room = min(room, cmp.Or(caller.ReplyBytes, room))
	kept := r.within(lines, room)
	if len(kept.Output) == len(r.Output) {
		return kept
	}
	if room <= usual.Fit {
		room = min(room, usual.Budget)
	}
	share := min(excerpt.AddedCause, room/2)
	// Making room for the cause shortens the end, which may cut further error lines, so the cause is
	// looked for again below. If a command that passed has very many such lines, they are what it was
	// asked to print, and no cause.
	if x := r.causeBefore(kept, share); len(x.Causes) == 0 || passed && len(x.Text) > share/2 {
		return kept
	}
	shorter := r.within(max(1, lines-lines/4), room-share)
	cause := r.causeBefore(shorter, share).Text
	shorter.OmittedLines = max(0, shorter.OmittedLines-strings.Count(cause, "\n")+strings.Count("\n"+cause, "\n…"))
	shorter.Output = cause + "…\n" + shorter.Output
	return shorter
}

// causeBefore looks for failures in what was cut from the output to leave end.
func (r Result) causeBefore(end Result, budget int) excerpt.Excerpt {
	cut := []byte(strings.TrimSuffix(r.Output, end.Output))
	return excerpt.Choose(func(yield func(excerpt.Line) bool) {
		for line := range excerpt.Lines(cut) {
			if line.Number += int64(r.OmittedLines); !yield(line) {
				return
			}
		}
	}, excerpt.Request{Budget: budget, Failed: true, OnlyCauses: true})
}
