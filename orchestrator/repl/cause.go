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
	if passed || len(kept.Output) == len(r.Output) {
		return kept
	}
	if room <= usual.Fit {
		room = min(room, usual.Budget)
	}
	share := min(excerpt.AddedCause, room/2)
	shorter := r.within(lines, room-share)
	cut := strings.TrimSuffix(r.Output, shorter.Output)
	x := excerpt.Choose(func(yield func(excerpt.Line) bool) {
		for line := range excerpt.Lines([]byte(cut)) {
			if line.Number += int64(r.OmittedLines); !yield(line) {
				return
			}
		}
	}, excerpt.Request{Budget: share, Failed: true, OnlyCauses: true})
	if len(x.Causes) == 0 {
		return kept
	}
	shorter.Output = x.Text + "…\n" + shorter.Output
	return shorter
}
