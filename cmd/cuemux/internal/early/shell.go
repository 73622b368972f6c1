package early

import (
	"cmp"
	"os"
	"path/filepath"

	"cuemux/cmd/cuemux/internal/prefix"
	"cuemux/store"
)

// Each command of Claude Code's Bash starts this binary. If Claude's cuemux server takes the
// command, the process exits here. Otherwise it goes on to main, and starts the task itself.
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
		// Only an absolute path is understood here. Package config reads the others, later.
		if home := cmp.Or(os.Getenv("CUEMUX_HOME"), os.Getenv("HOME")+"/.local/state/cuemux"); filepath.IsAbs(home) {
			if status, answered := call.ThroughServer(store.Home(home)); answered {
				os.Exit(status)
			}
		}
	}()
	<-unanswered
}
