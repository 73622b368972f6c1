package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/panes/shell"
	"cuemux/panes/tmux"
	"cuemux/prompts/kinds"
)

// tmuxProgram lists each session as a window, and each of its panes as a tab.
type tmuxProgram struct {
	config  Config
	sampler sampler
	// screens holds the last screen of each pane that was read with others.
	screens *lru.Cache[string, knownScreen]
}

type knownScreen struct {
	pane     tmux.Pane
	snapshot Snapshot
	asked    time.Time
}

func newTmuxProgram(config Config) *tmuxProgram {
	const remembered = 256
	screens, _ := lru.New[string, knownScreen](remembered) // fails only for a size below 1
	return &tmuxProgram{config: config, screens: screens}
}

func (*tmuxProgram) name() api.Backend { return api.Tmux }

func (p *tmuxProgram) list(ctx context.Context) ([]Terminal, error) {
	panes, err := p.config.Tmux.Panes(ctx)
	if errors.Is(err, tmux.ErrNotInstalled) || tmux.IsGone(err) {
		return nil, fmt.Errorf("tmux is %w: %w", ErrAbsent, err)
	}
	// Our own sessions come last, so that they never renumber the person's. Ids rise with age.
	age := func(pane tmux.Pane) int {
		id, _ := strconv.Atoi(strings.TrimPrefix(pane.SessionID, "$"))
		return id
	}
	slices.SortStableFunc(panes, func(x, y tmux.Pane) int {
		return cmp.Or(cmp.Compare(min(len(x.Project), 1), min(len(y.Project), 1)), cmp.Compare(age(x), age(y)))
	})
	var terminals []Terminal
	var session string
	window, tab := 0, 0
	listed := map[string]bool{} // a window may be linked into several sessions
	for _, pane := range panes {
		if listed[pane.ID] {
			continue
		}
		listed[pane.ID] = true
		t := terminalOf(pane)
		if known, _ := p.screens.Get(pane.ID); known.pane == pane && !pane.StirredSince(known.asked) && t.TaskID == "" {
			t.listed = &known.snapshot
		}
		if !t.Hidden {
			if pane.SessionID != session {
				session, window, tab = pane.SessionID, window+1, 0
			}
			tab++
			t.Window, t.Tab = window, tab
		}
		terminals = append(terminals, t)
	}
	return terminals, err
}

func terminalOf(pane tmux.Pane) Terminal {
	task, ended := pane.Task()
	t := Terminal{Target: pane.ID, Label: pane.WindowName, TTY: pane.TTY, Cwd: pane.Path, TaskID: task, pid: pane.PID, worker: pane.WorkerMarks()}
	if pane.BorrowsWorkersName() {
		t.Label = ""
	}
	t.Hidden = pane.Role == tmux.Dashboard || pane.Role == tmux.Runner && (task == "" || ended)
	if t.Hidden && task == "" {
		t.Untouchable = advice.Errorf("%s is one of cuemux's own panes", pane.ID).Next("choose a tab from %s", advice.ListTabs)
	}
	return t
}

func (p *tmuxProgram) snapshots(ctx context.Context, history int, terminals []Terminal) (map[string]Snapshot, error) {
	targets := make([]string, len(terminals))
	for i, t := range terminals {
		targets[i] = t.Target
	}
	asked := time.Now()
	panes, err := p.config.Tmux.Snapshots(ctx, history, targets...)
	snapshots := make(map[string]Snapshot, len(panes))
	for _, t := range terminals {
		if pane, open := panes[t.Target]; open && err == nil && t.mayBe(pane.Pane.PID) {
			snapshots[t.Target], err = snapshotOf(pane)
			if err == nil && history == 0 && len(terminals) > 1 {
				p.screens.Add(t.Target, knownScreen{pane.Pane, snapshots[t.Target], asked})
			}
		}
	}
	return snapshots, err
}

// mayBe reports whether a pane with this terminal's id and that process is still this terminal.
// With another process, the id is a new tmux server's, or the pane was respawned. A pid of 0 is
// unknown, as a dead pane's may be, and matches any.
func (t Terminal) mayBe(pid int) bool { return t.pid == 0 || pid == 0 || pid == t.pid }

func (p *tmuxProgram) unchanged(_ context.Context, t Terminal, u Update) (time.Time, bool) {
	sample, sampling := p.sampler.latest(p.config.Tmux)
	return sample.Taken, sampling && showsNoChange(sample, t, u.Snapshot)
}

func snapshotOf(pane tmux.Snapshot) (Snapshot, error) {
	view, err := pane.View()
	s := snapshotOfView(view)
	s.Rows, s.Text = pane.Rows, pane.Text
	return s, err
}

func snapshotOfView(view tmux.View) Snapshot {
	p := view.Pane
	return Snapshot{
		Screen: kinds.Screen{Above: view.Above, Line: view.Line, Rest: view.Rest, Keypad: p.Keypad, Columns: p.Width},
		Title:  p.Title, Cursor: &Cursor{p.CursorX, p.CursorY}, Width: p.Width, Height: p.Height, History: p.History,
		// At its limit, tmux drops the oldest tenth of the history.
		Truncated:  p.HistoryLimit > 0 && p.History >= p.HistoryLimit-p.HistoryLimit/10,
		Fullscreen: p.Alternate, Ended: p.Dead, InputOff: p.InputOff, NoTap: p.Piped,
	}
}

func (p *tmuxProgram) write(ctx context.Context, t Terminal, text string, how Pasting) error {
	return closedIfGone(t.Target, p.config.Tmux.Write(ctx, tmux.WriteRequest{Pane: t.Target, Text: text, Paste: how != Typed}))
}

func (p *tmuxProgram) applicationKeys(ctx context.Context, t Terminal) bool {
	mode, err := p.config.Tmux.Run(ctx, tmux.Command{"display-message", "-p", "-t", t.Target, "#{keypad_cursor_flag}"})
	return err == nil && strings.TrimSpace(mode) == "1"
}

func (p *tmuxProgram) strikeReturn(ctx context.Context, t Terminal, _ func() error) error {
	return p.write(ctx, t, "\r", Typed)
}

func (p *tmuxProgram) focus(ctx context.Context, target string) (note string, err error) {
	server := p.config.Tmux
	seen, err := server.View(ctx, target, 0)
	if err != nil {
		return "", closedIfGone(target, err)
	}
	clients, err := server.Clients(ctx)
	if err != nil {
		return "", err
	}
	commands := []tmux.Command{{"select-window", "-t", target}, {"select-pane", "-t", target}}
	switch {
	case len(clients) == 0:
		note = "the pane is selected, but nobody is attached; a person sees it with: " +
			tmux.Session{Server: server, Name: seen.Pane.SessionName}.AttachCommand(shell.Word)
	case seen.Pane.Attached == 0:
		commands = append(commands, tmux.Command{"switch-client", "-c", clients[0].TTY, "-t", target})
	}
	_, err = server.Run(ctx, commands...)
	return note, closedIfGone(target, err)
}

func (p *tmuxProgram) open(ctx context.Context, label string, argv []string) (string, error) {
	pane, err := p.config.Tmux.OpenWorker(ctx, tmux.WorkerRequest{Project: p.config.Workers.Project(), Session: p.config.Session, WorkersStatus: p.config.WorkersStatus, Label: label, Program: argv})
	if errors.Is(err, tmux.ErrNotInstalled) {
		err = fmt.Errorf("%w; install it to spawn tabs", err)
	}
	return pane, err
}

func (p *tmuxProgram) close(ctx context.Context, target string) error {
	_, err := p.config.Tmux.Run(ctx, tmux.Command{"kill-pane", "-t", target})
	return closedIfGone(target, err)
}

func closedIfGone(target string, err error) error {
	if tmux.IsGone(err) {
		return fmt.Errorf("%s: %w", target, ErrClosed)
	}
	return err
}
