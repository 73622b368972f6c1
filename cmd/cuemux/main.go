// Command cuemux gives a coding agent a terminal that it can trust and a person
// can watch. See the README for its use, and docs/architecture.md for its parts.
package main

import (
	"os"

	"cuemux/cmd/cuemux/internal/cli"
	_ "cuemux/cmd/cuemux/internal/early" // a runner never gets as far as main
	_ "cuemux/cmd/cuemux/internal/early/confined"
)

func main() {
	os.Exit(cli.Main(currentVersion(), os.Args[1:]))
}
