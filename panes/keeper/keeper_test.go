package keeper

import (
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestAJobWithoutTheMarkIsFoundByItsSession(t *testing.T) {
	shell := exec.Command("/bin/sh", "-c", "sleep 600 >/dev/null 2>&1 & echo $!")
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	out, err := shell.Output()
	job, _ := strconv.Atoi(strings.TrimSpace(string(out)))
	if err != nil || job <= 0 {
		t.Fatalf("%q: %v", out, err)
	}
	defer func() { _ = syscall.Kill(job, syscall.SIGKILL) }()
	if found := withDescendants(inSession(shell.Process.Pid)); len(found) != 1 || found[0].PID != job {
		t.Errorf("got %v, want process %d", found, job)
	}
}
