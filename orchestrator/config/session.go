package config

import (
	"os"
	"strconv"
	"sync"

	"cuemux/panes/shell"
	"cuemux/panes/tmux"
)

// FirstWindowMode is the argument that makes the binary the first window of a
// project's tmux session.
const FirstWindowMode = "__first-window"

// Program returns the path of this binary, as it was when first asked for.
var Program = sync.OnceValue(func() string {
	program, _ := os.Executable()
	return program
})

// TmuxSession describes the project's tmux session.
func (c Config) TmuxSession() tmux.SessionRequest {
	window := []string{
		"/usr/bin/env", "CUEMUX_HOME=" + string(c.Home), "ALAN_DB_PATH=" + c.Database,
		"CUEMUX_SESSION=" + c.Session, "CUEMUX_IDLE_SESSION=" + c.Limits.IdleSession.String(),
		"CUEMUX_ITERM=" + strconv.FormatBool(!c.NoITerm), "CUEMUX_AGENTS=" + c.AgentsPath, "CUEMUX_CONFIG=" + c.SettingsPath,
	}
	// The shell is there because env would take a path with "=" in it for a variable.
	window = append(window, "/bin/sh", "-c", `exec "$0" "$@"`, Program())
	status := "cd " + shell.Quote(c.Project) + " && exec"
	for _, word := range window {
		status += " " + shell.Quote(word)
	}
	return tmux.SessionRequest{Project: c.Project, Name: c.Session, FirstWindow: append(window, FirstWindowMode), WorkersStatus: status + " status --here"}
}
