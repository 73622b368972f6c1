package early

import (
	"cmp"
	"os"
	"path/filepath"

	"cuemux/cmd/cuemux/internal/prefix"
	"cuemux/store"
)

// Each command of Claude Code's Bash starts this binary. If its server answers, that is
// all. Else the process goes on to main, and starts the task by itself.
func init() {
	if len(os.Args) != 2 || os.Args[1] != prefix.Mode {
		return
	}
	unanswered := make(chan struct{})
	go func() { // as for a runner, off the main thread
		defer close(unanswered)
		call := prefix.ThisCall()
		if call == nil {
			os.Exit(0)
		}
		// Any other spelling of the state folder finds no server, and is left to package config.
		if home := cmp.Or(os.Getenv("CUEMUX_HOME"), os.Getenv("HOME")+"/.local/state/cuemux"); filepath.IsAbs(home) {
			if status, answered := call.ThroughServer(store.Home(home)); answered {
				os.Exit(status)
			}
		}
	}()
	<-unanswered
}
