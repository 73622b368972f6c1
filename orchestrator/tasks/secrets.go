package tasks

import (
	"strings"

	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/panes/runner"
	"cuemux/store"
)

// addSecrets tells a runner what to mask, and masks the record. It returns the command as it is kept.
func (ts *Tasks) addSecrets(spec *runner.Spec, command string) string {
	env := strings.Split(string(spec.Env), "\x00")
	if name := spec.Record.Session; name != "" {
		session, _ := ts.config.Home.Session(ts.config.Project, name)
		env = append(env, ts.sessionSecrets(session)...)
	}
	masker := ts.user.MaskerFor(spec.Record.Dir, command, env)
	spec.Secrets, spec.Record.Description = masker.Set(), masker.String(spec.Record.Description)
	if masked := masker.String(command); masked != command {
		command = masked
		spec.Record.SetCommand(masked)
		spec.Shown = shellcmd.Redact(spec.Record.Command)
	}
	return command
}

// sessionSecrets returns a session's variables that may be secrets as NAME=value, and notes its passwords.
func (ts *Tasks) sessionSecrets(session store.Session) (env []string) {
	for key, origin := range session.Origins {
		name, isVariable := strings.CutPrefix(key, "variable ")
		if !isVariable || !origin.Secret {
			continue
		}
		_, assignment, _ := strings.Cut(string(session.Definitions[key]), " "+name+"=")
		if words, _ := shellcmd.Fields("=" + assignment); len(words) == 1 {
			if env = append(env, name+words[0]); origin.Typed {
				ts.user.NotePassword(words[0][1:])
			}
		}
	}
	return env
}
