package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/memory"
	"cuemux/panes/proc"
)

// maxText bounds a command, its stdin and one input.
const maxText = 8 << 20

// launch is a command on its way to a runner.
type launch struct {
	api.Command
	// poll is how the caller will wait for it.
	poll Poll
	// own marks a command that cuemux itself wrote, and question is what it asks the person first.
	own      bool
	question string
}

// Run carries out [api.Run].
func (ts *Tasks) Run(ctx context.Context, call api.Call, request api.Run) (api.Reply, error) {
	usual := ts.defaults.Wait
	if request.Background {
		usual = config.BackgroundWait
	}
	poll, err := newPoll(call, request.Wait, usual)
	if err != nil {
		return api.Reply{}, err
	}
	poll.began = time.Now()
	if request.Timeout, poll.notes = inSeconds(request.Timeout); request.Timeout > 0 && !request.Background {
		ts.waitOut(&poll, request.Timeout+timeToEnd)
	}
	if poll.Port != 0 {
		if poll.portInUse, err = proc.Listening(poll.Port); err != nil {
			return api.Reply{}, fmt.Errorf("wait_port: %w", err)
		}
	}
	t, notes, err := ts.start(ctx, call, launch{Command: request.Command, poll: poll})
	if err != nil {
		return api.Reply{}, err
	}
	// Most commands end within this time, which saves asking the runner for a status.
	const shortCommand = 20 * time.Millisecond
	select {
	case <-t.over:
	case <-time.After(min(shortCommand, poll.Wait)):
		poll.Wait -= min(shortCommand, poll.Wait)
	}
	reply, err := t.pollOnce(ctx, poll)
	if err != nil {
		// The client has not learnt of the task, so its next reply tells of the end.
		ts.track(t, "", true)
		return api.Reply{ID: t.Ref()}, err
	}
	reply.Notes = slices.Concat(poll.notes, notes, reply.Notes)
	return reply, nil
}

// Start starts a command, and returns notes on how it was started.
func (ts *Tasks) Start(ctx context.Context, call api.Call, command api.Command) (*Task, []string, error) {
	return ts.start(ctx, call, launch{Command: command})
}

// start is the only way to a runner.
func (ts *Tasks) start(ctx context.Context, call api.Call, command launch) (*Task, []string, error) {
	if err := command.check(); err != nil {
		return nil, nil, err
	}
	folder, err := ts.newFolder(call.NewTask)
	if err != nil {
		return nil, nil, err
	}
	spec, definitions, notes, err := ts.specify(ctx, call, folder.ID, command)
	if err != nil {
		return nil, nil, err
	}
	kept := ts.addSecrets(&spec, command.Text)
	if err := ts.guard.Admit(ctx, call, command.Command, definitions, &spec); err != nil {
		return nil, nil, err
	}
	spec.Checkpoint = checkpointFor(call, command, spec.Record.Dir, definitions)
	if err := ts.reserve(ctx, folder.ID); err != nil {
		return nil, nil, err
	}
	var t *Task
	defer func() {
		ts.register(folder.ID, t)
		// A tied task starts only after its caller has connected, so waiting here would never end.
		if t != nil && spec.Checkpoint != nil && !spec.Tied {
			t.awaitCheckpoint(ctx)
		}
	}()

	run := memory.Run{
		TaskID: folder.ID, Project: spec.Record.Project, Command: kept,
		Timeout: cmp.Or(spec.Record.StuckAfter, spec.Record.Timeout), TimeoutChosen: command.Timeout > 0, LongestTimeout: ts.config.MaxTimeout,
	}
	warnings, err := ts.history.admit(run)
	if err != nil {
		return nil, nil, err
	}
	lease, err := ts.pool.Start(ctx, spec)
	if err != nil {
		ts.history.memory.Withdraw(run)
		return nil, nil, fmt.Errorf("the command was not started: %w", err)
	}
	spec.Record.Runner, spec.Record.Started = lease.Runner, lease.Started
	t = newTask(ts, folder, spec.Record)
	t.lease, t.guarded, t.writesNothing = lease, spec.Question != "", spec.Checkpoint == nil
	ts.beginFolderMove(call, command, folder.ID)
	return t, append(append(notes, ts.startNotes(call, command, spec)...), warnings...), nil
}

func checkText(name, text string) error {
	if len(text) > maxText {
		return fmt.Errorf("%s is above the limit of %d MB; put the data in a file", name, maxText>>20)
	}
	return nil
}

func (c launch) check() error {
	const longestName = 1024
	switch {
	case strings.TrimSpace(c.Text) == "":
		return errors.New("the command is empty; give the shell code to run")
	case strings.ContainsRune(c.Text, 0):
		return errors.New(`the command holds a NUL character, which no shell takes; write it as $'\0', or use stdin`)
	case len(c.Session) > longestName:
		return fmt.Errorf("session: the name is above the limit of %d bytes; give a short one", longestName)
	case c.Stdin != nil && len(*c.Stdin) > maxText:
		return checkText("stdin", *c.Stdin)
	}
	return checkText("the command", c.Text)
}
