package tasks

import (
	"context"
	"errors"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients"
	"cuemux/orchestrator/internal/dialect"
	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/orchestrator/userenv"
	"cuemux/panes/runner"
	"cuemux/panes/shell"
	"cuemux/prompts"
	"cuemux/store"
)

// StartForClient starts a command of the client's own shell, as a task that waits until the calling
// process has tied itself to it. An error means that a rule forbids it. Where no task can be
// started and no rule applies, both results are nil, and the client is to run it by itself.
func (ts *Tasks) StartForClient(ctx context.Context, call api.Call, command api.Command) (*Task, error) {
	command.Streamed = true
	if !command.ClientShell.InPlace {
		if t, _, err := ts.Start(ctx, call, command); err == nil {
			return t, nil
		}
	}
	unstarted := launch{Command: command}
	spec := ts.specifyForClient(call, "", unstarted)
	if err := ts.guard.Admit(ctx, call, command, ts.definitionsForClient(ctx, call, unstarted), &spec); err != nil {
		return nil, err
	}
	if spec.Question != "" {
		return nil, errors.New("a rule asks for the person's approval, which cannot be had from here, so nothing was run; use cuemux's zsh tool")
	}
	return nil, nil
}

// specifyForClient adds nothing to what the client would have run: no hook, no deadline,
// and no variable but the task's id.
func (ts *Tasks) specifyForClient(call api.Call, id string, command launch) runner.Spec {
	given := command.ClientShell
	record := store.Record{
		ID: id, Project: ts.config.Project, Dir: call.Folder, Database: ts.config.Database, Machine: store.ThisMachine(), ClientShell: true,
	}
	record.SetCommand(command.Text)
	spec := runner.Spec{
		Home: ts.config.Home, Record: record, Command: given.Script, Shown: shellcmd.Redact(record.Command),
		Shell: given.Program, Startup: shell.Startup{Verbatim: true}, Env: given.Env, Umask: given.Umask, Stdin: runner.FromInput,
		LogLimit: ts.config.Limits.LogBytes, Streamed: true, Tied: true,
	}
	if given.KeepsStdin {
		spec.Stdin = runner.OpenPipe
	}
	return spec
}

// definitionsForClient returns the person's functions and aliases that the command calls, for
// the rules to see. The client loads them by itself.
func (ts *Tasks) definitionsForClient(ctx context.Context, call api.Call, command launch) []string {
	if len(call.Policy.Rules) == 0 {
		return nil
	}
	inherited := ts.user.For(ctx, userenv.Request{Dir: call.Folder})
	choice, _ := dialect.Choose(dialect.Request{
		Text: command.Text, Configured: command.ClientShell.Program, Profile: inherited.Profile, ShellPath: inherited.ShellPath,
	})
	return choice.Definitions
}

// Guarded reports whether the task was started to await a person's approval.
func (t *Task) Guarded() bool { return t.guarded }

// ClientShellNotes counts the output so far as read, since the client has had it, and returns
// the lines to add. There are few, so that the output is as it would be without cuemux.
func (t *Task) ClientShellNotes(ctx context.Context) (notes []string) {
	status, _, err := t.advance(ctx, func(status runner.Status, before store.Position) store.Position {
		return readToEnd(status, t.Log(status), before)
	})
	if err != nil {
		return nil
	}
	t.markReportedAndTrack(api.Caller{}, status)
	result := status.Result
	if result == nil {
		t.pane() // the person will look for it
		return nil
	}
	if result.State == store.Completed && status.Display != nil && prompts.LeftUnanswered(*status.Display, result.ExitCode != 0) {
		notes = append(notes, "it seems to have met the end of its input at a question; cuemux's zsh tool can answer questions")
	}
	notes = append(notes, t.lossNotes(ctx)...)
	if cause := t.cutCause(ctx, status, clients.ClaudeFailureBytes); cause != "" {
		notes = append(notes, cause)
	}
	return notes
}
