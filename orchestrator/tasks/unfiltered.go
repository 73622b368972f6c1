package tasks

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/panes/runner"
	"cuemux/panes/unfiltered"
	"cuemux/prompts"
	"cuemux/prompts/excerpt"
	"cuemux/store"
)

// keepUnfiltered tells the runner to keep what goes into the command's final tail, head or grep. A
// command whose output is streamed runs exactly as it is written.
func keepUnfiltered(spec *runner.Spec) {
	if spec.Streamed {
		return
	}
	if f, found := shellcmd.FinalFilter(string(spec.Command)); found {
		spec.Record.Filter = &store.Filter{Program: f.Program, Stage: f.Stage, Last: f.Last, AfterDiff: f.AfterDiff}
		spec.Filter = &unfiltered.Stage{From: f.From, To: f.To, StopsEarly: f.StopsEarly}
	}
}

// readable is what can be read of a task: its output and then, under a heading and
// with the numbers going on, what went into its final filter.
type readable struct {
	output, input *store.Log
	// outputLines counts the lines of output, and total those of all three parts.
	outputLines, total int64
	heading            string
}

func (t *Task) readable(status runner.Status) readable {
	r := readable{output: t.Log(status)}
	r.outputLines = r.output.Lines()
	r.total = r.outputLines
	if filter := t.record.Filter; filter != nil {
		if input := t.folder.Unfiltered().Log(nil); input.Size() > 0 && input.Size() != r.output.Size() {
			r.input, r.heading, r.total = input, "[what went into "+filter.Program+":]", r.outputLines+1+input.Lines()
		}
	}
	return r
}

func (r readable) lines(from, offset int64) iter.Seq[line] {
	return func(yield func(line) bool) {
		heading := r.outputLines + 1
		if from < heading {
			for l := range lines(r.output, from, offset) {
				if !yield(l) {
					return
				}
			}
		}
		if r.input == nil || from <= heading && !yield(line{number: heading, text: []byte(r.heading)}) {
			return
		}
		if from <= heading {
			from, offset = heading+1, 0
		}
		for l := range lines(r.input, from-heading, offset) {
			if l.number += heading; !yield(l) {
				return
			}
		}
	}
}

// withFilteredCause adds to the output of a pipeline the cause of its failure, if
// its final filter has left that out.
func (t *Task) withFilteredCause(ctx context.Context, status runner.Status, output string, within limit) string {
	filter, result := t.record.Filter, status.Result
	if filter == nil || !filter.Last || result == nil || !slices.ContainsFunc(result.Pipestatus[:min(filter.Stage, len(result.Pipestatus))], stageFailed) {
		return output
	}
	if filter.AfterDiff && slices.Max(result.Pipestatus) == 1 { // The files differ.
		return output
	}
	r := t.readable(status)
	const headings = 250
	room := min(within.request(true).Budget-len(output)-headings, excerpt.AddedCause)
	if r.input == nil || room <= 0 {
		return output
	}
	x := excerpt.Choose(func(yield func(excerpt.Line) bool) {
		for l := range r.lines(r.outputLines+2, 0) {
			if !yield(excerpt.Line{Number: l.number, Offset: l.offset, Text: l.text}) {
				return
			}
		}
	}, excerpt.Request{Budget: room, Failed: true, OnlyCauses: true})
	if output != "" && !strings.HasSuffix(output, "\n") {
		output += "\n"
	}
	if x.Next.Number == 0 {
		x.Next.Number = r.outputLines + 2
	}
	switch missing := func(cause string) bool { return !strings.Contains(output, cause) }; {
	case slices.ContainsFunc(x.Causes, missing):
		output += fmt.Sprintf("[the stage before %s failed, and printed:]\n%s", filter.Program, x.Text)
	case len(x.Causes) > 0:
		return output
	}
	return output + fmt.Sprintf("[%d lines went into %s%s]\n", r.total-r.outputLines-1, filter.Program, t.howToRead(ctx, x.Next))
}

// withFilteredQuestion adds to the output of a waiting pipeline the end of what went into its final
// filter, which holds the question back until the command has ended.
func (t *Task) withFilteredQuestion(status runner.Status, output string) string {
	const reach = 1 << 10
	filter := t.record.Filter
	if filter == nil || status.Result != nil || status.Waiting == prompts.Working {
		return output
	}
	input := t.folder.Unfiltered().Log(nil)
	held := string(input.Bytes(max(0, input.Size()-reach), input.Size()))
	if _, whole, cut := strings.Cut(held, "\n"); cut && input.Size() > reach {
		held = whole
	}
	// After a whole line, it may be a later command that asks.
	if strings.HasSuffix(held, "\n") && !filter.Last || strings.Contains(output, strings.TrimSpace(held)) {
		return output
	}
	if output != "" && !strings.HasSuffix(output, "\n") {
		output += "\n"
	}
	return fmt.Sprintf("%s[the last that went into %s:]\n%s", output, filter.Program, strings.ToValidUTF8(held, ""))
}
