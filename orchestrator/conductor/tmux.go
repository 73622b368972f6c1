package conductor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuemux/orchestrator"
	"cuemux/panes/shell"
	"cuemux/panes/tmux"
)

// tmuxBackend shows each session as a window and each of its panes as a tab.
type tmuxBackend struct{ config orchestrator.Config }

func (tmuxBackend) name() Backend { return Tmux }

func (b tmuxBackend) list(ctx context.Context) ([]tab, error) {
	panes, err := b.config.Tmux.Panes(ctx)
	if errors.Is(err, tmux.ErrNotInstalled) || tmux.IsGone(err) {
		return nil, fmt.Errorf("tmux is %w: %w", errAbsent, err)
	}
	// Our own sessions come last, so that they never renumber the person's. Ids rise with age.
	age := func(p tmux.Pane) int {
		id, _ := strconv.Atoi(strings.TrimPrefix(p.SessionID, "$"))
		return id
	}
	slices.SortStableFunc(panes, func(x, y tmux.Pane) int {
		return cmp.Or(cmp.Compare(min(len(x.Project), 1), min(len(y.Project), 1)), cmp.Compare(age(x), age(y)))
	})
	var tabs []tab
	var session string
	window, position := 0, 0
	listed := map[string]bool{} // a window may be linked into several sessions
	for _, p := range panes {
		if listed[p.ID] {
			continue
		}
		listed[p.ID] = true
		task, ended := p.Task()
		t := tab{target: p.ID, label: p.WindowName, tty: p.TTY, cwd: p.Path, pid: p.PID, task: task}
		if t.hidden = p.Role == tmux.Dashboard || p.Role == tmux.Runner && (task == "" || ended); !t.hidden {
			if p.SessionID != session {
				session, window, position = p.SessionID, window+1, 0
			}
			position++
			t.window, t.position = window, position
		} else if task == "" {
			t.untouchable = p.ID + " is one of cuemux's own panes; choose a tab from tabs_list"
		}
		tabs = append(tabs, t)
	}
	return tabs, err
}

func (b tmuxBackend) read(ctx context.Context, history int, targets ...string) (map[string]screen, error) {
	found, err := b.config.Tmux.Screens(ctx, history, targets...)
	screens := make(map[string]screen, len(found))
	for target, s := range found {
		screens[target] = screen{text: s.Text, rows: s.Rows, title: s.Title, cursor: &cursor{s.CursorX, s.CursorY}, dead: s.Dead}
	}
	return screens, err
}

func (b tmuxBackend) write(ctx context.Context, target, text string, how pasting) error {
	return explain(target, b.config.Tmux.Write(ctx, tmux.WriteRequest{Pane: target, Text: text, Paste: how != typed}))
}

// press writes the key's bytes: send-keys is caught by copy mode, and reaches
// the siblings of a synchronized pane.
func (b tmuxBackend) press(ctx context.Context, target string, k key) error {
	if k.appBytes != "" {
		mode, err := b.config.Tmux.Run(ctx, tmux.Command{"display-message", "-p", "-t", target, "#{keypad_cursor_flag}"})
		if err == nil && strings.TrimSpace(mode) == "1" {
			k.bytes = k.appBytes
		}
	}
	return b.write(ctx, target, k.bytes, typed)
}

func (b tmuxBackend) strikeReturn(ctx context.Context, target string, _ func() error) error {
	return b.write(ctx, target, "\r", typed)
}

func (b tmuxBackend) focus(ctx context.Context, target string) (note string, err error) {
	server := b.config.Tmux
	seen, err := server.View(ctx, target, 0)
	if err != nil {
		return "", explain(target, err)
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
	return note, explain(target, err)
}

func (b tmuxBackend) open(ctx context.Context, label string, argv []string) (string, error) {
	pane, err := b.config.Tmux.OpenWorker(ctx, tmux.WorkerRequest{Project: b.config.Project, Session: b.config.Session, Label: label, Program: argv})
	if errors.Is(err, tmux.ErrNotInstalled) {
		err = fmt.Errorf("%w; install it to spawn tabs", err)
	}
	return pane, err
}

func (b tmuxBackend) close(ctx context.Context, target string) error {
	_, err := b.config.Tmux.Run(ctx, tmux.Command{"kill-pane", "-t", target})
	return explain(target, err)
}

func explain(target string, err error) error {
	if tmux.IsGone(err) {
		return fmt.Errorf("%s: %w", target, errGone)
	}
	return err
}
