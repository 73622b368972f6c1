package rig

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"cuemux/panes/proc"
	"cuemux/panes/runner"
)

// PeakMemory returns the most megabytes that a process has held. macOS tells
// only what it holds now.
func PeakMemory(t testing.TB, pid int) int {
	t.Helper()
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, figure, found := strings.Cut(string(status), "VmHWM:")
	if !found {
		figure = report(t, "ps", "-o", "rss=", "-p", strconv.Itoa(pid))
	}
	var kilobytes int
	if _, err := fmt.Sscan(figure, &kilobytes); err != nil {
		t.Fatalf("the memory of process %d: %v", pid, err)
	}
	return kilobytes >> 10
}

// Descriptors returns how many files a process has open.
func Descriptors(t testing.TB, pid int) int {
	t.Helper()
	if open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid)); err == nil {
		return len(open)
	}
	return strings.Count(report(t, "lsof", "-F", "f", "-a", "-d", "0-99999", "-p", strconv.Itoa(pid)), "\nf")
}

func report(t testing.TB, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(program, args...).Output()
	if err != nil {
		t.Fatalf("%s %q: %v", program, args, err)
	}
	return string(out)
}

// Files returns all that is in a folder, and the folder, by path.
func Files(dir string) map[string]fs.FileInfo {
	files := map[string]fs.FileInfo{}
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err == nil { // else it has just been removed
			files[path] = info
		}
		return nil
	})
	return files
}

// DiskUse returns the size of the files in a folder.
func DiskUse(dir string) (bytes int64) {
	for _, info := range Files(dir) {
		if info.Mode().IsRegular() {
			bytes += info.Size()
		}
	}
	return bytes
}

// Runners returns the sandbox's runners, with a task or without.
func (b *Box) Runners() (runners []proc.Identity) {
	for _, p := range b.Processes() {
		if args := proc.Args(p.PID); len(args) > 1 && args[1] == runner.Mode {
			runners = append(runners, p.Identity())
		}
	}
	return runners
}
