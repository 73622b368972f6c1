package tasks

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/environ"
	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/orchestrator/userenv"
	"cuemux/panes/runner"
	"cuemux/panes/shell"
	"cuemux/prompts"
	"cuemux/store"
)

// specify turns a command into what a runner needs. definitions holds the variables,
// functions and aliases that its shell will start with.
func (ts *Tasks) specify(ctx context.Context, call api.Call, id string, command launch) (spec runner.Spec, definitions, notes []string, err error) {
	overridden, err := envNames(command.Env)
	if err != nil {
		return spec, nil, nil, err
	}
	var session store.Session
	if command.Session != "" {
		if session, err = ts.config.Home.Session(ts.config.Project, command.Session); err != nil {
			return spec, nil, nil, err
		}
	}
	sh, err := ts.shellFor(command, session)
	if err != nil {
		return spec, nil, nil, err
	}
	dir, err := ts.folderFor(call, command, session)
	if err != nil {
		return spec, nil, nil, err
	}
	inherited := ts.user.For(ctx, userenv.Request{
		Shell: sh, Dir: dir, Code: command.Text + "\n" + sessionFunctions(session), ExtraPath: ownPath(command, session), Confined: call.Policy.Confines(),
	})
	definitions = inherited.Each
	for _, definition := range session.Definitions {
		definitions = append(definitions, string(definition))
	}
	env := ts.environment(inherited.Env, id, dir, command)
	timeout, notes := ts.timeoutFor(command)
	record := store.Record{
		ID: id, Project: ts.config.Project, Description: prompts.Printable(command.Description, 200),
		Dir: dir, Session: command.Session, PTY: command.PTY, Database: ts.config.Database, Machine: store.ThisMachine(),
		Timeout: timeout, DefaultTimeout: timeout > 0 && command.Timeout == 0, NoWake: command.NoWake, PersonOnly: command.own,
	}
	record.SetCommand(command.Text)
	spec = runner.Spec{
		Home: ts.config.Home, Record: record, Command: []byte(command.Text), Shown: shellcmd.Redact(record.Command),
		Shell: string(sh), Env: []byte(strings.Join(env, "\x00")), Overridden: overridden, Umask: ts.umask,
		TerminalVariables: terminalVariables(env, overridden), PromptPause: ts.promptPauseFor(command),
		Startup:  shell.Startup{LiteralWords: true, Definitions: []byte(inherited.Definitions)},
		LogLimit: ts.config.Limits.LogBytes, Streamed: command.Streamed, Question: command.question,
		// Test runners start to watch when stdin is a terminal, and would never end.
		Watchers: !command.Background,
	}
	if spec.Stdin = stdinFor(command); spec.Stdin == runner.FromInput {
		spec.Input = []byte(*command.Stdin)
	}
	return spec, definitions, append(inherited.Notes, notes...), nil
}

// sessionFunctions returns the code of a session's functions and aliases, which may call the person's.
func sessionFunctions(session store.Session) string {
	var code strings.Builder
	for key, definition := range session.Definitions {
		if strings.HasPrefix(key, "alias ") {
			_, definition, _ = bytes.Cut(definition, []byte("="))
		}
		if !strings.HasPrefix(key, "variable ") {
			code.Write(append(definition, '\n'))
		}
	}
	return code.String()
}

// ownPath returns the folders of a PATH that the command or its session sets.
func ownPath(command launch, session store.Session) string {
	_, value, _ := strings.Cut(string(session.Definitions["variable PATH"]), "=")
	return environ.Lookup(command.Env, "PATH") + ":" + strings.Trim(value, "'\"\n")
}

func stdinFor(command launch) runner.Stdin {
	switch {
	case command.Stdin != nil:
		return runner.FromInput
	case command.Streamed && !command.PTY:
		return runner.OpenPipe
	}
	return runner.FromTerminal
}

// shellFor returns the shell that the command names, else its session's, else
// the default. A session cannot change shells, since its state is shell code.
func (ts *Tasks) shellFor(command launch, session store.Session) (shell.Shell, error) {
	usual, err := ts.shell()
	wanted := command.Shell
	if wanted == "" && ts.config.Shell == "" {
		wanted = session.Shell
	}
	hasState := len(session.Definitions) > 1 || len(session.Definitions) == 1 && session.Definitions["variable OLDPWD"] == nil
	if command.Shell != "" && command.Shell != session.Shell && hasState {
		return "", fmt.Errorf("shell: session %.40q holds the state of %s, which %s cannot read; use another session, or leave out shell",
			command.Session, session.Shell, command.Shell)
	}
	if wanted == "" || err == nil && usual.Dialect() == wanted {
		return usual, err
	}
	if named, missing := shell.Find(wanted); missing == nil {
		return named, nil
	} else if command.Shell != "" {
		return "", fmt.Errorf("shell: %.40s is not installed; leave out shell", wanted)
	}
	return usual, err
}
