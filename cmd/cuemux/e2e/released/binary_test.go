//go:build released

package released

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"cuemux/cmd/dev/rig"
)

var update = flag.Bool("update", false, "write "+snapshot+" from the released binary")

var buildReleased = sync.OnceValues(func() (string, error) {
	unpack := exec.Command("../../../../scripts/released")
	unpack.Stderr = os.Stderr
	out, err := unpack.Output()
	if err != nil {
		return "", err
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", "bin/cuemux", "./cmd/cuemux")
	build.Dir, build.Env = strings.TrimSpace(string(out)), append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the release: %w\n%s", err, out)
	}
	return build.Dir + "/bin/cuemux", nil
})

func releasedBinary(t *testing.T) string {
	t.Helper()
	binary, err := buildReleased()
	must(t, err)
	return binary
}

func serveReleased(t *testing.T, box *rig.Box) *rig.Client {
	t.Helper()
	return box.Connect(box.Command(releasedBinary(t), "serve"))
}

func TestTheSnapshotIsTheReleases(t *testing.T) {
	t.Parallel()
	facts := surface(t, rig.New(t), releasedBinary(t))
	if *update {
		must(t, os.WriteFile(snapshot, []byte(strings.Join(facts, "\n")+"\n"), 0o644))
	}
	if !slices.Equal(facts, readSnapshot(t)) {
		t.Errorf("%s is not what the released binary offers; after a release, write it again with -update", snapshot)
	}
}
