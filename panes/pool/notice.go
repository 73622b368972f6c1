package pool

import (
	"os"
	"strconv"
	"strings"
	"time"

	"cuemux/panes/runner"
	"cuemux/panes/tmux"
)

// NoticeMode is the first argument that makes the binary tell a person of a
// task's prompt. The runner adds the others.
const NoticeMode = "__notice"

// NoticeDelays returns how long a password prompt and any other question stay open
// before a person is told, or false if CUEMUX_NOTIFY is off. A question is left to
// the agent first, which seldom has a password.
func NoticeDelays() (password, question time.Duration, on bool) {
	question = time.Minute
	if seconds, err := strconv.ParseFloat(strings.TrimSpace(os.Getenv("CUEMUX_NOTIFY_AFTER")), 64); err == nil && seconds >= 0 {
		question = max(time.Millisecond, time.Duration(min(seconds, 1e9)*float64(time.Second)))
	}
	switch strings.ToLower(strings.TrimSpace(os.Getenv("CUEMUX_NOTIFY"))) {
	case "off", "0", "false", "no":
		return 0, 0, false
	}
	return min(5*time.Second, question), question, true
}

// notice returns what a runner starts for an open prompt. Its environment is this
// process's and not the task's, which the agent chooses.
func (l *launcher) notice() *runner.Notice {
	password, question, on := NoticeDelays()
	if !on {
		return nil
	}
	env := append(tmux.LoginEnv(os.Environ()),
		"CUEMUX_HOME="+string(l.Home), "CUEMUX_TMUX_SOCKET="+l.Tmux.Socket, "CUEMUX_TMUX="+os.Getenv("CUEMUX_TMUX"),
		"CUEMUX_CONFIG="+l.SettingsPath)
	return &runner.Notice{Command: []string{l.program.name, NoticeMode}, Env: env, PasswordAfter: password, QuestionAfter: question}
}
