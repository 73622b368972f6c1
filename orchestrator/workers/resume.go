package workers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/roster"
	"cuemux/prompts/agents"
)

// planResume takes the worker's folder, command and conversation from its record.
func (s *spawning) planResume(ctx context.Context) error {
	r := s.request
	w, known := s.roster.Load(r.Label)
	tabs, _ := s.terminals.Listing().All(ctx)
	switch {
	case !known:
		return fmt.Errorf("this project has had no worker labelled %q%s", r.Label, s.resumable())
	case w.IsOpen(tabs) && w.Attempt == nil:
		return advice.Errorf("the worker %q still has its tab", r.Label).Next("use it, or end it with %s first", advice.Close)
	case r.Worktree != "" && (w.Worktree == nil || w.Worktree.Branch != r.Worktree):
		return errors.New("a resumed worker comes back in its own folder; leave worktree out")
	case r.Command == "" && w.Command == "":
		return errors.New("the worker's command was not stored, since it seemed to hold a secret; give command")
	}
	if dir, _ := config.Folder(s.call.Folder, r.Cwd); r.Cwd != "" && w.Worktree == nil && dir != w.Dir {
		return fmt.Errorf("a resumed worker comes back in its own folder, %s; leave cwd out", w.Dir)
	}
	w.Conversation = s.lastConversation(w)
	w.Command, w.Backend = cmp.Or(r.Command, w.Command), cmp.Or(r.Backend, w.Backend)
	s.worker, s.command = w, w.Command
	if w.Agent == "" && w.Conversation == "" {
		return nil // it was no agent, so its command simply runs again
	}
	call := parseAgentCall(w.Command, s.profiles)
	at := slices.IndexFunc(s.profiles, func(p *agents.Profile) bool { return p.Name == w.Agent })
	switch {
	case call.profile != nil && call.profile.Name != w.Agent:
		return fmt.Errorf("the worker's conversation is %s's, but command starts %s", w.Agent, call.profile.Name)
	case r.Command == "" && call.mayHoldTask():
		return fmt.Errorf("the worker's command (%.200s) may hold a task or a conversation, which would be repeated; give command without that", w.Command)
	}
	var args []string
	if at >= 0 {
		args = s.profiles[at].ResumeArgs(w.Conversation)
	}
	switch {
	case args == nil:
		s.notes = append(s.notes, "no conversation of this worker is known, so it starts a new one; give it its task again")
		s.worker.Conversation = ""
	case strings.Contains(w.Command, w.Conversation): // the caller's own way to resume it
	case !call.found():
		return fmt.Errorf("cuemux cannot tell where %q goes in the worker's command; give command with it", strings.Join(args, " "))
	default:
		s.command = call.withArgs(args)
	}
	return nil
}

// resumable lists the labels of this project's last workers, for an error.
func (s *spawning) resumable() string {
	const most = 20
	var labels []string
	for _, w := range s.roster.All() {
		if s.roster.Owns(w) {
			labels = append(labels, w.Label)
		}
	}
	if len(labels) == 0 {
		return ""
	}
	return "; its last were " + strings.Join(labels[max(0, len(labels)-most):], ", ")
}

// restoreWorktree checks a resumed worker's worktree out again if it was removed.
// Agents file their conversations by folder, so it must be the same one.
func (s *spawning) restoreWorktree(ctx context.Context) error {
	w := s.worker.Worktree
	if err := s.errIfWorktreeTaken(ctx); err != nil {
		return err
	}
	restored, notes, err := w.Restore(ctx)
	if err != nil {
		return fmt.Errorf("the worker's worktree %s cannot be checked out again: %w", w.Path, err)
	}
	if s.madeWorktree, s.notes = restored, append(s.notes, notes...); s.errIfFolderGone() != nil {
		s.worker.Dir = w.Path
	}
	return nil
}

func (s *spawning) errIfFolderGone() error {
	if _, err := os.Stat(s.worker.Dir); err != nil {
		return fmt.Errorf("the worker's folder is gone: %w", err)
	}
	return nil
}

// lastConversation returns the conversation of a worker whose agent cannot be asked any more.
func (ws *Workers) lastConversation(w roster.Worker) string {
	if w.Closed {
		return w.Conversation
	}
	if id := cmp.Or(ws.conductor.NotedConversation(w.TabKey), w.Conversation); id != "" || w.FirstTurn == nil {
		return id
	}
	return w.FirstTurn.Conversation()
}
