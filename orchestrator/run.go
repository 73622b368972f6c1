package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/orchestrator/memory"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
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
	// Streamed holds output back for a caller that attaches to get it exactly.
	Streamed bool
	// Unconfined runs it outside the sandbox, if the person approves.
	Unconfined bool
}

// Run starts a command and replies when the poll says so.
func (ts *Tasks) Run(ctx context.Context, command Command, poll Poll) (Reply, error) {
	t, notes, err := ts.Start(ctx, command)
	if err != nil {
		return Reply{}, err
	}
	// Most commands are over before it would pay to ask the runner.
	const moment = 8 * time.Millisecond
	select {
	case <-t.over:
	case <-time.After(min(moment, poll.Wait)):
		poll.Wait -= min(moment, poll.Wait)
	}
	reply, err := t.Poll(ctx, poll)
	if err != nil {
		ts.noteYielded(t)
		return Reply{ID: t.record.ID}, err
	}
	reply.Notes = append(notes, reply.Notes...)
	return reply, nil
}

// Start starts a command, and returns notes on how it was started.
func (ts *Tasks) Start(ctx context.Context, command Command) (*Task, []string, error) {
	folder, err := ts.newFolder(ctx)
	if err != nil {
		return nil, nil, err
	}
	spec, notes, err := ts.specify(folder.ID, command)
	if err != nil {
		return nil, nil, err
	}
	if err := ts.reserve(ctx, folder.ID); err != nil {
		return nil, nil, err
	}
	var t *Task
	defer func() { ts.register(folder.ID, t) }()

	run := memory.Run{TaskID: folder.ID, Project: spec.Record.Project, Command: command.Text, Timeout: spec.Record.Timeout}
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
	return t, append(notes, warnings...), nil
}

func checkText(name, text string) error {
	if len(text) > maxText {
		return fmt.Errorf("%s is above the limit of %d MB; put the data in a file", name, maxText>>20)
	}
	return nil
}

func (c Command) check() error {
	switch {
	case strings.TrimSpace(c.Text) == "":
		return errors.New("the command is empty; give the shell code to run")
	case strings.ContainsRune(c.Text, 0):
		return errors.New(`the command holds a NUL character, which no shell takes; write it as $'\0', or use stdin`)
	case c.Stdin != nil && len(*c.Stdin) > maxText:
		return checkText("stdin", *c.Stdin)
	}
	return checkText("the command", c.Text)
}

// specify turns a command into what a runner needs.
func (ts *Tasks) specify(id string, command Command) (spec runner.Spec, notes []string, err error) {
	if err := command.check(); err != nil {
		return spec, nil, err
	}
	sh, err := ts.shell()
	if err != nil {
		return spec, nil, err
	}
	dir, dirNotes, err := ts.folderFor(command)
	if err != nil {
		return spec, nil, err
	}
	env, overridden, err := environment(dir, command)
	if err != nil {
		return spec, nil, err
	}
	timeout, timeNotes := ts.timeoutFor(command)
	record := store.Record{
		ID: id, Project: ts.config.Project, Description: prompts.Printable(command.Description, 200),
		Dir: dir, Session: command.Session, PTY: command.PTY, Timeout: timeout, Database: ts.config.Database,
	}
	record.SetCommand(command.Text)
	spec = runner.Spec{
		Home: ts.config.Home, Record: record, Command: []byte(command.Text), Shown: shellcmd.Redact(record.Command),
		Shell: string(sh), Env: []byte(strings.Join(env, "\x00")), Overridden: overridden, Umask: ts.umask,
		LogLimit: ts.config.Limits.LogBytes, Streamed: command.Streamed,
	}
	if command.Stdin != nil {
		spec.Stdin, spec.Input = runner.FromInput, []byte(*command.Stdin)
	} else if command.PTY || !command.Streamed && shellcmd.SearchesStdin(command.Text) {
		// With a terminal for stdin rg searches the folder, and a prompt still works.
		spec.Stdin = runner.FromTerminal
	}
	return spec, append(append(dirNotes, timeNotes...), ts.shellNote(sh)...), nil
}

func (ts *Tasks) timeoutFor(command Command) (timeout time.Duration, notes []string) {
	switch longest := ts.config.MaxTimeout; {
	case command.Background && command.Timeout > 0:
		return 0, []string{"timeout was ignored: a background task has no deadline"}
	case command.Background:
		return 0, nil
	case command.Timeout == 0:
		return ts.config.DefaultTimeout, nil
	case command.Timeout > longest:
		return longest, []string{fmt.Sprintf("timeout was lowered to %gs (NEVERHANG_TIMEOUT_MAX); a background task has none", longest.Seconds())}
	}
	return command.Timeout, nil
}

// reserve takes one of the project's places for live tasks. register must follow.
func (ts *Tasks) reserve(ctx context.Context, id string) error {
	list := store.Live(ts.config.Project)
	if ts.tryReserve(list, id) {
		return nil
	}
	ts.summarize(ctx, ts.config.Home.Tasks(list)) // takes the dead off the list
	if ts.tryReserve(list, id) {
		return nil
	}
	return fmt.Errorf("this project is at its limit of %d live tasks (CUEMUX_MAX_TASKS); zsh_tasks lists them and zsh_kill ends one",
		ts.config.Limits.LiveTasks)
}

func (ts *Tasks) tryReserve(list store.List, id string) bool {
	listed := ts.config.Home.Tasks(list)
	ts.mu.Lock()
	defer ts.mu.Unlock()
	count := len(ts.starting)
	for _, t := range ts.live { // a runner lists its task only after it has started it
		if t.lease != nil && !t.isOver() {
			count++
		}
	}
	for _, folder := range listed {
		if t := ts.live[folder.ID]; !ts.starting[folder.ID] && (t == nil || t.lease == nil) {
			count++
		}
	}
	if int64(count) >= ts.config.Limits.LiveTasks {
		return false
	}
	ts.starting[id] = true
	return true
}

// register turns a reserved place into a live task, or with nil gives it up.
func (ts *Tasks) register(id string, t *Task) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if delete(ts.starting, id); t == nil {
		return
	}
	ts.live[t.record.ID] = t
	go func() {
		ended := false
		if !t.lease.Follow(func(status runner.Status) {
			if t.observe(status); status.Result != nil && !ended {
				ended = true
				ts.history.ended(t, *status.Result)
			}
		}) {
			t.endAsLost()
		}
		ts.retire(t)
		ts.sweepIfDue()
	}()
}
