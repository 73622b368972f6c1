package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
)

const (
	taskIDLength = 8
	// shortestPrefix keeps the label of a closed tab, such as "db", from naming a task.
	shortestPrefix = 4
)

func isHex(text string) bool { return text != "" && strings.Trim(text, "0123456789abcdefABCDEF") == "" }

// isPaneID reports whether text has the form of a tmux pane's id, such as %7.
func isPaneID(text string) bool {
	return len(text) > 1 && text[0] == '%' && strings.Trim(text[1:], "0123456789") == ""
}

// marked is an error that keeps its own words and also matches a sentinel.
type marked struct{ cause, sentinel error }

func (m marked) Error() string   { return m.cause.Error() }
func (m marked) Unwrap() []error { return []error{m.cause, m.sentinel} }

// Find returns the one terminal that the address names.
func (l *Listing) Find(ctx context.Context, a api.Address) (Terminal, error) {
	t, err := l.findAny(ctx, a)
	switch id := strings.TrimSpace(a.Target); {
	case !isPaneID(id):
	case err == nil:
		err = l.set.vet(t)
	case errors.Is(err, ErrNotFound):
		err = cmp.Or(l.set.config.Workers.Claim(id, nil).Lost, err)
	}
	if err != nil {
		return Terminal{}, err
	}
	return t, nil
}

// findAny is [Listing.Find] for an id that is known to be current.
func (l *Listing) findAny(ctx context.Context, a api.Address) (Terminal, error) {
	t, err := l.find(ctx, a)
	if err != nil {
		return Terminal{}, err
	}
	return l.behind(ctx, t).withTask(), nil
}

func (l *Listing) find(ctx context.Context, a api.Address) (Terminal, error) {
	target := strings.TrimSpace(a.Target)
	switch {
	case target == "" && (a.Window < 1 || a.Tab < 1):
		return Terminal{}, marked{advice.Errorf("no tab was named").
			Next("give target, or both window and tab (from 1), as %s shows them", advice.ListTabs), ErrNotFound}
	case target == "" && a.Backend == "":
		a.Backend = l.Numbered(ctx)
	case strings.HasPrefix(target, itermPrefix):
		a.Backend = api.ITerm
		if t, found, err := l.findSession(ctx, target); found || err != nil {
			return t, err
		}
	case isPaneID(target):
		a.Backend = api.Tmux
	case len(target) == taskIDLength:
		if t, found, err := l.findTask(ctx, target); found || err != nil {
			return t, err
		}
	}
	candidates, failures, err := l.within(ctx, a.Backend)
	if err != nil {
		return Terminal{}, err
	}
	workers := l.set.config.Workers
	if isID := isPaneID(target) || strings.HasPrefix(target, itermPrefix); target != "" && !isID {
		// While a terminal program fails to list its tabs, a worker that seems lost may only be
		// unlisted.
		isBlind := slices.ContainsFunc(failures, func(err error) bool { return !errors.Is(err, ErrAbsent) })
		if t, found, err := workers.Labelled(target, candidates); found || err != nil && !isBlind {
			return t, err
		}
	}
	asked := fmt.Sprintf("%.80q", target)
	paneID := sync.OnceValue(func() string { return l.set.tmux.paneNamed(ctx, target) })
	ways := []func(Terminal) bool{
		func(t Terminal) bool { return t.Target == target || t.TaskID == target },
		func(t Terminal) bool { return t.Label == target && !t.Hidden && !workers.IsForeign(t) },
		func(t Terminal) bool { return t.Target == paneID() },
	}
	if target == "" {
		asked = fmt.Sprintf("window %d, tab %d of %s", a.Window, a.Tab, a.Backend)
		ways = []func(Terminal) bool{func(t Terminal) bool { return t.IsAt(a.Window, a.Tab) && !t.sidePane }}
	}
	for _, fits := range ways {
		found := slices.DeleteFunc(slices.Clone(candidates), func(t Terminal) bool { return !fits(t) })
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return Terminal{}, marked{fmt.Errorf("%s is ambiguous; give one of these targets: %s", asked, describe(found)), ErrNotFound}
		}
	}
	if a.Backend != api.ITerm && len(target) >= shortestPrefix {
		if t, found, err := l.findTask(ctx, target); found || err != nil {
			return t, err
		}
	}
	message := fmt.Sprintf("%s was not found; the tabs are: %s", asked, describe(candidates))
	if slices.ContainsFunc(candidates, func(t Terminal) bool { return t.Label == target && workers.IsForeign(t) }) {
		message = fmt.Sprintf("%s was not found in this project; the worker with that label is another project's", asked)
	}
	if err := errors.Join(failures...); err != nil {
		message += " (" + err.Error() + ")"
	}
	return Terminal{}, marked{errors.New(message), ErrNotFound}
}

// within returns the terminals of one backend or of all, and why some may be
// missing. It fails only if the one backend runs and cannot be listed.
func (l *Listing) within(ctx context.Context, only api.Backend) (terminals []Terminal, failures []error, err error) {
	if only == "" {
		terminals, failures = l.All(ctx)
		return terminals, failures, nil
	}
	if terminals, err = l.Of(ctx, only); errors.Is(err, ErrAbsent) {
		return nil, []error{err}, nil
	}
	return terminals, nil, err
}

// findSession asks iTerm2 for one session, which costs far less than a listing.
func (l *Listing) findSession(ctx context.Context, target string) (t Terminal, found bool, err error) {
	p, _ := l.set.program(api.ITerm)
	sessions, isOn := p.(*itermProgram)
	if _, listed := l.results[api.ITerm]; listed || !isOn || target == itermPrefix {
		return t, false, nil
	}
	terminals, err := sessions.listSome(ctx, sessionID(target))
	if len(terminals) == 1 && terminals[0].Target == target {
		return l.set.adopt(terminals[0], p), true, nil
	} else if errors.Is(err, ErrAbsent) {
		err = nil
	}
	return t, false, err
}

// findTask returns a task with the pane that shows it, if one of this tmux does.
func (l *Listing) findTask(ctx context.Context, id string) (t Terminal, found bool, err error) {
	if t, found, err = l.set.findTask(id); !found || t.task.Record().Runner.Pane == "" {
		return t, found, err
	}
	panes, _ := l.Of(ctx, api.Tmux)
	if at := slices.IndexFunc(panes, func(pane Terminal) bool { return pane.TaskID == t.TaskID }); at >= 0 {
		return panes[at], true, nil
	}
	return t, true, nil
}

func (s *Set) findTask(id string) (t Terminal, found bool, err error) {
	if !isHex(id) {
		return t, false, nil
	}
	task, err := s.config.FindTask(id)
	if err != nil {
		return t, false, marked{err, ErrNotFound}
	} else if task == nil {
		return t, false, nil
	}
	return s.OfTask(task), true, nil
}

// describe lists terminals for a caller who has to choose one.
func describe(terminals []Terminal) string {
	const most = 30
	var names []string
	for _, t := range terminals {
		if !t.Hidden {
			names = append(names, fmt.Sprintf("%s %.60q (window %d, tab %d)", t.Ref(), t.Label, t.Window, t.Tab))
		}
	}
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > most:
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(names, ", ")
}
