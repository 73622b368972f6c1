// Package confined is package early for a sandbox's entry point, through which
// every confined command passes, and for the check before its git.
// It need not wait for the runner's imports.
package confined

import (
	"os"
	"path/filepath"

	"cuemux/panes/confine/entry"
	"cuemux/panes/confine/gitcheck"
)

func init() {
	if filepath.Base(os.Args[0]) == "git" {
		os.Exit(gitcheck.Main(os.Args[1:]))
	}
	if len(os.Args) > 1 && os.Args[1] == entry.Mode {
		os.Exit(entry.Enter(os.Args[2:]))
	}
}
