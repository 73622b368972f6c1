package tasks

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// CopyLog writes the task's clean output. It never moves the position of polls.
// While it follows, a line that is redrawn after it was written comes again.
func (t *Task) CopyLog(ctx context.Context, w io.Writer, tail api.Tail) error {
	// An unfinished line is held back until it has stood for settleTime, or every
	// frame of a progress bar would be written.
	const settleTime, breath = 500 * time.Millisecond, 20 * time.Millisecond
	var written store.Position
	out := logCopy{w: w}
	for wait := noWait; ; time.Sleep(breath) {
		status, err := t.Status(ctx, wait)
		if err != nil {
			return err
		}
		log := t.Log(status)
		if wait == noWait && tail.Lines >= 0 {
			written.Offset = log.Start(log.Lines() - tail.Lines + 1).Offset
		}
		from, to := written.Next(log), log.Size()
		more := tail.Follow && status.Live
		if more && status.Revision != wait.Since {
			to = max(from, status.Tail.Offset+int64(bytes.LastIndexByte(status.Tail.Text, '\n')+1))
		}
		if from < to {
			if err := out.copy(log, from, to, from < written.Offset+int64(len(written.Draft))); err != nil {
				return err
			}
			written.Offset = to
			if more {
				written.Offset = min(to, status.Tail.Offset)
			}
			written.Draft = log.Bytes(written.Offset, to)
		}
		if !more {
			return nil
		}
		if wait = (runner.Wait{For: config.MaxWait, Since: status.Revision, Output: true}); to < log.Size() {
			wait.For = settleTime
		}
	}
}

type logCopy struct {
	w       io.Writer
	midLine bool
}

func (c *logCopy) copy(log *store.Log, from, to int64, redrawn bool) error {
	for chunk := range log.Chunks(from, to) {
		if c.midLine && (redrawn || chunk.Lost > 0) {
			fmt.Fprintln(c.w)
		}
		if chunk.Lost > 0 {
			fmt.Fprintf(c.w, "[%s]\n", gapNotice(chunk.Lost))
		}
		if _, err := c.w.Write(chunk.Text); err != nil {
			return err
		}
		c.midLine, redrawn = chunk.Text[len(chunk.Text)-1] != '\n', false
	}
	return nil
}

// Glance returns the end of the task's output, or a full-screen program's screen.
func (t *Task) Glance(ctx context.Context) (string, error) {
	const most = 16 << 10
	status, err := t.Status(ctx, noWait)
	if err != nil {
		return "", err
	}
	if status.Live && (status.Display.AltScreen || status.Waiting == prompts.Fullscreen) {
		return t.Runner().Screen(ctx)
	}
	var text strings.Builder
	log := t.Log(status)
	err = (&logCopy{w: &text}).copy(log, max(0, log.Size()-most), log.Size(), false)
	return strings.ToValidUTF8(text.String(), ""), err
}
