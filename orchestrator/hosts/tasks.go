package hosts

import (
	"context"
	"errors"
	"io"
	"os"
	"reflect"

	"cuemux/orchestrator"
	"cuemux/panes/runner"
)

// Task is what a person can do with a task, on this machine or on a host. The
// methods are those of [orchestrator.Task] and [runner.Client].
type Task interface {
	CopyLog(context.Context, io.Writer, orchestrator.Tail) error
	Glance(context.Context) (string, error)
	Send(context.Context, runner.Input) (queued bool, err error)
	Kill(context.Context) error
	Question(context.Context) (string, error)
	Decide(ctx context.Context, approved bool) error
}

// Find returns the task with this ID or ID@host. Whether a host has it shows only
// when it is used.
func (s *Set) Find(address string) (Task, error) {
	id, name := SplitID(address)
	if name == "" {
		task, err := s.app.Tasks.Find(id)
		return localTask{task}, err
	}
	host, err := s.Get(name)
	return remoteTask{host, id}, err
}

type localTask struct{ *orchestrator.Task }

func (t localTask) Question(ctx context.Context) (string, error) { return t.Runner().Question(ctx) }

func (t localTask) Decide(ctx context.Context, approved bool) error {
	return t.Runner().Decide(ctx, approved)
}

type remoteTask struct {
	host *Host
	id   string
}

// CopyLog copies the bytes as they are. Filter them before they reach a terminal.
func (t remoteTask) CopyLog(ctx context.Context, w io.Writer, tail orchestrator.Tail) error {
	_, err := ask[any](ctx, t.host, query{Kind: queryLog, Subject: t.id, Tail: tail}, w)
	return err
}

func (t remoteTask) Glance(ctx context.Context) (string, error) { return t.text(ctx, queryGlance) }

func (t remoteTask) Question(ctx context.Context) (string, error) { return t.text(ctx, queryQuestion) }

func (t remoteTask) text(ctx context.Context, kind queryKind) (string, error) {
	text, err := ask[string](ctx, t.host, query{Kind: kind, Subject: t.id}, nil)
	return Inert(text), err
}

func (t remoteTask) Send(ctx context.Context, input runner.Input) (queued bool, err error) {
	return ask[bool](ctx, t.host, query{Kind: querySend, Subject: t.id, Input: &input}, nil)
}

func (t remoteTask) Kill(ctx context.Context) error {
	_, err := t.text(ctx, queryKill)
	return err
}

// taskVariable is set in every task, where an agent may be the one who types.
const taskVariable = "CUEMUX_TASK"

func (t remoteTask) Decide(ctx context.Context, approved bool) error {
	kind := queryRefuse
	if approved {
		kind = queryApprove
	}
	if approved && os.Getenv(taskVariable) != "" {
		return errors.New("approval cannot be given from inside a cuemux task; use a terminal of your own")
	}
	_, err := t.text(ctx, kind)
	return err
}

// Qualify returns an id or target on the host as the near side names it.
func (h *Host) Qualify(id string) string { return id + "@" + h.Name }

// Tasks returns the recent and live tasks in the host's folder, or all that it
// keeps. Ids and panes are qualified, and texts are fit for a terminal.
func (h *Host) Tasks(ctx context.Context, all bool) ([]orchestrator.Summary, error) {
	tasks, err := ask[[]orchestrator.Summary](ctx, h, query{Kind: queryTasks, All: all}, nil)
	toOneLines(reflect.ValueOf(tasks))
	for i := range tasks {
		task := &tasks[i]
		task.ID, task.Project = h.Qualify(task.ID), h.Name+":"+task.Project
		if task.Pane != "" {
			task.Pane = h.Qualify(task.Pane)
		}
	}
	return tasks, err
}
