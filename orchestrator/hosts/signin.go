package hosts

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/tasks"
	"cuemux/store"
)

// signInPrefix starts the description of a sign-in's task, by which other
// processes find it.
const signInPrefix = "sign in to host "

// signInError means that ssh asks a question in the pane of a local task.
type signInError struct{ Host, Task, Question string }

func (e *signInError) Error() string {
	return fmt.Sprintf("host %s needs the person, so nothing was done there: ssh asks %s in task %s, which they answer with `cuemux attach %[3]s`",
		e.Host, e.Question, e.Task)
}

// connectOrSignIn is connect, but where ssh has questions it lets it ask them in a pane.
func (h *Host) connectOrSignIn(ctx context.Context) (*link, error) {
	l, err := h.connect(ctx)
	if !errors.Is(err, errNeedsSignIn) || h.Settings().SSH == "" || h.set.local.Config.ReadOnly {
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
func (h *Host) signInTask(ctx context.Context) (*tasks.Task, error) {
	local, description := h.set.local.Tasks, signInPrefix+h.Name
	for _, task := range local.List(ctx, api.ListTasks{Scope: api.RecentEverywhere}).Tasks {
		if task.Description != description || task.Result != nil {
			continue
		}
		if found, err := local.Find(string(task.ID)); err == nil && found.Record().PersonOnly {
			return found, nil
		}
	}
	argv, err := h.signInCommand()
	if err != nil {
		return nil, err
	}
	return local.StartOwn(ctx, api.Command{
		Text: quoted(argv), Description: description, Background: true, PTY: true, Env: []string{noAskpass},
	})
}

// awaitSignIn returns nil if ssh signs in without a question.
func (h *Host) awaitSignIn(ctx context.Context, task *tasks.Task) error {
	wait := 15 * time.Second
	poll := func(polling api.Polling) (api.Reply, error) {
		return h.set.local.Tasks.Poll(ctx, api.Call{}, api.Poll{OnTask: api.OnTask{Task: task.Record().ID}, Polling: polling})
	}
	for {
		reply, err := poll(api.Polling{Wait: api.Wait{For: new(time.Duration)}, Whole: true})
		switch {
		case err != nil:
			return err
		case reply.Result != nil && reply.State == store.Completed && reply.Result.ExitCode == 0:
			return nil
		case reply.Result != nil:
			return fmt.Errorf("host %s refused the sign-in: %s", h.Name, lastLines(reply.Output))
		case reply.Waiting != "" || wait == 0:
			return &signInError{Host: h.Name, Task: string(reply.ID), Question: lastLines(reply.Output)}
		}
		if _, err := poll(api.Polling{Wait: api.Wait{For: &wait}}); err != nil {
			return err
		}
		wait = time.Duration(0)
	}
}

// connectQuietly is connect, with the way to sign in added to its error.
func (h *Host) connectQuietly(ctx context.Context) (*link, error) {
	l, err := h.connect(ctx)
	if errors.Is(err, errNeedsSignIn) && h.Settings().SSH != "" {
		err = fmt.Errorf("%w; sign in with `cuemux host connect %s`", err, h.Name)
	}
	return l, err
}
