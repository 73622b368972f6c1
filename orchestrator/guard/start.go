package guard

import (
	"context"
	"errors"
	"fmt"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/rules"
	"cuemux/orchestrator/userenv"
	"cuemux/panes/runner"
)

// Admit refuses a command, or adds to its spec the sandbox and any question that
// the task must put to a person. definitions holds the variables, functions and
// aliases that its shell will start with.
func (g *Guard) Admit(ctx context.Context, call api.Call, command api.Command, definitions []string, spec *runner.Spec) error {
	p := call.Policy
	if !p.Resolved {
		return errUnresolved
	}
	script := rules.Script{Text: command.Text, Dir: spec.Record.Dir, Env: command.Env, Definitions: definitions}
	q := question{action: "Run this command", text: command.Text, dir: spec.Record.Dir, env: command.Env}
	if command.Stdin != nil {
		script.Stdin, q.stdin = *command.Stdin, *command.Stdin
	}
	if err := g.refuseKeysWhileAsking(ctx, script); err != nil || p.IsEmpty() {
		return err
	}
	if err := q.add(rules.Check(script, p.Rules...)); err != nil {
		return fmt.Errorf("%w; nothing was run", err)
	}
	switch {
	case !p.Confines() || p.Approved:
	case command.Unconfined && command.Session != "":
		// The question would not show the functions and variables that the session brings.
		return errors.New("a command outside the sandbox cannot use a session, which confined commands can change; nothing was run")
	case command.Unconfined:
		q.reasons = append(q.reasons, "it would run outside the sandbox")
	default:
		if p.ClientSandboxLost {
			q.reasons = append(q.reasons, "the client's own sandbox cannot be applied on this host, so it would run in the project sandbox")
		}
		if err := g.confine(call, spec); err != nil {
			if p.Sandbox.Follows != "" {
				err = fmt.Errorf("%w. It is on because %s's own is", err, p.Sandbox.Follows)
			}
			return fmt.Errorf("the sandbox cannot be set up: %w; nothing was run", err)
		}
	}
	approved, err := q.elicit(call)
	if err == nil && !approved {
		spec.Question, spec.Recheck = q.String(), g.recheck(call, script)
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

// AdmitWorker refuses a worker that a rule denies, and has the person approve it
// where a rule or the sandbox demands that. Nothing that is done with the returned
// call is asked about again, or confined.
func (g *Guard) AdmitWorker(ctx context.Context, call api.Call, worker Worker) (api.Call, error) {
	p := call.Policy
	if !p.Resolved {
		return call, errUnresolved
	} else if p.IsEmpty() {
		return call, nil
	}
	q := question{action: fmt.Sprintf("Start the worker %q", worker.Label), text: worker.Command, dir: worker.Dir, setup: worker.Setup, prompt: worker.Prompt}
	known := g.personsDefinitions(ctx, call, worker.Dir, worker.Setup+"\n"+worker.Command+"\n"+worker.Prompt)
	// The prompt counts as stdin, which is checked if the worker is a shell.
	for _, script := range []rules.Script{{Text: worker.Setup, Dir: worker.Dir, Definitions: known}, {Text: worker.Command, Dir: worker.Dir, Stdin: worker.Prompt, Definitions: known}} {
		if err := q.add(rules.Check(script, p.Rules...)); err != nil {
			return call, fmt.Errorf("%w; nothing was started", err)
		}
	}
	if p.Confines() && call.Caller.OverMCP {
		q.reasons = append(q.reasons, "a worker and its setup run outside the sandbox")
	}
	err := g.approve(ctx, call, q)
	call.Policy.Approved = err == nil
	return call, err
}

// personsDefinitions returns those of the person's functions and aliases that code calls.
func (g *Guard) personsDefinitions(ctx context.Context, call api.Call, dir, code string) []string {
	return g.user.For(ctx, userenv.Request{Dir: dir, Code: code, Confined: call.Policy.Confines()}).Each
}
