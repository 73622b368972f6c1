package proc

import (
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
)

func TestChildIsFoundAndOnlyItsIdentityIsSignalled(t *testing.T) {
	child := exec.Command("cat", "-u")
	child.Env = []string{"FLAVOUR=mint"}
	in, _ := child.StdinPipe()
	out, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	// Once cat has echoed, its exec is complete.
	_, _ = in.Write([]byte("x"))
	_, _ = out.Read(make([]byte, 1))

	pid := child.Process.Pid
	below := Descendants(os.Getpid())
	at := slices.IndexFunc(below, func(p Process) bool { return p.PID == pid })
	if at < 0 || below[at].Name != "cat" || Ancestors(pid)[0].PID != os.Getpid() {
		t.Fatalf("cat (%d) is not our child in %+v", pid, below)
	}
	if args, env := Args(pid), Getenv(pid, "FLAVOUR"); !slices.Equal(args, []string{"cat", "-u"}) || env != "mint" {
		t.Errorf("args %q, FLAVOUR %q", args, env)
	}

	id := below[at].Identity()
	reused, rebooted := id, id
	reused.Started--
	rebooted.Boot = "an earlier boot"
	if reused.Signal(syscall.SIGKILL) == nil || rebooted.Signal(syscall.SIGKILL) == nil || !id.Alive() {
		t.Fatal("a stale identity reached the process")
	}
	if err := id.Signal(syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	_ = child.Wait()
	if id.Alive() {
		t.Error("alive after SIGKILL")
	}
}
