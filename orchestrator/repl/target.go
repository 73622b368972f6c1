package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"cuemux/orchestrator"
	"cuemux/panes/tmux"
)

const taskIDLength, hexDigits = 8, "0123456789abcdef"

// reach finds a target's terminal and looks at it. With exclusive it first
// takes the terminal's lock, so that no other server types after the look.
func (s *session) reach(ctx context.Context, request Request, exclusive bool) error {
	d, target := s.driver, cmp.Or(strings.TrimSpace(request.Pane), "0")
	if len(target) == taskIDLength && strings.Trim(target, hexDigits) == "" {
		if err := s.reachTask(ctx, target, request, exclusive); !errors.Is(err, orchestrator.ErrNoTask) {
			return err
		}
	}
	if index, err := strconv.ParseUint(target, 10, 16); err == nil {
		if target, err = d.paneAt(ctx, int(index)); err != nil {
			return err
		}
	}
	// The lock goes by the tty, since each tmux server has its own %0. Finding
	// that takes a call more, unless the target still means the same.
	tty, known := d.ttys.Get(target)
	for ; ; known = true {
		if exclusive && known {
			if err := s.lock(ctx, tty, request.Wait); err != nil {
				return err
			}
		}
		seen, err := d.config.Tmux.View(ctx, target, recent)
		if err == nil && !namesExactly(target, seen.Pane) {
			err = errors.New("no session or window has exactly that name")
		}
		if err != nil && strings.Trim(target, hexDigits) == "" { // It may start a task's id.
			if err := s.reachTask(ctx, target, request, exclusive); !errors.Is(err, orchestrator.ErrNoTask) {
				return err
			}
		}
		if err != nil {
			return d.notFound(ctx, target, err)
		}
		if task, _ := seen.Pane.Task(); task != "" {
			return s.reachTask(ctx, task, request, exclusive)
		}
		d.ttys.Add(target, seen.Pane.TTY)
		if !exclusive || known && seen.Pane.TTY == tty {
			s.terminal, s.view = &pane{server: d.config.Tmux, id: seen.Pane.ID}, paneView(seen)
			_, s.own = tmux.OwnPane([]tmux.Pane{seen.Pane})
			return nil
		}
		s.unlock()
		tty = seen.Pane.TTY
	}
}

func (s *session) reachTask(ctx context.Context, id string, request Request, exclusive bool) error {
	found, err := s.driver.tasks.Find(id)
	if err != nil {
		return err
	}
	s.unlock()
	s.terminal = &task{Task: found}
	if exclusive {
		if err := s.lock(ctx, s.terminal.name(), request.Wait); err != nil {
			return err
		}
	}
	s.view, err = s.terminal.look(ctx, recent)
	return err
}

func (s *session) lock(ctx context.Context, name string, wait time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, min(max(wait, time.Second), orchestrator.MaxWait))
	defer cancel()
	unlock, err := s.driver.config.Home.Lock(limited, "repl "+name)
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("nothing was typed: the REPL is busy with another call's command; try again, or raise timeout")
	} else if err != nil {
		return err
	}
	s.unlock = func() {
		unlock()
		s.unlock = func() {}
	}
	return nil
}

// paneAt finds a pane by its index in this process's own window, or else in
// the window that the person used last. 0 also means the first pane where
// indexes start at 1.
func (d *Driver) paneAt(ctx context.Context, index int) (id string, err error) {
	panes, err := d.config.Tmux.Panes(ctx)
	if err != nil {
		return "", d.notFound(ctx, strconv.Itoa(index), err)
	}
	anchor, found := tmux.OwnPane(panes)
	if !found {
		for _, p := range panes {
			later := cmp.Or(cmp.Compare(min(p.Attached, 1), min(anchor.Attached, 1)), cmp.Compare(p.Used, anchor.Used)) >= 0
			if p.Project == "" && p.WindowActive && later {
				anchor = p
			}
		}
	}
	for _, p := range panes {
		if p.WindowID == anchor.WindowID && (p.Index == index || index == 0) {
			return p.ID, nil
		}
	}
	return "", d.notFound(ctx, strconv.Itoa(index), errors.New("the current window has no pane with that index"))
}

// namesExactly undoes tmux's matching by prefix, which takes "web" for "web-old".
func namesExactly(target string, p tmux.Pane) bool {
	session, window, both := strings.Cut(target, ":")
	if !both {
		window = session
	}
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
		return is(window, p.SessionName, p.WindowName, index)
	}
	return is(session, p.SessionName) && is(window, p.WindowName, index)
}

// notFound lists what the caller could have meant.
func (d *Driver) notFound(ctx context.Context, target string, cause error) error {
	const most = 20
	const start = "start a REPL with zsh (pty=true, background=true) and pass its task id"
	if ctx.Err() != nil || errors.Is(cause, tmux.ErrNoAnswer) {
		return cause
	}
	panes, _ := d.config.Tmux.Panes(ctx)
	var names []string
	for _, p := range panes {
		if p.Role == tmux.Foreign && len(names) < most {
			names = append(names, fmt.Sprintf("%s (%s:%d.%d %s)", p.ID, p.SessionName, p.WindowIndex, p.Index, p.WindowName))
		}
	}
	if len(names) == 0 {
		return fmt.Errorf("pane %.60q was not found (%w); %s", target, cause, start)
	}
	return fmt.Errorf("pane %.60q was not found (%w); choose from %s, or %s", target, cause, strings.Join(names, ", "), start)
}
