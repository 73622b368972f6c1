package workers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/roster"
	"cuemux/panes/runner"
	"cuemux/store"
)

const (
	// setupWait leaves time for the worker's start within the 300 s that Codex allows a call.
	setupWait     = 4 * time.Minute
	setupDeadline = time.Hour
	setupOutput   = 4000
)

// runSetup fails unless the setup command has succeeded. The worktree then stays, for the
// task or for a look at what went wrong. The setup of an earlier attempt that still runs
// is awaited, and stands for this one if it is the same command.
func (s *spawning) runSetup(ctx context.Context) error {
	wait := api.Wait{For: new(s.config.LimitWait(setupWait)), MaxOutput: setupOutput}
	if id, command := s.runningSetup(ctx); id != "" {
		s.madeWorktree, s.setupTask = false, id
		if err := s.note(roster.Attempt{Setup: id}); err != nil {
			return err
		}
		reply, err := s.tasks.Poll(ctx, s.call, api.Poll{OnTask: api.OnTask{Task: id}, Polling: api.Polling{Wait: wait}})
		if isSame := s.request.Setup == "" || command == s.request.Setup; isSame || err != nil || reply.Result == nil {
			return s.judgeSetup(ctx, reply, err)
		}
	}
	if s.request.Setup == "" {
		return nil
	}
	call := s.call
	call.NewTask = cmp.Or(call.NewTask, s.config.Home.NewTask().ID)
	if err := s.note(roster.Attempt{Setup: call.NewTask}); err != nil {
		return err
	}
	s.madeWorktree, s.setupTask = false, call.NewTask
	reply, err := s.tasks.Run(ctx, call, api.Run{
		Command: api.Command{Text: s.request.Setup, Dir: s.worker.Dir, Description: "setup of " + s.worker.Label, Timeout: setupDeadline},
		Wait:    wait,
	})
	return s.judgeSetup(ctx, reply, err)
}

// runningSetup returns the live setup of an earlier attempt at this worker, or in its worktree.
func (s *spawning) runningSetup(ctx context.Context) (id, command string) {
	for _, w := range s.roster.All() {
		sharesWorktree := w.Worktree != nil && s.worker.Worktree != nil && w.Worktree.Path == s.worker.Worktree.Path
		if w.Attempt == nil || w.Attempt.Setup == "" || !sharesWorktree && (!s.roster.Owns(w) || w.Label != s.worker.Label) {
			continue
		}
		if task, err := s.tasks.Find(w.Attempt.Setup); err == nil {
			if status, err := task.Status(ctx, runner.Wait{}); err == nil && status.Result == nil {
				return w.Attempt.Setup, task.Record().Command
			}
		}
	}
	return "", ""
}

func (s *spawning) judgeSetup(ctx context.Context, reply api.Reply, err error) error {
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
