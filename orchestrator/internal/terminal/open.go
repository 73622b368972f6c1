package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/panes/tmux"
)

// Open finds a terminal and takes its snapshot, for a pane in one tmux call. It takes every target
// of an [Address], and also the short forms that a person would give to tmux: a pane's index in the
// current window ("" is 0), and a session's name. A name is first given to tmux and then tried as a
// label, except that a worker's label always wins.
func (s *Set) Open(ctx context.Context, target string, history int) (Terminal, Snapshot, error) {
	target = cmp.Or(strings.TrimSpace(target), "0")
	if len(target) == taskIDLength {
		if t, found, err := s.findTask(target); found || err != nil {
			return withSnapshot(ctx, history, t, err)
		}
	}
	var cause error
	// tmux would take a worker's label for any window's name, in any project.
	isWorker := !isPaneID(target) && s.config.Workers.HasLabel(target)
	if !strings.HasPrefix(target, itermPrefix) && !isWorker {
		var pane tmux.Snapshot
		if pane, cause = s.tmux.read(ctx, target, history); cause == nil {
			t := s.adopt(terminalOf(pane.Pane), s.tmux).withTask()
			if isPaneID(target) {
				if err := s.vet(t); err != nil {
					return Terminal{}, Snapshot{}, err
				}
			} else if t.Label == target && s.config.Workers.IsForeign(t) {
				t, err := s.Listing().Find(ctx, api.Address{Target: target})
				return withSnapshot(ctx, history, t, err)
			}
			if t.task != nil {
				return withSnapshot(ctx, history, t, nil)
			}
			snapshot, err := snapshotOf(pane)
			return t, snapshot.of(t, newProcessTable(1)), err
		}
		if t, found, err := s.findTask(target); found || err != nil {
			return withSnapshot(ctx, history, t, err)
		}
		if ctx.Err() != nil || errors.Is(cause, tmux.ErrNoAnswer) {
			return Terminal{}, Snapshot{}, cause
		}
	}
	t, err := s.Listing().Find(ctx, api.Address{Target: target})
	if cause != nil && errors.Is(err, ErrNotFound) {
		err = fmt.Errorf("pane %w (%w)", err, cause)
	}
	return withSnapshot(ctx, history, t, err)
}

func withSnapshot(ctx context.Context, history int, t Terminal, err error) (Terminal, Snapshot, error) {
	if err != nil {
		return Terminal{}, Snapshot{}, err
	}
	snapshot, err := t.Snapshot(ctx, history)
	return t, snapshot, err
}

// read takes a snapshot of the pane that a tmux target or a pane's index means.
func (p *tmuxProgram) read(ctx context.Context, target string, history int) (tmux.Snapshot, error) {
	if index, err := strconv.ParseUint(target, 10, 16); err == nil {
		if target, err = p.paneAt(ctx, int(index)); err != nil {
			return tmux.Snapshot{}, err
		}
	}
	snapshot, err := p.config.Tmux.Snapshot(ctx, target, history)
	if err == nil && !namesExactly(target, snapshot.Pane) {
		err = errors.New("no session or window has exactly that name")
	}
	return snapshot, err
}

// paneNamed returns the pane that a target in tmux's own syntax means, or "". A
// bare word does not count: it may be the label of a tab that has closed.
func (p *tmuxProgram) paneNamed(ctx context.Context, target string) string {
	if strings.HasPrefix(target, itermPrefix) || !strings.Contains(target, ":") && !strings.ContainsAny(target[:1], "@$=") {
		return ""
	}
	snapshot, err := p.read(ctx, target, 0)
	if err != nil {
		return ""
	}
	return snapshot.Pane.ID
}

// paneAt finds a pane by its index in this process's own window, or else in
// the window that the person used last. 0 also means the first pane where
// indexes start at 1.
func (p *tmuxProgram) paneAt(ctx context.Context, index int) (id string, err error) {
	panes, err := p.config.Tmux.Panes(ctx)
	if err != nil {
		return "", err
	}
	anchor, found := tmux.OwnPane(panes)
	if !found {
		for _, pane := range panes {
			later := cmp.Or(cmp.Compare(min(pane.Attached, 1), min(anchor.Attached, 1)), cmp.Compare(pane.Used, anchor.Used)) >= 0
			if pane.Project == "" && pane.WindowActive && later {
				anchor = pane
			}
		}
	}
	for _, pane := range panes {
		if pane.WindowID == anchor.WindowID && (pane.Index == index || index == 0) {
			return pane.ID, nil
		}
	}
	return "", errors.New("the current window has no pane with that index")
}

// namesExactly undoes tmux's matching by prefix, which takes "web" for "web-old".
func namesExactly(target string, p tmux.Pane) bool {
	session, window, both := strings.Cut(target, ":")
	is := func(word string, names ...string) bool {
		word = strings.TrimPrefix(word, "=")
		if word == "" || strings.ContainsAny(word[:1], "%@$!^+-{") || slices.Contains(names, word) {
			return true
		}
		dot := strings.LastIndexByte(word, '.')
		return dot == 0 || dot > 0 && slices.Contains(names, word[:dot])
	}
	index := strconv.Itoa(p.WindowIndex)
	if !both {
		return is(target, p.SessionName, p.WindowName, index)
	}
	return is(session, p.SessionName) && is(window, p.WindowName, index)
}
