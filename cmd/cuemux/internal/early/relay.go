package early

import (
	"os"

	"cuemux/panes/unfiltered"
)

// In a task, this binary stands before a pipeline's final filter.
func init() {
	if len(os.Args) > 1 && os.Args[1] == unfiltered.Mode {
		os.Exit(unfiltered.Main(os.Args[2:]))
	}
}
