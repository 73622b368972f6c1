package conductor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"cuemux/iterm"
	"cuemux/orchestrator"
	"cuemux/panes/tmux"
)

const (
	itermPrefix = "iterm:"
	// For silenceMemory after iTerm2 has failed to answer, a listing waits only
	// shortWait: calls about tmux's panes list iTerm2's too.
	silenceMemory = time.Minute
	shortWait     = 2 * time.Second
)

// itermBackend shows each iTerm2 session as a tab.
type itermBackend struct {
	config orchestrator.Config
	bridge iterm.Bridge
	// silentAt is when a listing last ran out of time, or nil after an answer.
	silentAt atomic.Pointer[time.Time]
}

func (*itermBackend) name() Backend { return ITerm }

func (b *itermBackend) list(ctx context.Context) ([]tab, error) {
	sessions, err := b.sessions(ctx)
	var tabs []tab
	for _, s := range sessions {
		shown := screenOf(s)
		t := tab{
			target: itermPrefix + s.ID, window: s.Window, position: s.Tab, sidePane: !s.Current,
			label: cmp.Or(s.Label, s.Name), tty: s.TTY, cwd: s.Path, pid: s.TmuxPID, screen: &shown,
		}
		if s.TmuxRole == iterm.Gateway {
			t.untouchable = iterm.ErrGateway.Error()
		}
		tabs = append(tabs, t)
	}
	if slices.ContainsFunc(sessions, func(s iterm.Session) bool { return s.TmuxRole == iterm.Client }) {
		b.findMirrors(ctx, sessions, tabs)
	}
	return tabs, translate(err)
}

func (b *itermBackend) sessions(ctx context.Context) ([]iterm.Session, error) {
	limited := ctx
	if at := b.silentAt.Load(); at != nil && time.Since(*at) < silenceMemory {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, shortWait)
		defer cancel()
	}
	sessions, err := b.bridge.List(limited, 0)
	switch {
	case err == nil:
		b.silentAt.Store(nil)
	case errors.Is(err, iterm.ErrNoAnswer):
		b.silentAt.Store(new(time.Now()))
	case limited.Err() != nil && ctx.Err() == nil:
		err = iterm.ErrNoAnswer
	}
	return sessions, err
}

// findMirrors marks the tabs that show a pane of our tmux server. Every server
// has a %1, so the pane's process decides. Until iTerm2 has learnt that, a
// control client on our server does: to be driven unseen through iTerm2, the
// caller's own pane would escape refuse-self.
func (b *itermBackend) findMirrors(ctx context.Context, sessions []iterm.Session, tabs []tab) {
	panes, _ := b.config.Tmux.Panes(ctx)
	modes, _ := b.config.Tmux.Run(ctx, tmux.Command{"list-clients", "-F", "#{client_control_mode}"})
	for i, s := range sessions {
		if slices.ContainsFunc(panes, func(p tmux.Pane) bool {
			return p.ID == s.TmuxPane && (p.PID == s.TmuxPID || s.TmuxPID == 0 && strings.Contains(modes, "1"))
		}) {
			tabs[i].mirrors = s.TmuxPane
		}
	}
}

func (b *itermBackend) read(ctx context.Context, history int, targets ...string) (map[string]screen, error) {
	ids := make([]string, len(targets))
	for i, target := range targets {
		ids[i] = sessionID(target)
	}
	sessions, err := b.bridge.List(ctx, history, ids...)
	if errors.Is(err, iterm.ErrNotRunning) { // its tabs went with it
		err = nil
	}
	screens := make(map[string]screen, len(sessions))
	for _, s := range sessions {
		screens[itermPrefix+s.ID] = screenOf(s)
	}
	return screens, err
}

func screenOf(s iterm.Session) screen {
	return screen{text: strings.Join(s.Lines, "\n"), rows: strings.Join(s.Screen(), "\n"), title: s.Title, dead: hasEnded(s)}
}

func (b *itermBackend) write(ctx context.Context, target, text string, how pasting) error {
	if how == pasted {
		text = "\x1b[200~" + text + "\x1b[201~"
	}
	return translate(b.bridge.Write(ctx, sessionID(target), text))
}

// press writes the key's bytes, which needs neither the focus nor Accessibility.
func (b *itermBackend) press(ctx context.Context, target string, k key) error {
	if k.appBytes != "" {
		if on, _ := b.bridge.ApplicationKeys(ctx, sessionID(target)); on {
			k.bytes = k.appBytes
		}
	}
	return b.write(ctx, target, k.bytes, typed)
}

func (b *itermBackend) strikeReturn(ctx context.Context, target string, stillSafe func() error) error {
	return b.movingFocus(ctx, func() error { return b.bridge.PressReturn(ctx, sessionID(target), stillSafe) })
}

func (b *itermBackend) focus(ctx context.Context, target string) (note string, err error) {
	return "", b.movingFocus(ctx, func() error { return b.bridge.Focus(ctx, sessionID(target)) })
}

// movingFocus keeps every other server from moving the focus meanwhile, which
// would send a key to its tab.
func (b *itermBackend) movingFocus(ctx context.Context, move func() error) error {
	unlock, err := b.config.Home.Lock(ctx, "iterm focus")
	if err != nil {
		return err
	}
	defer unlock()
	return translate(move())
}

func sessionID(target string) string { return strings.TrimPrefix(target, itermPrefix) }

// meaning is a bridge's error that keeps its own words, and is also one of ours.
type meaning struct{ said, is error }

func (m meaning) Error() string   { return m.said.Error() }
func (m meaning) Unwrap() []error { return []error{m.said, m.is} }

func translate(err error) error {
	switch {
	case errors.Is(err, iterm.ErrNoOsascript), errors.Is(err, iterm.ErrNotRunning):
		return meaning{err, errAbsent}
	case errors.Is(err, iterm.ErrClosed):
		return meaning{err, errGone}
	}
	return err
}
