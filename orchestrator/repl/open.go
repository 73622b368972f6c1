package repl

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/guard"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/follow"
	"cuemux/orchestrator/internal/roster"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts/kinds"
)

// observe opens a session that types nothing, and waits for a prompt as long as asked.
func (d *Driver) observe(ctx context.Context, call api.Call, request api.REPL) (*session, error) {
	s, err := d.open(ctx, call, request)
	if err != nil {
		return nil, err
	}
	if err := s.awaitPrompt(ctx, d.config.LimitWait(request.Wait)); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// claim opens a session that may type. Its snapshot is taken under the locks.
// Learning which terminal to lock costs one more call to tmux, which is saved while
// the target means what it meant last time.
func (d *Driver) claim(ctx context.Context, call api.Call, request api.REPL, typing guard.Typing) (*session, error) {
	// Rules must not be applied to a terminal that the target no longer means.
	if t, known := d.panes.Get(request.Pane); known && call.Policy.IsEmpty() {
		if s, err := d.claimTerminal(ctx, call, t, request, typing); !errors.Is(err, errOtherTerminal) {
			return s, err
		}
	}
	for {
		t, _, err := d.find(ctx, request.Pane, 0)
		if err != nil {
			return nil, err
		}
		if s, err := d.claimTerminal(ctx, call, t, request, typing); !errors.Is(err, errOtherTerminal) {
			return s, err
		}
	}
}

var errOtherTerminal = errors.New("the target has come to mean another terminal")

func (d *Driver) claimTerminal(ctx context.Context, call api.Call, t terminal.Terminal, request api.REPL, typing guard.Typing) (*session, error) {
	started := time.Now()
	release, err := t.Reserve(ctx, d.config.LimitWait(max(request.Wait, time.Second)))
	if err != nil {
		return nil, fmt.Errorf("nothing was typed: %w; try again, or raise timeout", err)
	}
	keys, err := d.guard.Open(ctx, call, t, typing)
	if err != nil {
		release()
		if errors.Is(err, terminal.ErrNoLock) {
			err = fmt.Errorf("nothing was typed: %w", err)
		}
		return nil, err
	}
	s, err := d.open(ctx, call, request)
	if err == nil && s.key != t.Key() {
		s.close()
		err = errOtherTerminal
	}
	if err != nil {
		keys.Unlock()
		release()
		return nil, err
	}
	t.NoteREPLCommand()
	s.started, s.release, s.keys = started, release, keys
	return s, nil
}

func (d *Driver) open(ctx context.Context, call api.Call, request api.REPL) (*session, error) {
	asked, err := d.kinds().Named(request.Kind)
	if err != nil {
		return nil, err
	}
	self := make(chan terminal.Self, 1)
	go func() { self <- d.terminals.Self(ctx, call.Caller) }() // It reads /proc while tmux answers.
	t, snapshot, err := d.find(ctx, request.Pane, follow.Context)
	if err != nil {
		return nil, err
	}
	if why := (<-self).Owns(snapshot); why != "" {
		t.Untouchable = advice.Errorf("%s is the one that this agent runs in (%s)", t.Name(), why).Next("give the REPL's pane, from %s", advice.ListTabs)
	}
	return d.newSession(t, snapshot, asked), nil
}

func (d *Driver) newSession(t terminal.Terminal, snapshot terminal.Snapshot, asked *kinds.Kind) *session {
	s := &session{kinds: d.kinds(), asked: asked, terminal: t, key: t.Key(), dir: t.Cwd, kernel: snapshot.Probe(), snapshot: snapshot}
	s.forbidden, s.target, s.task = t.Untouchable, string(t.Ref()), t.Task()
	s.last, _ = d.turns.Get(s.key)
	s.recognise()
	return s
}

func (d *Driver) find(ctx context.Context, target string, history int) (terminal.Terminal, terminal.Snapshot, error) {
	t, snapshot, err := d.terminals.Open(ctx, target, history)
	if _, isLost := errors.AsType[*roster.LostError](err); !isLost && errors.Is(err, terminal.ErrNotFound) {
		err = advice.Errorf("%w", err).Next("or start a REPL with %s (pty=true, background=true) and pass its task id", advice.Run)
	} else if err == nil && (t.Task() == nil || t.TaskID == target) {
		d.panes.Add(target, t)
	}
	return t, snapshot, err
}
