package terminal

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"cuemux/iterm"
	"cuemux/orchestrator/api"
	"cuemux/panes/tmux"
	"cuemux/prompts"
)

const (
	itermPrefix = "iterm:"
	// For silenceMemory after iTerm2 has failed to answer, a listing waits only
	// shortWait: calls about tmux's panes list iTerm2's too.
	silenceMemory = time.Minute
	shortWait     = 2 * time.Second
)

// itermProgram reaches the sessions of iTerm2.
type itermProgram struct {
	config Config
	bridge iterm.Bridge
	// silentAt is when a listing last ran out of time, or nil after an answer.
	silentAt atomic.Pointer[time.Time]
}

func (*itermProgram) name() api.Backend { return api.ITerm }

func (p *itermProgram) list(ctx context.Context) ([]Terminal, error) { return p.listSome(ctx) }

// listSome lists the sessions with these ids, or without any, all.
func (p *itermProgram) listSome(ctx context.Context, ids ...string) ([]Terminal, error) {
	sessions, err := p.sessions(ctx, ids)
	var terminals []Terminal
	for _, s := range sessions {
		t := Terminal{
			Target: itermPrefix + s.ID, Window: s.Window, Tab: s.Tab, Label: cmp.Or(s.Label, s.Name), TTY: s.TTY, Cwd: s.Path,
			sidePane: !s.Current, pid: s.TmuxPID, listed: new(snapshotOfSession(s)),
		}
		if s.TmuxRole == iterm.Gateway {
			t.Untouchable = iterm.ErrGateway
		}
		terminals = append(terminals, t)
	}
	if slices.ContainsFunc(sessions, func(s iterm.Session) bool { return s.TmuxRole == iterm.Client }) {
		p.findMirrors(ctx, sessions, terminals)
	}
	return terminals, translate(err)
}

func (p *itermProgram) sessions(ctx context.Context, ids []string) ([]iterm.Session, error) {
	limited := ctx
	if at := p.silentAt.Load(); at != nil && time.Since(*at) < silenceMemory {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, shortWait)
		defer cancel()
	}
	sessions, err := p.bridge.List(limited, 0, ids...)
	switch {
	case err == nil:
		p.silentAt.Store(nil)
	case errors.Is(err, iterm.ErrNoAnswer):
		p.silentAt.Store(new(time.Now()))
	case limited.Err() != nil && ctx.Err() == nil:
		err = iterm.ErrNoAnswer
	}
	return sessions, err
}

// findMirrors marks the tabs that show a pane of our tmux server. Every server has a %1, so the
// pane's process decides. Until iTerm2 knows that process, a control client on our server is taken
// as proof. A mirror that was missed would let the caller type into its own pane through iTerm2.
func (p *itermProgram) findMirrors(ctx context.Context, sessions []iterm.Session, terminals []Terminal) {
	panes, _ := p.config.Tmux.Panes(ctx)
	modes, _ := p.config.Tmux.Run(ctx, tmux.Command{"list-clients", "-F", "#{client_control_mode}"})
	for i, s := range sessions {
		if slices.ContainsFunc(panes, func(pane tmux.Pane) bool {
			return pane.ID == s.TmuxPane && (pane.PID == s.TmuxPID || s.TmuxPID == 0 && strings.Contains(modes, "1"))
		}) {
			terminals[i].Mirrors = s.TmuxPane
		}
	}
}

func (p *itermProgram) snapshots(ctx context.Context, history int, terminals []Terminal) (map[string]Snapshot, error) {
	ids := make([]string, len(terminals))
	for i, t := range terminals {
		ids[i] = sessionID(t.Target)
	}
	sessions, err := p.bridge.Read(ctx, history, ids...)
	if errors.Is(err, iterm.ErrNotRunning) { // its sessions went with it
		err = nil
	}
	snapshots := make(map[string]Snapshot, len(sessions))
	for _, s := range sessions {
		snapshots[itermPrefix+s.ID] = snapshotOfSession(s)
	}
	return snapshots, err
}

func (*itermProgram) unchanged(context.Context, Terminal, Update) (time.Time, bool) {
	return time.Time{}, false
}

// snapshotOfSession takes the last line with text for the cursor's, which iTerm2
// does not tell. It may also drop the space after a prompt.
func snapshotOfSession(s iterm.Session) Snapshot {
	snapshot := Snapshot{
		Text: strings.Join(s.Lines, "\n"), Rows: strings.Join(s.Screen(), "\n"), Title: s.Title,
		Width: s.Columns, Height: s.Rows, Ended: hasEnded(s), NoTap: true,
	}
	snapshot.Columns = s.Columns
	for i, line := range slices.Backward(s.Lines) {
		if strings.TrimSpace(line) != "" {
			snapshot.Above, snapshot.Line = s.Lines[:i], line
			break
		}
	}
	if line := snapshot.Line; prompts.EndsInPromptSign(line) && !strings.HasSuffix(line, " ") {
		snapshot.Line += " "
	}
	return snapshot
}

func (p *itermProgram) write(ctx context.Context, t Terminal, text string, how Pasting) error {
	if how == Pasted {
		text = bracketed(text)
	}
	return translate(p.bridge.Write(ctx, sessionID(t.Target), text))
}

func (p *itermProgram) applicationKeys(ctx context.Context, t Terminal) bool {
	on, _ := p.bridge.ApplicationKeys(ctx, sessionID(t.Target))
	return on
}

func (p *itermProgram) strikeReturn(ctx context.Context, t Terminal, stillSafe func() error) error {
	return p.movingFocus(ctx, func() error { return p.bridge.PressReturn(ctx, sessionID(t.Target), stillSafe) })
}

func (*itermProgram) tap(context.Context, Terminal, string, *PreparedTap) (Tap, error) {
	return nil, ErrNoTap
}

func (p *itermProgram) focus(ctx context.Context, target string) (note string, err error) {
	return "", p.movingFocus(ctx, func() error { return p.bridge.Focus(ctx, sessionID(target)) })
}

// movingFocus keeps every other server from moving the focus meanwhile, which
// would send a key to its tab.
func (p *itermProgram) movingFocus(ctx context.Context, move func() error) error {
	unlock, err := p.config.Home.Lock(ctx, "iterm focus")
	if err != nil {
		return err
	}
	defer unlock()
	return translate(move())
}

func sessionID(target string) string { return strings.TrimPrefix(target, itermPrefix) }

func translate(err error) error {
	switch {
	case errors.Is(err, iterm.ErrNoOsascript), errors.Is(err, iterm.ErrNotRunning):
		return marked{err, ErrAbsent}
	case errors.Is(err, iterm.ErrClosed):
		return marked{err, ErrClosed}
	}
	return err
}
