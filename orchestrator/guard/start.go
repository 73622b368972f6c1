package guard

// The guard applies the user's rules and sandbox wherever an agent's text can
// reach a shell. Each check comes before anything is locked or changed, because
// asking the person ends the call, and the client then repeats it.
//
//	guard.go          commands and workers
//	guard_typing.go   text and keys for a terminal; guard_reader.go finds what reads them
//	guard_policy.go   the rules and the sandbox that apply to a call
//	guard_ask.go      the person's approval, of a question from guard_question.go
//	guard_sandbox.go  a command's sandbox

import (
	"context"
	"errors"
	"fmt"

	"cuemux/orchestrator/internal/rules"
	"cuemux/panes/runner"
)

type (
	// ownKey marks the context of a command that is cuemux's own. Its value is
	// the question that the command waits on, or "".
	ownKey struct{}
	// clearedKey marks the context of a call whose every step has been approved.
	clearedKey struct{}
)

func isCleared(ctx context.Context) bool { return ctx.Value(clearedKey{}) != nil }

// StartOwn starts a command that cuemux itself wrote, such as a sign-in to a
// host. No rule or sandbox applies to it, and only a person can type into it.
func (ts *Tasks) StartOwn(ctx context.Context, command Command) (*Task, []string, error) {
	return ts.Start(context.WithValue(ctx, ownKey{}, ""), command)
}

// guardStart refuses a command, or adds to its spec the sandbox and any question
// that the task must put to a person.
func (ts *Tasks) guardStart(ctx context.Context, command Command, spec *runner.Spec) error {
	if text, own := ctx.Value(ownKey{}).(string); own {
		spec.Question, spec.Record.PersonOnly = text, true
		return nil
	}
	p, err := ts.config.policy(ctx)
	if err != nil || p.isEmpty() {
		return err
	}
	script := rules.Script{Text: command.Text, Env: command.Env, Definitions: ts.definitions(command.Session)}
	q := question{action: "Run this command", text: command.Text, dir: spec.Record.Dir, env: command.Env}
	if command.Stdin != nil {
		script.Stdin, q.stdin = *command.Stdin, *command.Stdin
	}
	if err := q.add(rules.Check(script, p.rules...)); err != nil {
		return fmt.Errorf("%w; nothing was run", err)
	}
	switch {
	case !p.confines() || isCleared(ctx):
	case command.Unconfined && command.Session != "":
		// The person would not see the functions and variables that it brings.
		return errors.New("a command outside the sandbox cannot use a session, which confined commands can change; nothing was run")
	case command.Unconfined:
		q.reasons = append(q.reasons, "it would run outside the sandbox")
	default:
		if p.clientSandboxLost {
			q.reasons = append(q.reasons, "the client's own sandbox cannot be applied on this host, so it would run in the project sandbox")
		}
		if err := ts.confine(ctx, p, spec); err != nil {
			return fmt.Errorf("the sandbox cannot be set up: %w; nothing was run", err)
		}
	}
	approved, err := q.elicit(ctx)
	if err == nil && !approved {
		spec.Question = q.String()
	}
	return err
}

// Worker is a worker that is about to be started.
type Worker struct {
	Label, Dir string
	// Command starts it, and Setup runs before it. Both are shell text.
	Command, Setup string
	// Prompt is the first text that it will be sent.
	Prompt string
}

// GuardWorker refuses a worker that a rule denies, and has the person approve
// it where a rule or the sandbox demands that. Nothing that is done with the
// returned context is asked about again, or confined.
func (ts *Tasks) GuardWorker(ctx context.Context, worker Worker) (context.Context, error) {
	p, err := ts.config.policy(ctx)
	if err != nil || p.isEmpty() {
		return ctx, err
	}
	q := question{action: fmt.Sprintf("Start the worker %q", worker.Label), text: worker.Command, dir: worker.Dir, setup: worker.Setup, prompt: worker.Prompt}
	known := ts.definitions("")
	// The prompt counts as stdin, which is checked if the worker is a shell.
	for _, script := range []rules.Script{{Text: worker.Setup, Definitions: known}, {Text: worker.Command, Stdin: worker.Prompt, Definitions: known}} {
		if err := q.add(rules.Check(script, p.rules...)); err != nil {
			return ctx, fmt.Errorf("%w; nothing was started", err)
		}
	}
	if p.confines() && p.overMCP {
		q.reasons = append(q.reasons, "a worker and its setup run outside the sandbox")
	}
	if err := ts.approve(ctx, q); err != nil {
		return ctx, err
	}
	return context.WithValue(ctx, clearedKey{}, true), nil
}

// definitions returns the variables, functions and aliases that a command's shell starts with.
func (ts *Tasks) definitions(session string) (definitions []string) {
	if session == "" {
		return nil
	}
	saved, _ := ts.config.Home.Session(ts.config.Project, session)
	for _, definition := range saved.Definitions {
		definitions = append(definitions, string(definition))
	}
	return definitions
}
