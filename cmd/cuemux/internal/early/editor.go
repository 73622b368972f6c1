package early

import (
	"os"

	"cuemux/panes/giteditor"
)

// In a task, git calls this binary as its editor.
func init() {
	if len(os.Args) > 1 && os.Args[1] == giteditor.Mode {
		os.Exit(giteditor.Main(os.Args[2:]))
	}
}
