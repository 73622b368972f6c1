// Package confined does what package early does, for the two helpers that run inside a
// sandbox: its entry point, and the check that stands in for git. Every confined command
// pays for their start, so they do not wait for the runner's imports either.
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
