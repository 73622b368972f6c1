package repl

import (
	"cmp"
	"context"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/clock"
	"cuemux/orchestrator/internal/editor"
	"cuemux/orchestrator/internal/follow"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/panes/probe"
	"cuemux/prompts"
	"cuemux/prompts/kinds"
)

// device is what a session needs of a [terminal.Terminal].
type device interface {
	Name() string
	follow.Terminal
	TrackRawLines()
	LastRawLine() time.Time
}

// kernel is what it needs of a [terminal.Probe].
type kernel interface {
	Sight(screen kinds.Screen, display prompts.Display, quiet time.Duration) (kinds.Sight, probe.Finding)
	Exited() bool
	Close()
}

// lastTurn is how a turn left its terminal.
type lastTurn struct {
	result Result
	// prompt is the last first-level prompt, and before the text above it.
	prompt kinds.Prompt
	before string
	// typedAt is the prompt at which the turn began: a line known to hold no draft.
	typedAt     string
	fingerprint string
	// unfinished is the text of a block that the REPL wants the rest of.
	unfinished string
	// oneLinePrompt is the text of a shell's prompt that is known to have no upper lines.
	oneLinePrompt string
	// noStatusPID is a shell that did not tell an exit status when asked.
	noStatusPID int
}

// session is one call's dealings with one terminal.
type session struct {
	kinds    *kinds.Set
	asked    *kinds.Kind
	terminal device
	kernel   kernel
	// task is nil for a person's terminal.
	task             terminal.Task
	key, target, dir string
	// forbidden says why nothing may ever be typed here.
	forbidden error
	last      lastTurn
	started   time.Time
	// keys types, and release ends the hold on the terminal. Both are nil in a session that only reads.
	keys    *terminal.Keyboard
	release func()

	// The latest snapshot, and what it showed.
	snapshot terminal.Snapshot
	sight    kinds.Sight
	finding  probe.Finding
	prompt   kinds.Prompt
}

func (s *session) close() {
	s.kernel.Close()
	if s.keys != nil {
		s.keys.Unlock()
		s.release()
	}
}

// unchanged reports whether the terminal is as the last turn left it.
func (s *session) unchanged() bool {
	return s.last.fingerprint == follow.Fingerprint(s.snapshot.Screen)
}

// nothingEntered is like unchanged, but allows a half-typed line.
func (s *session) nothingEntered() bool {
	return strings.HasPrefix(follow.Fingerprint(s.snapshot.Screen), strings.TrimSuffix(s.last.fingerprint, "\n"))
}

// continuesOurs reports whether the REPL waits for the rest of the last turn's text.
func (s *session) continuesOurs() bool {
	return s.last.unfinished != "" && s.unchanged() && s.sight.Activity != prompts.Busy
}

// recognise finds the prompt in the snapshot, helped by what the last turn learnt.
func (s *session) recognise() {
	now, last := s.snapshot, s.last.prompt
	if now.Ended {
		s.prompt = kinds.Prompt{}
		return
	}
	s.sight, s.finding = s.kernel.Sight(now.Screen, follow.DisplayOf(now), time.Minute)
	s.prompt = s.kinds.Recognise(s.sight, s.asked)
	lastEndedAtPrompt := s.last.result.Status == api.OK && last.Kind != nil
	if lastEndedAtPrompt && last.Kind.Generic() && s.unchanged() {
		s.prompt = s.kinds.Next(s.sight, last)
	}
	looksTyped := s.prompt.State == kinds.Draft || s.prompt.State == kinds.Doubtful
	switch {
	case isHidden(s.prompt, now):
		s.prompt = kinds.Prompt{}
	case s.continuesOurs() && s.prompt.State != kinds.Continues:
		s.prompt = kinds.Prompt{Kind: last.Kind, State: kinds.Continues, Text: now.Line, Relayed: last.Relayed}
	case !lastEndedAtPrompt:
	case s.prompt.State == kinds.Absent:
		if before, _, found := last.Displaced(s.sight); found && before == s.last.before {
			s.prompt, s.prompt.Text = last, ""
		}
	case s.prompt.Kind != last.Kind:
	case s.prompt.State == kinds.Doubtful && now.Line == s.last.typedAt:
		s.prompt.State = kinds.Ready
	case s.unchanged() && looksTyped && s.sight.Raw && now.Line != s.last.typedAt:
		s.prompt.State = kinds.Doubtful // It is part of the prompt, or was typed ahead of it.
	case s.unchanged():
		s.prompt.State = kinds.Ready
	}
}

// awaitPrompt polls until a prompt shows, for at most wait. Even without a wait
// it allows for a REPL that is still drawing its prompt.
func (s *session) awaitPrompt(ctx context.Context, wait time.Duration) (err error) {
	const longestPause = 100 * time.Millisecond
	start := time.Now()
	for pause := time.Millisecond; s.prompt.State == kinds.Absent && !s.snapshot.Ended; pause = min(2*pause, longestPause) {
		if time.Since(start) >= max(wait, s.redrawTime()) {
			break
		}
		if err = clock.Sleep(ctx, pause); err == nil {
			s.snapshot, err = s.terminal.Snapshot(ctx, follow.Context)
		}
		if err != nil {
			return err
		}
		s.recognise()
	}
	return nil
}

// longestRedraw is how long a REPL may be busy drawing its prompt.
const longestRedraw = 1500 * time.Millisecond

// redrawTime is how long a REPL that shows no prompt may be only redrawing it.
func (s *session) redrawTime() time.Duration {
	switch busy := s.sight.Activity == prompts.Busy; {
	case busy && (s.sight.Editing || s.unchanged() && s.last.result.Status == api.OK):
		return longestRedraw
	case busy && s.snapshot.Line != "", s.sight.Raw && s.finding.Waiting == prompts.Working:
		return 300 * time.Millisecond
	}
	return 0
}

// editor returns the REPL's line editor.
func (s *session) editor() editor.Terminal {
	height := s.snapshot.Height
	if s.task != nil { // A task's snapshot is not as tall as its terminal.
		height = 24
	}
	return editor.Terminal{
		Write: func(ctx context.Context, keys string) error { return s.keys.Write(ctx, keys, terminal.Typed) },
		Read: func(ctx context.Context) (kinds.Screen, error) {
			now, err := s.terminal.Snapshot(ctx, follow.Context)
			return now.Screen, err
		},
		Busy: func() bool {
			sight, _ := s.kernel.Sight(kinds.Screen{}, prompts.Display{}, 0)
			return sight.Activity == prompts.Busy
		},
		Width: s.snapshot.Width, Height: height, Relayed: s.prompt.Relayed || !s.finding.Certain,
	}
}

// shellFolder returns the folder that a shell's prompt may name now, after any cd.
func (s *session) shellFolder() string {
	if s.prompt.Kind == nil || !s.prompt.Kind.Shell() {
		return ""
	}
	return cmp.Or(s.snapshot.Folder(), s.dir)
}
