package conductor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Address names a tab, by Target or else by its numbers.
type Address struct {
	// Target is a stable id, an exact label or a task id.
	Target      string
	Window, Tab int
	// Backend limits the search. Without it, numbers mean iTerm2's where it runs.
	Backend Backend
}

// errNoSuchTab marks an address that names no tab, or several.
var errNoSuchTab = errors.New("no such tab")

type addressError string

func (e addressError) Error() string { return string(e) }
func (addressError) Unwrap() error   { return errNoSuchTab }

// place is a tab with the backend that has it.
type place struct {
	tab
	on backend
}

// survey is one call's knowledge of the tabs. It asks each backend at most once,
// and only when it must: a listing of iTerm2 is slow.
type survey struct {
	backends []backend
	listings map[Backend]listing
}

type listing struct {
	places []place
	err    error
}

func (c *Conductor) survey() *survey {
	return &survey{backends: c.backends, listings: map[Backend]listing{}}
}

// of returns the tabs of one backend.
func (s *survey) of(ctx context.Context, name Backend) ([]place, error) {
	if known, asked := s.listings[name]; asked {
		return known.places, known.err
	}
	found := listing{err: fmt.Errorf("%s is %w", name, errAbsent)}
	for _, b := range s.backends {
		if b.name() != name {
			continue
		}
		var tabs []tab
		tabs, found.err = b.list(ctx)
		for _, t := range tabs {
			found.places = append(found.places, place{t, b})
		}
	}
	s.listings[name] = found
	return found.places, found.err
}

// all returns every tab once, and the failures of backends that are present.
func (s *survey) all(ctx context.Context) (places []place, failures []error) {
	for _, b := range s.backends {
		found, err := s.of(ctx, b.name())
		if err != nil && !errors.Is(err, errAbsent) {
			failures = append(failures, err)
		}
		for _, p := range found {
			if s.behind(ctx, p).target == p.target {
				places = append(places, p)
			}
		}
	}
	return places, failures
}

// behind returns the tmux pane that p displays, else p.
func (s *survey) behind(ctx context.Context, p place) place {
	if p.mirrors != "" {
		panes, _ := s.of(ctx, Tmux)
		if at := slices.IndexFunc(panes, func(pane place) bool { return pane.target == p.mirrors }); at >= 0 {
			return panes[at]
		}
	}
	return p
}

// numbered returns the backend whose windows and tabs plain numbers count.
func (s *survey) numbered(ctx context.Context) Backend {
	for _, b := range s.backends {
		if _, err := s.of(ctx, b.name()); !errors.Is(err, errAbsent) {
			return b.name()
		}
	}
	return Tmux
}

// find returns the one tab that the address names.
func (s *survey) find(ctx context.Context, a Address) (place, error) {
	target := strings.TrimSpace(a.Target)
	switch {
	case target == "" && (a.Window < 1 || a.Tab < 1):
		return place{}, addressError("no tab was named; give target, or both window and tab (from 1), as tabs_list shows them")
	case target == "" && a.Backend == "":
		a.Backend = s.numbered(ctx)
	case strings.HasPrefix(target, itermPrefix):
		a.Backend = ITerm
	case strings.HasPrefix(target, "%") && strings.Trim(target[1:], "0123456789") == "":
		a.Backend = Tmux
	}
	var places []place
	var failures []error
	if a.Backend == "" {
		places, failures = s.all(ctx)
	} else if found, err := s.of(ctx, a.Backend); err == nil || errors.Is(err, errAbsent) {
		places, failures = found, []error{err}
	} else {
		return place{}, err
	}
	asked := fmt.Sprintf("%.80q", target)
	ways := []func(place) bool{
		func(p place) bool { return p.target == target || p.task == target },
		func(p place) bool { return p.label == target && !p.hidden },
	}
	if target == "" {
		asked = fmt.Sprintf("window %d, tab %d of %s", a.Window, a.Tab, a.Backend)
		ways = []func(place) bool{func(p place) bool { return p.isAt(a.Window, a.Tab) && !p.sidePane }}
	}
	for _, fits := range ways {
		switch found := slices.DeleteFunc(slices.Clone(places), func(p place) bool { return !fits(p) }); len(found) {
		case 0:
		case 1:
			return s.behind(ctx, found[0]), nil
		default:
			return place{}, addressError(fmt.Sprintf("%s is ambiguous; give one of these targets: %s", asked, candidates(found)))
		}
	}
	message := fmt.Sprintf("%s was not found; the tabs are: %s", asked, candidates(places))
	if err := errors.Join(failures...); err != nil {
		message += " (" + err.Error() + ")"
	}
	return place{}, addressError(message)
}

func (t tab) isAt(window, position int) bool {
	return !t.hidden && t.window == window && t.position == position
}

func candidates(places []place) string {
	const most = 30
	var names []string
	for _, p := range places {
		if !p.hidden {
			names = append(names, fmt.Sprintf("%s %.60q (window %d, tab %d)", p.target, p.label, p.window, p.position))
		}
	}
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > most:
		names = append(names[:most], fmt.Sprintf("and %d more in tabs_list", len(names)-most))
	}
	return strings.Join(names, ", ")
}
