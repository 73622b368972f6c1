package pool

import (
	"os"
	"time"

	"cuemux/panes/runner"
	"cuemux/panes/tmux"
)

// NoticeMode is the first argument that makes the binary tell a person of a
// task's prompt. The runner adds the others.
const NoticeMode = "__notice"

// Notices says when a person is told of an open prompt.
type Notices struct {
	Off bool
	// After is how long a question must be open before the person is told. Until then the agent
	// may answer it.
	After time.Duration
}

// AfterPassword is the same for a password, which the agent seldom has.
func (n Notices) AfterPassword() time.Duration { return min(5*time.Second, n.After) }

// notice returns what a runner starts for an open prompt. Its environment is this
// process's and not the task's, which the agent chooses.
func (l *launcher) notice() *runner.Notice {
	if l.Notices.Off {
		return nil
	}
	env := append(tmux.LoginEnv(os.Environ()),
		"CUEMUX_HOME="+string(l.Home), "CUEMUX_TMUX_SOCKET="+l.Tmux.Socket, "CUEMUX_TMUX="+os.Getenv("CUEMUX_TMUX"),
		"CUEMUX_CONFIG="+l.SettingsPath)
	return &runner.Notice{Command: []string{l.program.name, NoticeMode}, Env: env, PasswordAfter: l.Notices.AfterPassword(), QuestionAfter: l.Notices.After}
}
