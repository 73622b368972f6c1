package terminal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/panes/probe"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// Task is a command that cuemux runs, on either backend.
type Task interface {
	Record() store.Record
	Runner() runner.Client
	Status(context.Context, runner.Wait) (runner.Status, error)
	Log(runner.Status) *store.Log
}

// OfTask returns a task's terminal, with the task's id as its target.
func (s *Set) OfTask(task Task) Terminal {
	id := task.Record().ID
	return Terminal{Target: id, TaskID: id, Backend: api.Direct, set: s, task: task}
}

// taskRows is how many last lines of a task's output count as its screen.
const taskRows = 50

// taskAdapter asks a task's runner, and reads its log.
type taskAdapter struct{}

func (taskAdapter) snapshots(ctx context.Context, history int, terminals []Terminal) (map[string]Snapshot, error) {
	snapshots := make(map[string]Snapshot, len(terminals))
	for _, t := range terminals {
		snapshot, err := snapshotOfTask(ctx, t.task, history)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.Name(), err)
		}
		snapshots[t.Target] = snapshot
	}
	return snapshots, nil
}

func (taskAdapter) unchanged(ctx context.Context, t Terminal, u Update) (time.Time, bool) {
	asked := time.Now()
	if asked.Sub(u.AsOf) < sampleInterval {
		return u.AsOf, true
	}
	status, err := t.task.Status(ctx, runner.Wait{})
	return asked, err == nil && status.Revision == u.Status.Revision && status.Live == u.Status.Live
}

func snapshotOfTask(ctx context.Context, task Task, history int) (Snapshot, error) {
	job, status, grid, err := askRunner(ctx, task)
	if errors.Is(err, runner.ErrGone) {
		status, err = task.Status(ctx, runner.Wait{})
	}
	if err != nil {
		return Snapshot{}, err
	}
	var display prompts.Display
	if status.Display != nil {
		display = *status.Display
	}
	lines := history + taskRows
	if history == AllHistory {
		lines = AllHistory
	}
	text, truncated := logTail(task.Log(status), lines)
	s := Snapshot{
		Screen: ScreenOf(text, display, lines), Width: job.Columns, Height: taskRows, Fullscreen: display.AltScreen,
		Ended: status.Result != nil, Status: &status, job: probe.Target{Root: job.Root, TTY: job.TTY, Pipe: job.Pipe},
	}
	// Lines below the cursor, such as an agent's footer, belong to the screen too.
	start := strings.LastIndexByte(text, '\n') + 1
	if at := strings.LastIndex("\n"+text, "\n"+strings.TrimRight(s.Line, " ")); at >= 0 && strings.TrimSpace(s.Line) != "" {
		start = at
	}
	visible := s.Above[max(0, len(s.Above)-taskRows):]
	s.Text = strings.Join(append(slices.Clip(s.Above), text[start:]), "\n")
	s.Rows = strings.Join(append(slices.Clip(visible), text[start:]), "\n")
	s.Cursor = &Cursor{Column: len(s.Line), Row: len(visible)}
	s.Columns, s.Truncated = job.Columns, truncated || len(s.Above) == lines
	if grid != nil { // the log cannot follow a program that redraws several rows
		s.Rows, s.Height, s.Cursor = strings.Join(grid.Rows, "\n"), len(grid.Rows), &Cursor{grid.Column, grid.Row}
		if history == 0 || s.Fullscreen {
			s.Text = s.Rows
		}
	}
	if job.Draft { // A person's unfinished line is not shown, since it may be a password.
		s.Rest = "…"
	}
	return s, nil
}

// askRunner also returns the rendered screen of a task that runs on a terminal.
func askRunner(ctx context.Context, task Task) (runner.Job, runner.Status, *runner.Grid, error) {
	if task.Record().PTY {
		s, err := task.Runner().Snapshot(ctx)
		return s.Job, s.Status, s.Grid, err
	}
	job, status, err := task.Runner().Job(ctx)
	return job, status, nil, err
}

// logTail returns enough of a log's end for so many lines, back to its last gap.
func logTail(log *store.Log, lines int) (tail string, truncated bool) {
	const usualLine, least, most = 256, 32 << 10, 16 << 20
	reach := int64(most)
	if lines != AllHistory {
		reach = min(max(int64(lines)*usualLine, least), most)
	}
	var text strings.Builder
	for chunk := range log.Chunks(max(0, log.Size()-reach), log.Size()) {
		if chunk.Lost > 0 {
			text.Reset()
			truncated = true
		}
		text.Write(chunk.Text)
	}
	return text.String(), truncated || log.Size() > reach
}

func (taskAdapter) write(ctx context.Context, t Terminal, text string, how Pasting) error {
	if how != Typed {
		if status, err := t.task.Status(ctx, runner.Wait{}); err == nil && status.Display != nil && status.Display.BracketedPaste {
			// Unless it is piped, the runner turns each newline into Return.
			exact := t.task.Record().PTY && strings.Contains(text, "\n")
			return send(ctx, t, runner.Input{Text: []byte(bracketed(text)), Piped: exact})
		}
	}
	return send(ctx, t, runner.Input{Text: []byte(text)})
}

func (taskAdapter) strikeReturn(ctx context.Context, t Terminal, _ func() error) error {
	return sendKey(ctx, t, "Enter")
}

// sendKey leaves the bytes to the runner, which knows whether a pipe reads them.
func sendKey(ctx context.Context, t Terminal, name string) error {
	return send(ctx, t, runner.Input{Keys: []string{name}})
}

func send(ctx context.Context, t Terminal, input runner.Input) error {
	_, err := t.task.Runner().Send(ctx, input)
	if errors.Is(err, runner.ErrGone) {
		return marked{fmt.Errorf("%s has ended: %w", t.Name(), err), ErrClosed}
	}
	return err
}
