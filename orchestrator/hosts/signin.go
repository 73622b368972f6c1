package hosts

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cuemux/orchestrator"
	"cuemux/store"
)

// signInPrefix starts the description of a sign-in's task, by which other
// processes find it.
const signInPrefix = "sign in to host "

// SignInError means that ssh asks a question in the pane of a local task.
type SignInError struct{ Host, Task, Question string }

func (e *SignInError) Error() string {
	return fmt.Sprintf("host %s needs the person, so nothing was done there: ssh asks %s in task %s, which they answer with `cuemux attach %[3]s`",
		e.Host, e.Question, e.Task)
}

// connectOrSignIn is connect, but where ssh has questions it lets it ask them in a pane.
func (h *Host) connectOrSignIn(ctx context.Context) (*link, error) {
	l, err := h.connect(ctx)
	if !errors.Is(err, errNeedsSignIn) || h.Settings().SSH == "" || h.set.app.Config.ReadOnly {
		return l, err
	}
	select {
	case h.signingIn <- struct{}{}:
		defer func() { <-h.signingIn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	task, err := h.signInTask(ctx)
	if err != nil {
		return nil, fmt.Errorf("host %s needs a sign-in, which could not be started: %w", h.Name, err)
	}
	if err := h.awaitSignIn(ctx, task); err != nil {
		return nil, err
	}
	return h.connect(ctx)
}

// signInTask returns the sign-in that is under way, or else starts one.
func (h *Host) signInTask(ctx context.Context) (*orchestrator.Task, error) {
	tasks, description := h.set.app.Tasks, signInPrefix+h.Name
	for _, task := range tasks.Overview(ctx, "") {
		if task.Description != description || task.Result != nil {
			continue
		}
		if found, err := tasks.Find(task.ID); err == nil && found.Record().PersonOnly {
			return found, nil
		}
	}
	argv, err := h.signInCommand()
	if err != nil {
		return nil, err
	}
	task, _, err := tasks.StartOwn(ctx, orchestrator.Command{
		Text: quoted(argv), Description: description, Background: true, PTY: true, Env: []string{noAskpass},
	})
	return task, err
}

// awaitSignIn returns nil if ssh signs in without a question.
func (h *Host) awaitSignIn(ctx context.Context, task *orchestrator.Task) error {
	wait := defaultTimeout
	for {
		reply, err := task.Poll(ctx, orchestrator.Poll{Whole: true})
		switch {
		case err != nil:
			return err
		case reply.Result != nil && reply.State == store.Completed && reply.Result.ExitCode == 0:
			return nil
		case reply.Result != nil:
			return fmt.Errorf("host %s refused the sign-in: %s", h.Name, lastLines(reply.Output))
		case reply.Waiting != "" || wait == 0:
			return &SignInError{Host: h.Name, Task: reply.ID, Question: lastLines(reply.Output)}
		}
		if _, err := task.Poll(ctx, orchestrator.Poll{Wait: wait}); err != nil {
			return err
		}
		wait = time.Duration(0)
	}
}
