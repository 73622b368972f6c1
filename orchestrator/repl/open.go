package repl

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cuemux/orchestrator"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/follow"
	"cuemux/orchestrator/internal/terminal"
)

// observe opens a session that types nothing, and waits for a prompt as long as asked.
func (d *Driver) observe(ctx context.Context, request Request) (*session, error) {
	s, err := d.open(ctx, request)
	if err != nil {
		return nil, err
	}
	if err := s.awaitPrompt(ctx, d.config.LimitWait(request.Wait)); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// claim opens a session that may type text. The rules are checked before the locks
// are taken, and the snapshot is taken after. Learning which terminal to lock costs
// one more call to tmux, unless the target still means what it meant last time.
func (d *Driver) claim(ctx context.Context, request Request, text string) (*session, error) {
	t, known := d.panes.Get(request.Pane)
	for known = known && !d.tasks.Guards(ctx); ; known = false {
		var err error
		if !known {
			if t, _, err = d.find(ctx, request.Pane, 0); err != nil {
				return nil, err
			}
		}
		if err := d.tasks.GuardTyping(ctx, t, orchestrator.Typing{Text: text, Enter: true}); err != nil {
			return nil, err
		}
		started := time.Now()
		release, err := t.Reserve(ctx, d.config.LimitWait(max(request.Wait, time.Second)))
		if err != nil {
			return nil, fmt.Errorf("nothing was typed: %w; try again, or raise timeout", err)
		}
		unlock, err := t.Lock(ctx)
		if err != nil {
			release()
			return nil, fmt.Errorf("nothing was typed: %w", err)
		}
		s, err := d.open(ctx, request)
		if err == nil && s.key == t.Key() {
			s.started, s.release, s.unlock = started, release, unlock
			return s, nil
		}
		unlock()
		release()
		if err != nil {
			return nil, err
		}
		s.close()
	}
}

func (d *Driver) open(ctx context.Context, request Request) (*session, error) {
	asked, err := d.kinds().Named(request.Kind)
	if err != nil {
		return nil, err
	}
	self := make(chan terminal.Self, 1)
	go func() { self <- d.tasks.Terminals().Self(ctx) }() // It reads /proc while tmux answers.
	t, snapshot, err := d.find(ctx, request.Pane, follow.Context)
	if err != nil {
		return nil, err
	}
	s := &session{kinds: d.kinds(), asked: asked, terminal: t, key: t.Key(), dir: t.Cwd, kernel: snapshot.Probe(), snapshot: snapshot}
	if why := (<-self).Owns(snapshot); why != "" {
		t.Untouchable = advice.Errorf("%s is the one that this agent runs in (%s)", t.Name(), why).Next("give the REPL's pane, from %s", advice.ListTabs)
	}
	s.forbidden, s.target, s.task = t.Untouchable, t.Target, t.Task()
	s.last, _ = d.turns.Get(s.key)
	s.recognise()
	return s, nil
}

func (d *Driver) find(ctx context.Context, target string, history int) (terminal.Terminal, terminal.Snapshot, error) {
	t, snapshot, err := d.tasks.Terminals().Open(ctx, target, history)
	if errors.Is(err, terminal.ErrNotFound) {
		err = advice.Errorf("%w", err).Next("or start a REPL with %s (pty=true, background=true) and pass its task id", advice.Run)
	} else if err == nil && (t.Task() == nil || t.TaskID == target) {
		d.panes.Add(target, t)
	}
	return t, snapshot, err
}
