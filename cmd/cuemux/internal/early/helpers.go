package early

import (
	"os"

	"cuemux/panes/giteditor"
	"cuemux/panes/keeper"
	"cuemux/panes/tmux"
	"cuemux/panes/unfiltered"
)

// These small helper processes need as little of the binary as a runner does.
func init() {
	if len(os.Args) < 2 {
		return
	}
	switch args := os.Args[2:]; os.Args[1] {
	case giteditor.Mode: // git's editor in a task
		os.Exit(giteditor.Main(args))
	case keeper.Mode: // ends the login shell, and what it started, with the server
		os.Exit(keeper.Main(args))
	case unfiltered.Mode: // copies the input of a pipeline's final tail, head or grep
		os.Exit(unfiltered.Main(args))
	case tmux.HoldMode: // holds a worker's terminal open on an old tmux
		tmux.Hold()
		os.Exit(0)
	}
}
