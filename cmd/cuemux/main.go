// Command cuemux gives a coding agent a terminal that it can trust and a person
// can watch. See the README for its use, and docs/architecture.md for its parts.
package main

import (
	"os"

	"cuemux/cmd/cuemux/internal/cli"
)

// version is set by the linker in a release.
var version = "dev"

func main() {
	os.Exit(cli.Main(version, os.Args[1:]))
}
