package checkpoint

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"cuemux/store"
)

const undoID = "000000ff"

// TestMain lets the test binary play an undo, or a recovery, that is killed before its nth write.
func TestMain(m *testing.M) {
	if len(os.Args) != 5 || os.Args[1] != "victim" {
		os.Exit(m.Run())
	}
	left, _ := strconv.Atoi(os.Args[4])
	s := Store{Home: store.Home(os.Args[2]), Limits: DefaultLimits, beforeStep: func() error {
		if left--; left < 0 {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
		return nil
	}}
	if os.Args[3] == "recover" {
		s.Recover(context.Background())
	} else if _, err := s.Undo(context.Background(), Undo{Task: os.Args[3], As: undoID}); err != nil {
		panic(err)
	}
}

func (l *lab) killedAt(job string, step int) (killed bool) {
	l.Helper()
	out, err := exec.Command(os.Args[0], "victim", string(l.Home), job, strconv.Itoa(step)).CombinedOutput()
	if err != nil && !strings.Contains(err.Error(), "killed") {
		l.Fatalf("%v: %s", err, out)
	}
	return err != nil
}

// everyKindOfChange returns a task, and the project before and after it.
func everyKindOfChange(l *lab) (id string, old, now picture) {
	l.sh("mkdir -p gone/deep shut mode; echo 1 > gone/deep/a; echo 2 > edit; echo 3 > turns; echo 4 > shut/b; echo 5 > tool; ln -s edit link")
	old = l.picture()
	id = l.run("rm -r gone turns; echo x >> edit; mkdir turns; echo 6 > turns/c; echo 7 > new; ln -sf new link; echo y > shut/b; chmod 555 shut turns; chmod 700 mode tool")
	return id, old, l.picture()
}

func TestAKillAtEachStepLeavesTheOldStateOrTheNew(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	id, old, now := everyKindOfChange(l)
	rolledBack, finished := 0, 0
	for step := 0; l.killedAt(id, step); step++ {
		// The recovery is killed too, a step later each time.
		for later := 0; step%3 == 0 && l.killedAt("recover", later); later++ {
			continue
		}
		l.Recover(t.Context())
		if maps.Equal(l.picture(), old) {
			finished++
			l.undo(undoID)
			l.must(os.Remove(string(l.recordFile(undoID))))
		} else if rolledBack++; !errors.Is(errOf(l.Record(undoID)), ErrNoRecord) {
			t.Fatalf("step %d: an undo that was rolled back has a record", step)
		}
		l.expect(now, "after a kill at step "+strconv.Itoa(step))
	}
	l.expect(old, "after a whole undo")
	if rolledBack < 15 || finished < 5 {
		t.Errorf("only %d kills were rolled back and %d finished", rolledBack, finished)
	}
}

func errOf[T any](_ T, err error) error { return err }

func TestAFailureAtEachStepChangesNothing(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	id, old, now := everyKindOfChange(l)
	for step := 0; ; step++ {
		failing, left := l.Store, step
		failing.beforeStep = func() error {
			if left--; left == -1 {
				return syscall.ENOSPC
			}
			return nil
		}
		if _, err := failing.Undo(t.Context(), Undo{Task: id, As: undoID}); err == nil {
			break
		} else if !errors.Is(err, syscall.ENOSPC) || !strings.HasPrefix(err.Error(), "nothing was undone") {
			t.Fatal(err)
		}
		l.expect(now, "after a failure at step "+strconv.Itoa(step))
	}
	l.Recover(t.Context())
	l.expect(old, "after a failure in clearing up")
}

func TestASaveDuringAnUndoIsNeverLost(t *testing.T) {
	t.Parallel()
	for step := range 12 {
		l := newLab(t)
		l.sh("echo 1 > a; echo 1 > b")
		id := l.run("echo 2 > a; echo 2 > b")
		racing, left := l.Store, step
		racing.beforeStep = func() error {
			if left--; left == -1 {
				l.must(os.WriteFile(l.root+"/a", []byte("saved\n"), 0o644))
			}
			return nil
		}
		_, err := racing.Undo(t.Context(), Undo{Task: id, As: undoID})
		if want := map[bool]string{true: "saved\n1\n", false: "saved\n2\n"}[err == nil]; l.sh("cat a b") != want {
			t.Errorf("step %d: got %q after %v", step, l.sh("cat a b"), err)
		}
	}
}

func TestAnEditAfterACrashSurvivesTheRecovery(t *testing.T) {
	t.Parallel()
	for step := range 10 {
		l := newLab(t)
		l.sh("echo 1 > a; echo 1 > b")
		l.killedAt(l.run("echo 2 > a; echo 2 > b"), step)
		l.sh("echo mine > a")
		l.Recover(t.Context())
		l.equal(l.sh("cat a; ls -A | grep cuemux || true"), "mine\n")
	}
}
