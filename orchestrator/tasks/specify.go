package tasks

import (
	"context"
	"fmt"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/dialect"
	"cuemux/orchestrator/internal/environ"
	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/orchestrator/userenv"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// specify turns a command into what a runner needs. definitions holds the variables,
// functions and aliases that its shell will start with.
func (ts *Tasks) specify(ctx context.Context, call api.Call, id string, command launch) (spec runner.Spec, definitions, notes []string, err error) {
	if command.ClientShell != nil {
		return ts.specifyForClient(call, id, command), ts.definitionsForClient(ctx, call, command), nil, nil
	}
	overridden, err := envNames(command.Env)
	if err != nil {
		return spec, nil, nil, err
	}
	session, err := ts.sessionFor(command.Session)
	if err != nil {
		return spec, nil, nil, err
	}
	dir, err := ts.folderFor(call, command, session)
	if err != nil {
		return spec, nil, nil, err
	}
	inherited := ts.user.For(ctx, userenv.Request{Dir: dir, Confined: call.Policy.Confines(), Policy: call.Policy.Environment})
	choice, err := dialect.Choose(dialect.Request{
		Text: command.Text, Named: command.Shell, Configured: ts.config.Shell, Session: session, Profile: inherited.Profile,
		ShellPath: inherited.ShellPath, Path: environ.Lookup(command.Env, "PATH") + ":" + environ.Lookup(inherited.Env, "PATH"),
	})
	if err != nil {
		return spec, nil, nil, err
	}
	if choice.Shortfall != "" {
		inherited.Notes = append(inherited.Notes, ts.once.Note(choice.Shortfall)...)
	}
	definitions = choice.Definitions
	for _, definition := range session.Definitions {
		definitions = append(definitions, string(definition))
	}
	env := ts.environment(inherited.Env, id, dir, command)
	record := store.Record{
		ID: id, Project: ts.config.Project, Description: prompts.Printable(command.Description, 200),
		Dir: dir, Session: command.Session, PTY: command.PTY, Database: ts.config.Database, Machine: store.ThisMachine(),
		NoWake: command.NoWake, PersonOnly: command.own, Agent: call.Policy.Agent,
	}
	record.Yielded = !call.Caller.OverMCP && !command.poll.began.IsZero()
	notes = ts.setLimits(&record, command)
	record.SetCommand(command.Text)
	spec = runner.Spec{
		Home: ts.config.Home, Record: record, Command: []byte(command.Text), Shown: shellcmd.Redact(record.Command),
		Shell: string(choice.Shell), Env: []byte(strings.Join(env, "\x00")), Overridden: overridden, Umask: ts.umask,
		TerminalVariables: terminalVariables(env, overridden), PromptPause: ts.promptPauseFor(command),
		Startup:  choice.Startup,
		LogLimit: ts.config.Limits.LogBytes, Streamed: command.Streamed, Question: command.question,
		Watchers: true,
	}
	if spec.Stdin = stdinFor(command, dir); command.Stdin != nil {
		spec.Input = []byte(*command.Stdin)
	}
	keepUnfiltered(&spec)
	return spec, definitions, append(inherited.Notes, notes...), nil
}

// sessionFor returns a session's state. If the session has expired or lost variables, one command
// is refused, since the command may count on its folder or variables.
func (ts *Tasks) sessionFor(name string) (store.Session, error) {
	if name == "" {
		return store.Session{}, nil
	}
	session, err := ts.config.Home.Session(ts.config.Project, name)
	if err != nil || !session.Expired && len(session.Lost) == 0 {
		return session, err
	}
	fate, next := "has expired, with its folder and variables", "starts afresh"
	if !session.Expired {
		fate, next = "has lost "+someOf(session.Lost)+", since what may be a secret does not outlive a restart of the machine", "has all else"
	}
	if err := ts.config.Home.UpdateSession(ts.config.Project, name, store.Session{}); err != nil {
		return session, fmt.Errorf("session %.40q %s, and cannot be saved (%w); nothing was run", name, fate, err)
	}
	return session, fmt.Errorf("nothing was run: session %.40q %s; its next command %s", name, fate, next)
}

func stdinFor(command launch, dir string) runner.Stdin {
	switch {
	case command.Stdin != nil:
		return runner.FromInput
	case command.Streamed && !command.PTY:
		return runner.OpenPipe
	case !command.PTY && !command.Background && shellcmd.WatchesAtATerminal(command.Text, dir):
		return runner.FromInput // The client's own shell gives tests no input either.
	}
	return runner.FromTerminal
}
