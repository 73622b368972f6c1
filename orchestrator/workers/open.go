package workers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/conductor"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/roster"
	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/internal/worktree"
)

// open makes the worktree, runs the setup and starts the tab. Each step is recorded
// before it is taken, so a start that is cut off can be repeated, or closed.
func (s *spawning) open(ctx context.Context) (t terminal.Terminal, err error) {
	unlock, err := s.claimLabel(ctx)
	if err != nil {
		return t, err
	}
	defer unlock()
	if err = s.prepareFolder(ctx); err == nil {
		err = s.runSetup(ctx)
	}
	if err = cmp.Or(err, ctx.Err()); err == nil {
		t, err = s.launch(context.WithoutCancel(ctx))
	}
	if err != nil {
		s.giveUp(context.WithoutCancel(ctx))
	}
	return t, err
}

// claimLabel chooses the label, and keeps other calls from it until unlock.
func (s *spawning) claimLabel(ctx context.Context) (unlock func(), err error) {
	// Without a label or a branch, the same call again means one more worker.
	name, mayVary := cmp.Or(s.request.Label, s.defaultLabel()), s.request.Label == "" && s.request.Worktree == ""
	for n := 1; ; n++ {
		if s.worker.Label = name; n > 1 {
			s.worker.Label = fmt.Sprintf("%s-%d", name, n)
		}
		patience := lockLimit
		if mayVary {
			patience = time.Millisecond
		}
		unlock, err := s.lockLabel(ctx, s.worker.Project, s.worker.Label, patience)
		if errors.Is(err, errHeld) && mayVary {
			continue
		} else if err != nil {
			return nil, err
		}
		if err = s.errIfTaken(ctx); err == nil {
			return unlock, nil
		}
		if unlock(); s.request.Label != "" {
			return nil, err
		}
	}
}

// errIfTaken refuses a label that a tab has, unless that is another project's worker. It
// closes the tab of a start that was cut off.
func (s *spawning) errIfTaken(ctx context.Context) error {
	label, tabs := s.worker.Label, s.tabs(ctx)
	if s.earlier, s.hasEarlier = s.roster.Load(label); s.earlier.Attempt != nil && s.earlier.Attempt.OpensTab {
		tabs = slices.DeleteFunc(tabs, func(t terminal.Terminal) bool { return s.isHalfOpened(t, s.earlier) && t.Close(ctx) == nil })
	}
	if s.hasEarlier && s.earlier.IsOpen(tabs) {
		return advice.Errorf("a worker is already labelled %q", label).Next("give it its task with %s, close it, or choose another label", advice.Dispatch)
	}
	isLost := s.hasEarlier && !s.earlier.Closed // its label stays its own
	if !isLost && slices.ContainsFunc(tabs, func(t terminal.Terminal) bool { return t.Label == label && !t.Hidden && !s.roster.IsForeign(t) }) {
		return fmt.Errorf("a tab is already labelled %q; choose another label, or close that tab", label)
	}
	return nil
}

// isHalfOpened reports whether t is the tab that a start was opening for w when it was cut off.
func (ws *Workers) isHalfOpened(t terminal.Terminal, w roster.Worker) bool {
	_, born := ws.roster.Birth(t.Key())
	mayBeOurs := t.AmongWorkersOf(w.Project) || t.Backend != "tmux" && (!born || w.Has(t))
	return w.Attempt != nil && w.Attempt.OpensTab && t.Label == w.Label && mayBeOurs
}

// note records the step that the start is about to take. Apart from that, a lost worker's record is
// kept unchanged until the new tab exists.
func (s *spawning) note(step roster.Attempt) error {
	w := s.storable()
	if w.Closed = true; s.request.Resume || s.hasEarlier && !s.earlier.Closed {
		w = s.earlier
	}
	w.Attempt, s.isNoted = &step, true
	if err := s.roster.Save(w); err != nil {
		return fmt.Errorf("the worker cannot be recorded: %w", err)
	}
	return nil
}

// giveUp takes back a failed start. Its record stays while a worktree or a setup does.
func (s *spawning) giveUp(ctx context.Context) {
	w := s.worker.Worktree
	if s.madeWorktree && w.Exists() {
		_ = s.inRepository(ctx, w.Repository, func() error {
			w.Remove(ctx, worktree.RemoveOptions{})
			return nil
		})
	}
	switch {
	case !s.isNoted:
	case s.setupTask != "" || w != nil && w.Exists() && !s.hasEarlier:
		_ = s.note(roster.Attempt{Setup: s.setupTask})
	case s.hasEarlier:
		_ = s.roster.Save(s.earlier)
	default:
		s.roster.Forget(s.worker)
	}
}

// errIfWorktreeTaken refuses a worktree that an open worker has.
func (s *spawning) errIfWorktreeTaken(ctx context.Context) error {
	w := s.worker.Worktree
	if user := s.workerIn(w, s.tabs(ctx)); user != "" {
		s.madeWorktree = false
		return fmt.Errorf("the branch %s is already checked out for %s; choose another branch, or give %s as cwd", w.Branch, user, w.Path)
	}
	return nil
}

// workerIn names an open worker that has the worktree, or returns "".
func (ws *Workers) workerIn(w *worktree.Worktree, tabs []terminal.Terminal) string {
	for _, t := range tabs {
		if birth, _ := ws.roster.Birth(t.Key()); birth.Worktree != nil && birth.Worktree.Path == w.Path {
			return string(t.Ref())
		}
	}
	for _, other := range ws.roster.All() {
		if other.Worktree != nil && other.Worktree.Path == w.Path && other.IsOpen(tabs) {
			return fmt.Sprintf("the worker %q", other.Label)
		}
	}
	return ""
}

// prepareFolder makes the worktree, or restores that of a resumed worker.
func (s *spawning) prepareFolder(ctx context.Context) error {
	switch w := s.worker.Worktree; {
	case s.request.Resume && w != nil:
		w.Git = s.git(ctx, s.call)
		return s.inRepository(ctx, w.Repository, func() error { return s.restoreWorktree(ctx) })
	case s.request.Resume:
		return s.errIfFolderGone()
	case s.request.Worktree == "":
		return nil
	}
	return s.inRepository(ctx, s.worker.Dir, func() error { return s.makeWorktree(ctx) })
}

func (s *spawning) makeWorktree(ctx context.Context) error {
	git := s.git(ctx, s.call)
	// A checkout that was cut off may lack its submodules and copies.
	if was := s.earlier; was.Closed && was.Attempt != nil && was.Attempt.ChecksOut && was.Worktree != nil && s.workerIn(was.Worktree, s.tabs(ctx)) == "" {
		was.Worktree.Git = git
		was.Worktree.Remove(ctx, worktree.RemoveOptions{})
	}
	planned, err := git.Plan(ctx, s.worker.Dir, s.request.Worktree, s.request.Base)
	if err != nil {
		return err
	}
	s.worker.Worktree, s.notes = planned.Worktree, append(s.notes, planned.Notes...)
	if planned.Reused {
		err = s.reuse(ctx, planned.Worktree)
	} else if err = s.note(roster.Attempt{ChecksOut: true}); err == nil {
		var notes []string
		notes, err = planned.CheckOut(ctx)
		s.madeWorktree, s.notes = err == nil, append(s.notes, notes...)
	}
	s.worker.Dir = planned.Folder(planned.Below)
	return err
}

// reuse takes over a worktree that an earlier worker has left.
func (s *spawning) reuse(ctx context.Context, left *worktree.Worktree) error {
	for _, earlier := range s.roster.All() {
		if w := earlier.Worktree; w != nil && w.Path == left.Path && w.Branch == left.Branch {
			if left.Start = w.Start; s.request.Base == "" {
				left.Base = w.Base
			}
		}
	}
	s.notes = append(s.notes, "an earlier worker's worktree is used as it was left: "+conductor.ChangesIn(ctx, left).String())
	return s.errIfWorktreeTaken(ctx)
}

// storable returns the worker's record without a command that holds a secret.
func (s *spawning) storable() roster.Worker {
	w := s.worker
	w.Started = time.Now()
	if shellcmd.Redact(s.user.Masker(w.Dir).String(w.Command)) != w.Command {
		w.Command = ""
	}
	return w
}

func (s *spawning) defaultLabel() string { return cmp.Or(s.request.Worktree, programName(s.command)) }

// programName returns the name of a command's program, for a label. It skips the assignments before
// it, which may hold secrets.
func programName(command string) string {
	for word := range strings.FieldsSeq(command) {
		if strings.ContainsAny(word, `'"\`) {
			break
		}
		if !strings.Contains(word, "=") && word != "env" && word != "exec" {
			return filepath.Base(word)
		}
	}
	return "worker"
}
