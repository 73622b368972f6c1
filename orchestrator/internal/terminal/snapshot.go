package terminal

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"cuemux/panes/probe"
	"cuemux/panes/proc"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/prompts/kinds"
)

// AllHistory asks a snapshot for all the scrollback there is.
const AllHistory = -1

// Snapshot is a terminal at one moment.
type Snapshot struct {
	// Screen is the plain text around the cursor. Where the cursor is not known,
	// the last line with text stands for its line.
	kinds.Screen
	// Rows is the visible rows. Text is the scrollback that was asked for and then
	// the same rows, with wrapped lines joined. Both may hold SGR escape codes.
	Rows, Text string
	Title      string
	// Taken is when the snapshot was asked for.
	Taken time.Time
	// Cursor is nil where the terminal program does not tell it.
	Cursor *Cursor
	// Width is 0 where lines do not wrap.
	Width, Height int
	// History counts the rows of scrollback, whether asked for or not, where known.
	History int
	// Truncated says that older text existed, which the terminal no longer has or cannot give.
	Truncated  bool
	Fullscreen bool
	// Ended says that the program has exited, and Closed that the terminal has gone too.
	Ended, Closed bool
	// InputOff says that tmux drops what is typed, and NoTap that the output
	// cannot be copied.
	InputOff, NoTap bool
	// Status is set for a task.
	Status *runner.Status

	job       probe.Target
	processes func() []proc.Process
}

// Cursor is a place in a snapshot's rows, from 0.
type Cursor struct{ Column, Row int }

// Row counts the rows above the cursor, scrollback included.
func (s Snapshot) Row() int {
	if s.Cursor == nil {
		return s.History
	}
	return s.History + s.Cursor.Row
}

// Lines returns the plain text down to the cursor's line.
func (s Snapshot) Lines() []string { return append(slices.Clip(s.Above), s.Line+s.Rest) }

// Processes returns the terminal's processes, parents first. They are read on
// first use.
func (s Snapshot) Processes() []proc.Process {
	if s.processes == nil {
		return nil
	}
	return s.processes()
}

// Foreground returns the processes that have the keyboard: the foreground group,
// and that of any terminal which one of them relays, as sudo does.
func (s Snapshot) Foreground() []proc.Process {
	tree := s.Processes()
	var front []proc.Process
	relayed := map[int]bool{} // the pids at or below a foreground process
	for _, p := range tree {
		inFront := p.TTY != 0 && p.Group == p.Foreground && p.State != proc.Zombie
		if inFront && (p.TTY == tree[0].TTY || relayed[p.Parent]) {
			front = append(front, p)
			relayed[p.PID] = true
		} else {
			relayed[p.PID] = relayed[p.Parent]
		}
	}
	return front
}

// Modes reads the state of the terminal device now, and reports whether it could.
func (s Snapshot) Modes() (probe.Line, bool) {
	if s.Ended { // its device may be another terminal's by now
		return probe.Line{}, false
	}
	return probe.LineAt(s.job.TTY)
}

// Activity asks the kernel whether anything in the terminal takes input now.
func (s Snapshot) Activity() prompts.Activity {
	if len(s.Processes()) == 0 {
		return prompts.Untold
	}
	p := s.Probe()
	defer p.Close()
	if p.tty == nil {
		return prompts.Untold
	}
	return p.Look(prompts.Display{}, 0).Activity
}

// Job says how to probe the terminal's processes.
func (s Snapshot) Job() probe.Target {
	job := s.job
	if job.Root == 0 && len(s.Processes()) > 0 {
		job.Root = s.Processes()[0].PID
	}
	return job
}

// of completes an adapter's snapshot with what is known of its terminal.
func (s Snapshot) of(t Terminal, table processTable) Snapshot {
	if t.task == nil {
		s.job = probe.Target{Root: t.pid, IncludeRoot: true, TTY: t.TTY}
	}
	if job := s.job; !s.Ended {
		s.processes = sync.OnceValue(func() []proc.Process { return table.of(job) })
	}
	return s
}

// Snapshot reads the terminal with so many lines of scrollback. A terminal that
// has closed is no error: its snapshot says so.
func (t Terminal) Snapshot(ctx context.Context, history int) (Snapshot, error) {
	t.listed = nil
	snapshots, err := Snapshots(ctx, history, t)
	if err != nil {
		return Snapshot{}, err
	}
	return snapshots[0], nil
}

// Snapshots reads many terminals, with one call for each terminal program. Without
// history, it uses the screens that came with a listing.
func Snapshots(ctx context.Context, history int, terminals ...Terminal) ([]Snapshot, error) {
	asked, found := time.Now(), map[string]Snapshot{}
	batches := map[adapter][]Terminal{}
	for _, t := range terminals {
		if t.listed != nil && history == 0 {
			found[t.Target] = *t.listed
		} else {
			batches[t.adapter()] = append(batches[t.adapter()], t)
		}
	}
	for through, batch := range batches {
		read, err := through.snapshots(ctx, history, batch)
		if err != nil {
			return nil, err
		}
		maps.Copy(found, read)
	}
	table := newProcessTable(len(terminals))
	snapshots := make([]Snapshot, len(terminals))
	for i, t := range terminals {
		snapshot, open := found[t.Target]
		if !open {
			snapshot = Snapshot{Ended: true, Closed: true}
		}
		snapshot.Taken = asked
		snapshots[i] = snapshot.of(t, table)
	}
	return snapshots, nil
}

// ScreenOf finds the cursor in a cleaner's text, and keeps so many lines above it.
func ScreenOf(text string, display prompts.Display, history int) kinds.Screen {
	screen := kinds.Screen{Line: display.Line, Keypad: display.AppCursor}
	start := strings.LastIndexByte(text, '\n') + 1
	if shown := strings.TrimRight(display.Line, " "); shown != "" {
		if at := strings.LastIndex("\n"+text, "\n"+shown); at >= 0 && len(text)-at < prompts.Reach {
			line, below, _ := strings.Cut(text[at:], "\n")
			start, screen.Rest, screen.Below = at, line[min(len(line), len(display.Line)):], below
		}
	}
	from := start
	for lines := 0; from > 0 && lines != history; lines++ {
		from = strings.LastIndexByte(text[:from-1], '\n') + 1
	}
	if from < start {
		screen.Above = strings.Split(text[from:start-1], "\n")
	}
	return screen
}

// Folder returns the folder that the program in the foreground is in now, after
// any cd, or "" if that is not known.
func (s Snapshot) Folder() string {
	for _, p := range slices.Backward(s.Foreground()) {
		if folder, err := filepath.EvalSymlinks(proc.Folder(p.PID)); err == nil && filepath.IsAbs(folder) {
			return folder
		}
	}
	return ""
}
