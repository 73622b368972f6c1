package early

import (
	"os"

	"cuemux/panes/confine"
)

// Every command in a sandbox passes through this binary, so that too happens early.
func init() {
	if len(os.Args) > 1 && os.Args[1] == confine.Mode {
		os.Exit(confine.Enter(os.Args[2:]))
	}
}
