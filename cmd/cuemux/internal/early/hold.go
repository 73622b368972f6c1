package early

import (
	"os"

	"cuemux/panes/tmux"
)

// On an old tmux, this binary holds a worker's terminal open.
func init() {
	if len(os.Args) > 1 && os.Args[1] == tmux.HoldMode {
		tmux.Hold()
		os.Exit(0)
	}
}
