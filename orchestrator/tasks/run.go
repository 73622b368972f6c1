package tasks

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"cuemux/orchestrator/memory"
	"cuemux/panes/proc"
)

// maxText bounds a command, its stdin and one input.
const maxText = 8 << 20

// Command is something to run.
type Command struct {
	Text, Description string
	// Timeout is the default one when 0. A Background command has none.
	Timeout    time.Duration
	Background bool
	PTY        bool
	Dir        string
	// Env holds NAME=value entries.
	Env []string
	// Stdin, if set, is all that the command can read.
	Stdin   *string
	Session string
	// Shell is zsh, bash or sh, or empty for the session's or the default one.
	Shell string
	// Streamed holds output back for a caller that attaches to get it exactly.
	Streamed bool
	// Unconfined runs it outside the sandbox, if the person approves.
	Unconfined bool
	// NoWake keeps the task's events from starting a turn in the client.
	NoWake bool

	// poll is how the caller will wait for it.
	poll Poll
	// definitions holds the code of each of the person's functions and aliases that its shell will have.
	definitions []string
}

// Run starts a command and replies when the poll says so.
func (ts *Tasks) Run(ctx context.Context, command Command, poll Poll) (Reply, error) {
	poll.began = time.Now()
	if poll.Port != 0 {
		var err error
		if poll.portInUse, err = proc.Listening(poll.Port); err != nil {
			return Reply{}, fmt.Errorf("wait_port: %w", err)
		}
	}
	command.poll = poll
	t, notes, err := ts.Start(ctx, command)
	if err != nil {
		return Reply{}, err
	}
	// Most commands are over before it would pay to ask the runner.
	const shortCommand = 20 * time.Millisecond
	select {
	case <-t.over:
	case <-time.After(min(shortCommand, poll.Wait)):
		poll.Wait -= min(shortCommand, poll.Wait)
	}
	reply, err := t.pollOnce(ctx, poll)
	if err != nil {
		// The client has not learnt of the task, so its next reply tells of the end.
		ts.track(t, interest{noWake: true})
		return Reply{ID: t.record.ID}, err
	}
	reply.Notes = append(notes, reply.Notes...)
	return reply, nil
}

// Start starts a command, and returns notes on how it was started.
func (ts *Tasks) Start(ctx context.Context, command Command) (*Task, []string, error) {
	if err := command.check(); err != nil {
		return nil, nil, err
	}
	settings, err := ts.config.Settings()
	if err != nil {
		return nil, nil, fmt.Errorf("nothing was run, since the settings may hold a rule: %w", err)
	}
	folder, err := ts.newFolder(ctx)
	if err != nil {
		return nil, nil, err
	}
	spec, notes, err := ts.specify(ctx, folder.ID, &command, settings)
	if err != nil {
		return nil, nil, err
	}
	if err := ts.guardStart(ctx, command, &spec); err != nil {
		return nil, nil, err
	}
	if err := ts.reserve(ctx, folder.ID); err != nil {
		return nil, nil, err
	}
	var t *Task
	defer func() { ts.register(folder.ID, t) }()

	run := memory.Run{
		TaskID: folder.ID, Project: spec.Record.Project, Command: command.Text,
		Timeout: spec.Record.Timeout, TimeoutChosen: command.Timeout > 0, LongestTimeout: ts.config.MaxTimeout,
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
	t.lease = lease
	return t, append(append(notes, ts.startNotes(command, spec)...), warnings...), nil
}

func checkText(name, text string) error {
	if len(text) > maxText {
		return fmt.Errorf("%s is above the limit of %d MB; put the data in a file", name, maxText>>20)
	}
	return nil
}

func (c Command) check() error {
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
