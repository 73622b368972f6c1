package undo_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/store"
)

// Package checkpoint kills an undo at each of its steps. This checks that any later run settles it.
func TestAKilledUndoIsSettledByTheNextRun(t *testing.T) {
	p := newProject(t, "for i in $(seq 400); do echo $i > $i; done")
	old := picture(p.Work)
	id := p.run("rm *").ID
	now := picture(p.Work)
	undo := p.Command(rig.Program(t, "cmd/cuemux"), "undo", id)
	if err := undo.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- undo.Wait() }()
	for len(ended) == 0 {
		if begun, _ := filepath.Glob(p.Work + "/*"); len(begun) > 0 {
			break
		}
	}
	_ = undo.Process.Kill()
	<-ended
	p.person("$CUEMUX ls")
	if !maps.Equal(picture(p.Work), old) {
		p.is(now)
	}
}

func TestAnUndoOnAFullDiskChangesNothing(t *testing.T) {
	if !rig.IsLinuxRoot() {
		t.Skip("it needs a mount namespace")
	}
	p := newProject(t, "mkdir ../small")
	p.equal(p.person(`unshare -m sh -ec '
		mount -t tmpfs -o size=1m small ../small; cd ../small; export CUEMUX_BACKEND=pty
		echo 1 > a; head -c 600000 /dev/urandom > b; sum=$(cat a b | cksum)
		id=$($CUEMUX run -- "echo 2 > a; rm b; echo \$CUEMUX_TASK" 2>/dev/null)
		head -c 600000 /dev/zero > filler
		$CUEMUX undo $id 2>&1 || ls -A; cat a
		rm filler; $CUEMUX undo $id >/dev/null; [ "$sum" = "$(cat a b | cksum)" ]'`),
		"cuemux: nothing was undone: b: no space left on device\na\nfiller\n2\n")
}

func TestACommandThatIsKilledDuringItsCheckpointNeverRuns(t *testing.T) {
	p := newProject(t, "echo 1 > a")
	p.run("touch a")
	// A sweep's lock holds every checkpoint up.
	lock, err := store.OpenLocked(t.Context(), p.State+"/checkpoints/lock", os.O_RDWR)
	if err != nil {
		t.Fatal(err)
	}
	defer store.CloseLocked(lock)
	replied := make(chan string, 1)
	go func() {
		result, _ := p.Call(t.Context(), "zsh", rig.Args{"command": "rm a"})
		replied <- result.Text
	}()
	rig.Eventually(t, func() error {
		for id := range p.Tasks(nil) {
			p.Text("zsh_kill", rig.Args{"task_id": id})
			return nil
		}
		return errors.New("the task is not listed")
	})
	p.has(<-replied, "KILLED", "nothing was run")
	p.equal(p.person("cat a"), "1\n")
}
