package tasks

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"syscall"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/panes/runner"
	"cuemux/prompts/excerpt"
	"cuemux/store"
)

const (
	// largestOutput bounds what a caller can ask one reply to hold.
	largestOutput = 8 << 20
	// A log of up to shortLog bytes is read whole. Of a longer one only so many bytes at each end are
	// read: successReach if the command passed, runningReach while it runs, and passedReach of an
	// earlier run that it is compared with. A failed command's log is always read whole.
	shortLog                                = 256 << 10
	successReach, runningReach, passedReach = 16 << 10, 4 << 20, 1 << 20
)

// limit is how many bytes of output a reply may hold.
type limit struct {
	// most is the caller's max_output, and client the size at which the client would cut the reply.
	// Either may be 0 for no limit.
	most, client int
	// shares is the number of tasks that have output in the reply, or 0 for one.
	shares int
}

func limitOf(poll Poll) limit { return limit{poll.MaxOutput, poll.caller.ReplyBytes, poll.shares} }

func (l limit) request(failed bool) excerpt.Request {
	r := excerpt.Usual(failed)
	if l.most > 0 {
		r.Fit, r.Budget = l.most, l.most
	}
	return r.Within(max(1, min(r.Fit, cmp.Or(l.client, largestOutput), largestOutput)/max(1, l.shares)))
}

// excerpt returns the log from an offset on or, if that does not fit, a choice of its
// lines. The last line then says what was left out, and how to read on.
func (t *Task) excerpt(ctx context.Context, status runner.Status, log *store.Log, from int64, within limit) string {
	request, size := within.request(!succeeded(status.Result)), log.Size()
	lost, whole := log.Lost(from, size), ""
	if size-from <= int64(request.Fit) && lost == 0 {
		text := log.Bytes(from, size)
		if whole = string(text); (len(text) <= request.Budget || !request.Failed) && !excerpt.MayBeBinary(text) {
			return whole
		}
	}
	if request.Budget <= 1 { // No line fits, as when the output was streamed.
		return t.omission(ctx, excerpt.Excerpt{Bytes: size - from, Next: excerpt.Line{Number: log.Line(from)}}, log.Lines(), lost) + "\n"
	}
	reach := size
	switch {
	case size-from <= shortLog:
	case status.Result == nil:
		reach = max(runningReach, int64(request.Fit))
	case !request.Failed:
		reach = max(successReach, int64(request.Budget))
	}
	if status.Result != nil {
		request.Passed = t.lastPass(min(reach, passedReach))
	}
	lines, skipped := endsOf(ctx, log, from, reach)
	x := excerpt.Choose(lines, request)
	switch x.Bytes += max(skipped, lost); {
	case x.Whole && x.Text == whole+"\n": // as at a prompt
		return whole
	case x.Whole && x.Bytes == 0:
		return x.Text
	}
	return x.Text + t.omission(ctx, x, log.Lines(), lost) + "\n"
}

// succeeded reports whether the command and every stage of its last pipeline passed. A stage that
// died of SIGPIPE, as one before head does, counts as passed.
func succeeded(result *store.Result) bool {
	return result != nil && result.State == store.Completed && result.ExitCode == 0 && !slices.ContainsFunc(result.Pipestatus, stageFailed)
}

func stageFailed(status int) bool { return status != 0 && status != 128+int(syscall.SIGPIPE) }

// endsOf reads the lines from an offset on. It skips what is further than reach from
// both ends, unless the output is binary, whose size must be counted.
func endsOf(ctx context.Context, log *store.Log, from, reach int64) (chosen iter.Seq[excerpt.Line], skipped int64) {
	const sample = 4 << 10
	size := log.Size()
	stretches := [][2]int64{{from, size}}
	if size-from > 2*reach && !excerpt.MayBeBinary(log.Bytes(from+reach-sample, from+reach)) {
		head, tail := lineStartNear(log, from+reach), lineStartNear(log, size-reach)
		stretches, skipped = [][2]int64{{from, head}, {tail, size}}, tail-head
	}
	return func(yield func(excerpt.Line) bool) {
		for _, stretch := range stretches {
			number := log.Line(stretch[0])
			first := line{number: number, offset: stretch[0] - log.Start(number).Offset}
			for l := range linesBetween(log, first, stretch[0], stretch[1]) {
				if l.number%4096 == 0 && ctx.Err() != nil || !yield(excerpt.Line{Number: l.number, Offset: l.offset, Text: l.text}) {
					return
				}
			}
		}
	}, skipped
}

// lineStartNear returns the start of the next line after an offset or, within a huge
// line, of the next character.
func lineStartNear(log *store.Log, offset int64) int64 {
	text := log.Bytes(offset, offset+4<<10)
	if at := slices.Index(text, '\n'); at >= 0 {
		return offset + int64(at) + 1
	}
	return offset + int64(max(0, slices.IndexFunc(text, func(b byte) bool { return b&0xc0 != 0x80 })))
}

func (t *Task) omission(ctx context.Context, x excerpt.Excerpt, lines, lost int64) string {
	text := fmt.Sprintf("[%d bytes omitted from %d lines", x.Bytes, lines)
	if reasons := x.Reasons(); reasons != "" {
		text += ", such as " + reasons
	}
	if lost > 0 {
		text += "; " + gapNotice(lost)
	}
	return fmt.Sprintf("%s%s; `cuemux logs %s` pipes it all]", text, t.howToRead(ctx, x.Next), t.Ref())
}

func (t *Task) howToRead(ctx context.Context, next excerpt.Line) string {
	return advice.Say(ctx, "; read on with %s", advice.ReadFrom(string(t.Ref()), max(1, next.Number), next.Offset))
}

func gapNotice(lost int64) string {
	return fmt.Sprintf("%d bytes were not kept, for the log's size limit (CUEMUX_MAX_LOG) or the disk's", lost)
}

// lastPass returns what the same command printed when it last passed in the same folder, up to
// reach bytes from each end. It looks only at the project's latest tasks.
func (t *Task) lastPass(reach int64) excerpt.Baseline {
	var last store.Task
	var lastRecord store.Record
	for _, folder := range t.tasks.config.Home.Current(t.record.Project) {
		record, err := folder.Record()
		same := err == nil && record.Command == t.record.Command && record.Dir == t.record.Dir && !record.Long
		if same && record.Started.Before(t.record.Started) && record.Started.After(lastRecord.Started) {
			if result, _ := folder.Result(); succeeded(result) {
				last, lastRecord = folder, record
			}
		}
	}
	if last.ID == "" {
		return nil
	}
	lines, _ := endsOf(context.Background(), last.Log(nil), 0, reach)
	return excerpt.NewBaseline(lines)
}

// cutCause returns the cause of a failure, for a client that got the whole output and
// shows only so many bytes of it. It is "" if the command passed, or nothing was cut.
func (t *Task) cutCause(ctx context.Context, status runner.Status, shown int64) string {
	log := t.Log(status)
	if status.Result == nil || succeeded(status.Result) || log.Size() <= shown {
		return ""
	}
	lines, _ := endsOf(ctx, log, 0, log.Size())
	x := excerpt.Choose(lines, excerpt.Request{Budget: excerpt.AddedCause, Failed: true, Passed: t.lastPass(passedReach)})
	if len(x.Causes) == 0 {
		return ""
	}
	return fmt.Sprintf("the likely cause, by line of `cuemux logs %s`:\n%s", t.Ref(), x.Text)
}

// pageBytes is the most that a page of a log holds.
func pageBytes(caller api.Caller) int {
	return limit{client: caller.ReplyBytes}.request(false).Fit
}
