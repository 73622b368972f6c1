// Command cuemux gives a coding agent a terminal that it can trust and a person
// can watch. See the README for its use, and docs/architecture.md for its parts.
package main

import (
	"os"

	"cuemux/cmd/cuemux/internal/cli"
	"cuemux/panes/runner"
)

func main() {
	if len(os.Args) > 1 && os.Args[1] == runner.Mode {
		os.Exit(runner.Main(os.Args[2:]))
	}
	os.Exit(cli.Main(currentVersion(), os.Args[1:]))
}
