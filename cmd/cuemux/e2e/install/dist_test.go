//go:build dist

package install_test

import (
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// These tests need what `make dist` builds; `make test-dist` runs both.

func checkout(t *testing.T) string {
	return strings.TrimSpace(expect(t, exec.Command("git", "rev-parse", "--show-toplevel"), 0).stdout)
}

func artifact(t *testing.T, system, architecture, extension string) string {
	t.Helper()
	found, _ := filepath.Glob(fmt.Sprintf("%s/dist/cuemux_*_%s_%s.%s", checkout(t), system, architecture, extension))
	if len(found) != 1 {
		t.Fatalf("want one %s for %s/%s in dist, found %q", extension, system, architecture, found)
	}
	sum := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, found[0]))), filepath.Base(found[0]))
	if !strings.Contains(read(t, checkout(t)+"/dist/checksums.txt"), sum) {
		t.Errorf("checksums.txt lacks %q", sum)
	}
	return found[0]
}

// works runs an installed binary in an empty home, away from any checkout.
func works(t *testing.T, box *rig.Box, program string) {
	t.Helper()
	if got := expect(t, box.Command(program, "run", "--", "echo", "hi"), 0); got.stdout != "hi\n" || got.stderr != "" {
		t.Errorf("got %+v", got)
	}
	expect(t, box.Command(program, "doctor"), 0, "ok       tmux")
	name := expect(t, exec.Command("sh", "-c", "git describe --tags --exact-match || git rev-parse --short=7 HEAD"), 0)
	expect(t, box.Command(program, "--version"), 0, strings.TrimPrefix(strings.TrimSpace(name.stdout), "v"))
}

func TestPackagedArchives(t *testing.T) {
	for _, system := range []string{"linux", "darwin"} {
		for _, architecture := range []string{"amd64", "arm64"} {
			box := rig.New(t)
			expect(t, box.Command("tar", "-xvzf", artifact(t, system, architecture, "tar.gz"), "-C", box.Bin), 0, "LICENSE", "docs/install.md")
			info, err := buildinfo.ReadFile(box.Bin + "/cuemux")
			if err != nil {
				t.Fatal(err)
			}
			for _, setting := range []string{"GOOS=" + system, "GOARCH=" + architecture, "CGO_ENABLED=0"} {
				if !strings.Contains(info.String(), setting) {
					t.Errorf("%s/%s was not built with %s", system, architecture, setting)
				}
			}
			if system == runtime.GOOS && architecture == runtime.GOARCH {
				works(t, box, box.Bin+"/cuemux")
			}
		}
	}
}

func TestPackagedDeb(t *testing.T) {
	box := rig.New(t)
	deb := artifact(t, "linux", runtime.GOARCH, "deb")
	expect(t, box.Command(rig.Need(t, "dpkg-deb"), "--field", deb, "Recommends"), 0, "tmux, zsh")
	expect(t, box.Command("dpkg-deb", "--extract", deb, box.Root+"/system"), 0)
	works(t, box, box.Root+"/system/usr/bin/cuemux")
}

func TestPackagedFromAClone(t *testing.T) {
	box := rig.New(t)
	clone, prefix := box.Root+"/a clone", box.Root+"/my programs"
	expect(t, exec.Command("git", "clone", "-q", "file://"+checkout(t), clone), 0)
	expect(t, exec.Command("make", "-C", clone, "install", "PREFIX="+prefix), 0)
	expect(t, exec.Command("make", "-C", clone, "install", "PREFIX=/usr", "DESTDIR="+box.Root+"/staged"), 0)
	expect(t, exec.Command("rm", "-rf", clone), 0)
	works(t, box, prefix+"/bin/cuemux")
	expect(t, box.Command(box.Root+"/staged/usr/bin/cuemux", "--version"), 0)
}
