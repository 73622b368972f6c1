package terminal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/orchestrator/api"
	"cuemux/panes/tmux"
	"cuemux/store"
)

// Config says which terminals a [Set] reaches.
type Config struct {
	Home store.Home
	Tmux tmux.Server
	// Workers open in a tmux session that is named after Session, or else their project.
	Workers Workers
	Session string
	// WorkersStatus is the command that puts their states in its status line.
	WorkersStatus string
	NoITerm       bool
	// Host is the name by which the caller knows this machine, or "".
	Host string
	// FindTask returns the task whose id is, or starts with, the text. It returns
	// nil and no error if there is none.
	FindTask func(id string) (Task, error)
}

// Set is all the terminals that a process can reach. It is safe for concurrent use.
type Set struct {
	config Config
	// programs are in the order in which they claim window and tab numbers.
	programs []program
	tmux     *tmuxProgram
	// recent holds the latest snapshot that any watch took, by [Terminal.Key].
	recent *lru.Cache[string, Snapshot]
	// knownPanes holds, by pane id, the pane that the caller knows by it.
	knownPanes *lru.Cache[string, knownPane]
}

// New returns a set. It touches nothing until it is used.
func New(config Config) *Set {
	s := &Set{config: config, tmux: newTmuxProgram(config)}
	s.recent, _ = lru.New[string, Snapshot](64) // fails only for a size below 1
	s.knownPanes, _ = lru.New[string, knownPane](4096)
	if !config.NoITerm {
		s.programs = append(s.programs, &itermProgram{config: config})
	}
	s.programs = append(s.programs, s.tmux)
	return s
}

func (s *Set) program(name api.Backend) (program, error) {
	if at := slices.IndexFunc(s.programs, func(p program) bool { return p.name() == name }); at >= 0 {
		return s.programs[at], nil
	}
	return nil, fmt.Errorf("%s is %w", name, ErrAbsent)
}

// At returns the terminal with a target that a listing gave, without listing
// again. It is only good for a snapshot's text.
func (s *Set) At(on api.Backend, target string) (Terminal, error) {
	p, err := s.program(on)
	return Terminal{Target: target, Backend: on, set: s, program: p}, err
}

// Start runs argv in a new terminal and leaves the focus where it is.
func (s *Set) Start(ctx context.Context, on api.Backend, label string, argv []string) (Terminal, error) {
	p, err := s.program(on)
	if err != nil {
		return Terminal{}, err
	}
	target, err := p.open(ctx, label, argv)
	var t Terminal
	if err == nil {
		t, err = s.Listing().findAny(ctx, api.Address{Target: target})
		s.Introduce(t)
	}
	if err != nil && target != "" {
		_ = p.close(ctx, target)
	}
	return t, err
}

// Listing is one call's knowledge of the terminals. It asks each terminal program
// at most once, and only when it must, since listing iTerm2 is slow.
type Listing struct {
	set     *Set
	results map[api.Backend]listResult
}

type listResult struct {
	terminals []Terminal
	err       error
}

// Listing returns a listing that has asked nothing yet. It is not safe for concurrent use.
func (s *Set) Listing() *Listing { return &Listing{set: s, results: map[api.Backend]listResult{}} }

// Of returns the terminals of one backend, hidden ones included.
func (l *Listing) Of(ctx context.Context, name api.Backend) ([]Terminal, error) {
	result, asked := l.results[name]
	if !asked {
		var p program
		if p, result.err = l.set.program(name); result.err == nil {
			result.terminals, result.err = p.list(ctx)
		}
		for i := range result.terminals {
			result.terminals[i] = l.set.adopt(result.terminals[i], p)
		}
		l.results[name] = result
	}
	return result.terminals, result.err
}

// adopt completes a terminal that a program has described. A live task's pane
// leads to the task; an ended one's does so only once it is named (see Find).
func (s *Set) adopt(t Terminal, p program) Terminal {
	t.set, t.program, t.Backend = s, p, p.name()
	if !t.Hidden {
		return t.withTask()
	}
	return t
}

func (t Terminal) withTask() Terminal {
	if t.TaskID != "" && t.task == nil {
		t.task, _ = t.set.config.FindTask(t.TaskID)
	}
	return t
}

// All returns every terminal once, and the failures of programs that are running.
func (l *Listing) All(ctx context.Context) (terminals []Terminal, failures []error) {
	for _, p := range l.set.programs {
		found, err := l.Of(ctx, p.name())
		if err != nil && !errors.Is(err, ErrAbsent) {
			failures = append(failures, err)
		}
		for _, t := range found {
			if l.behind(ctx, t).Target == t.Target {
				terminals = append(terminals, t)
			}
		}
	}
	return terminals, failures
}

// Only is [Listing.All] for one backend, or with "" for all. tmux without a
// server merely has no terminals, but an iTerm2 that was asked for must run.
func (l *Listing) Only(ctx context.Context, name api.Backend) (terminals []Terminal, failures []error) {
	if name == "" {
		return l.All(ctx)
	}
	found, err := l.Of(ctx, name)
	if err != nil && (name == api.ITerm || !errors.Is(err, ErrAbsent)) {
		failures = append(failures, err)
	}
	return slices.DeleteFunc(slices.Clone(found), func(t Terminal) bool { return l.behind(ctx, t).Target != t.Target }), failures
}

// behind returns the tmux pane that t displays, else t.
func (l *Listing) behind(ctx context.Context, t Terminal) Terminal {
	if t.Mirrors != "" {
		panes, _ := l.Of(ctx, api.Tmux)
		if at := slices.IndexFunc(panes, func(pane Terminal) bool { return pane.Target == t.Mirrors }); at >= 0 {
			return panes[at]
		}
	}
	return t
}

// Numbered returns the backend whose windows and tabs plain numbers count.
func (l *Listing) Numbered(ctx context.Context) api.Backend {
	for _, p := range l.set.programs {
		if _, err := l.Of(ctx, p.name()); !errors.Is(err, ErrAbsent) {
			return p.name()
		}
	}
	return api.Tmux
}
