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

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/conductor"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/internal/worktree"
	"cuemux/store"
)

const (
	// setupWait leaves time for the worker's start within the 300 s that Codex allows a call.
	setupWait     = 4 * time.Minute
	setupDeadline = time.Hour
	setupOutput   = 4000
)

// open makes the worktree, runs the setup and starts the tab.
func (s *spawning) open(ctx context.Context) (t terminal.Terminal, err error) {
	ctx = s.withGitEnviron(ctx, s.call)
	start := func(ctx context.Context, tabs []terminal.Terminal) error {
		t, err = s.launch(ctx, tabs)
		if err != nil && s.madeWorktree {
			s.worker.Worktree.Remove(ctx, false)
		}
		return err
	}
	err = s.exclusively(ctx, func(ctx context.Context, tabs []terminal.Terminal) error {
		if err := s.prepareFolder(ctx, tabs); err != nil || s.request.Setup != "" {
			return err
		}
		return start(ctx, tabs)
	})
	if err != nil || s.request.Setup == "" {
		return t, err
	}
	// Other workers may start meanwhile, since a setup can take minutes.
	if err := s.runSetup(ctx); err != nil {
		return t, err
	}
	err = s.exclusively(ctx, start)
	return t, err
}

// exclusively runs one start or close at a time, across all servers: labels must
// differ, and git locks the repository's files. The step is never cut short.
func (ws *Workers) exclusively(ctx context.Context, step func(context.Context, []terminal.Terminal) error) error {
	unlock, err := ws.config.Home.Lock(ctx, "spawn")
	if err != nil {
		return err
	}
	defer unlock()
	ctx = context.WithoutCancel(ctx)
	tabs, _ := ws.terminals.Listing().All(ctx)
	return step(ctx, tabs)
}

// claim chooses the label, and checks that no open worker has the worktree.
func (s *spawning) claim(tabs []terminal.Terminal) error {
	taken := func(label string) bool {
		w, known := s.loadWorker(label)
		return known && w.isOpen(tabs) || slices.ContainsFunc(tabs, func(t terminal.Terminal) bool { return t.Label == label && !t.Hidden })
	}
	if s.worker.Label = s.request.Label; s.worker.Label == "" {
		s.worker.Label = unused(s.defaultLabel(), taken)
	} else if taken(s.worker.Label) {
		return fmt.Errorf("a tab is already labelled %q; choose another label, or close that tab", s.worker.Label)
	}
	if w := s.worker.Worktree; w != nil {
		if user := s.userOf(w, tabs, false); user != "" {
			s.madeWorktree = false
			return fmt.Errorf("the branch %s is already checked out for %s; choose another branch, or give %s as cwd", w.Branch, user, w.Path)
		}
	}
	return nil
}

// userOf names an open worker that has the worktree, or returns "". With
// visitors, any tab whose folder is in the worktree counts.
func (ws *Workers) userOf(w *worktree.Worktree, tabs []terminal.Terminal, visitors bool) string {
	for _, t := range tabs {
		spawned, _ := ws.conductor.BirthOf(t)
		if visitors && w.Holds(t.Cwd) || spawned.Worktree != nil && spawned.Worktree.Path == w.Path {
			return string(t.Ref())
		}
	}
	for _, other := range ws.allWorkers() {
		if other.Worktree != nil && other.Worktree.Path == w.Path && other.isOpen(tabs) {
			return fmt.Sprintf("the worker %q", other.Label)
		}
	}
	return ""
}

// prepareFolder makes the worktree, or restores that of a resumed worker.
func (s *spawning) prepareFolder(ctx context.Context, tabs []terminal.Terminal) error {
	if err := s.claim(tabs); err != nil {
		return err
	}
	if s.request.Resume {
		return s.restoreFolder(ctx)
	}
	if s.request.Worktree == "" {
		return nil
	}
	added, err := worktree.Add(ctx, s.worker.Dir, s.request.Worktree, s.request.Base)
	if err != nil {
		return err
	}
	s.worker.Worktree, s.worker.Dir, s.madeWorktree = added.Worktree, added.Dir, !added.Reused
	s.notes = append(s.notes, added.Notes...)
	if !added.Reused {
		return nil
	}
	for _, earlier := range s.allWorkers() {
		if w := earlier.Worktree; w != nil && w.Path == added.Path && w.Branch == added.Branch {
			if added.Start = w.Start; s.request.Base == "" {
				added.Base = w.Base
			}
		}
	}
	s.notes = append(s.notes, "an earlier worker's worktree is used as it was left: "+conductor.ChangesIn(ctx, added.Worktree).String())
	return s.claim(tabs)
}

// runSetup fails unless the setup command has succeeded. The worktree then stays,
// for the task or for a look at what went wrong.
func (s *spawning) runSetup(ctx context.Context) error {
	s.madeWorktree = false
	if _, known := s.loadWorker(s.worker.Label); !known && s.worker.Worktree != nil {
		unstarted := s.storable()
		unstarted.Closed = true
		_ = s.saveWorker(unstarted) // it lets Close find the worktree
	}
	reply, err := s.tasks.Run(ctx, s.call, api.Run{
		Command: api.Command{Text: s.request.Setup, Dir: s.worker.Dir, Description: "setup of " + s.worker.Label, Timeout: setupDeadline},
		Wait:    api.Wait{For: new(s.config.LimitWait(setupWait)), MaxOutput: setupOutput},
	})
	kept := "the worker was not started"
	if w := s.worker.Worktree; w != nil {
		kept += ", and its worktree " + w.Path + " is kept for the next attempt"
	}
	output := strings.TrimRight("\n"+reply.Output, "\n")
	switch result := reply.Result; {
	case err != nil:
		return fmt.Errorf("setup: %w; %s", err, kept)
	case result == nil:
		state := "still runs"
		if reply.Waiting != "" {
			state = "waits for input (" + string(reply.Waiting) + ")"
		}
		return errors.New(advice.Note(ctx, fmt.Sprintf("setup %s as task %s; %s", state, reply.ID, kept),
			"follow it with %s, and when it has succeeded call %s again without setup", advice.Poll, advice.Spawn) + output)
	case result.State != store.Completed:
		return fmt.Errorf("setup ended with the status %s (task %s); %s%s", result.State, reply.ID, kept, output)
	case result.ExitCode != 0:
		return fmt.Errorf("setup exited with %d (task %s); %s%s", result.ExitCode, reply.ID, kept, output)
	}
	if len(reply.Result.Pipestatus) > 0 {
		s.notes = append(s.notes, fmt.Sprintf("a stage of setup's last pipeline failed: %v (task %s)", reply.Result.Pipestatus, reply.ID))
	}
	return nil
}

// storable returns the worker's record without a command that holds a secret.
func (s *spawning) storable() workerRecord {
	w := s.worker
	if w.Started = time.Now(); shellcmd.Redact(s.user.Masker(w.Dir).String(w.Command)) != w.Command {
		w.Command = ""
	}
	return w
}

func (s *spawning) defaultLabel() string { return cmp.Or(s.request.Worktree, programName(s.command)) }

// unused returns name, or the first of name-2, name-3 and so on that is not taken.
func unused(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = fmt.Sprintf("%s-%d", name, n)
	}
	return free
}

// programName skips the assignments before a command, which may hold secrets.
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
