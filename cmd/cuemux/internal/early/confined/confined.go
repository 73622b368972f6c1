// Package confined is package early for a sandbox's entry point, through which
// every confined command passes. It need not wait for the runner's imports.
package confined

import (
	"os"

	"cuemux/panes/confine/entry"
)

func init() {
	if len(os.Args) > 1 && os.Args[1] == entry.Mode {
		os.Exit(entry.Enter(os.Args[2:]))
	}
}
