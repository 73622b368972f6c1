// Package early turns the process into a runner before the rest of the binary
// is initialised.
//
// A runner needs neither the MCP library nor the dashboard's, whose initialisation
// would cost each task time and memory. Go initialises packages in the order of
// their paths as soon as their imports allow, which puts this one first. Should
// that ever change, runners only start slower; a test would tell.
package early

import (
	"os"

	"cuemux/panes/runner"
)

func init() {
	if len(os.Args) > 1 && os.Args[1] == runner.Mode {
		// This goroutine is tied to the main thread, which makes its wake-ups slow.
		go func() { os.Exit(runner.Main(os.Args[2:])) }()
		select {}
	}
}
