// Package soak puts cuemux under load. `make test` runs it small, and
// `make soak` at the size that docs/reliability.md reports.
package soak

import (
	"flag"
	"testing"

	"cuemux/cmd/dev/rig"
)

var (
	full        = flag.Bool("full", false, "run at full size")
	faultRounds = flag.Int("rounds", 1, "rounds for each pair of faults, short of full size")
	seed        = flag.Uint64("seed", 1, "chooses the mix of commands")
)

func TestMain(m *testing.M) { rig.Main(m) }

func sized[T any](short, long T) T {
	if *full {
		return long
	}
	return short
}
