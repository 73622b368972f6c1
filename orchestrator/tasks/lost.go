package tasks

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"cuemux/panes/runner"
	"cuemux/store"
)

// explainSilence finds out why no runner answers for the task, and ends the task if it has ended.
// Unless this is the last try, it may leave the question open. movedOn says that the runner has
// answered that it now runs another task. Only that proves that this one has no children left,
// since a runner that is being killed still looks alive.
func (t *Task) explainSilence(movedOn, lastTry bool) error {
	process := t.process()
	alive := process.Alive() // asked first: a runner writes the result before it exits
	result, err := t.folder.Result()
	if err != nil {
		return err
	}
	callable := runner.Callable(t.record.Runner.Socket)
	_, listed := t.folder.ListedLive(t.record.Project) // with a result too, while its children run
	childrenGone := !listed || movedOn || lastTry && alive && callable
	switch {
	case t.lease != nil && !lastTry && (result != nil || !alive):
		// We started this runner; its control connection will report the result shortly.
	case t.isElsewhere() && result != nil:
		t.observe(runner.Status{Result: result, Size: t.folder.Log(nil).Size()})
	case t.isElsewhere():
		host, _, _ := strings.Cut(t.record.Machine, "/")
		return fmt.Errorf("task %s runs on the machine %.64q, which shares this state folder; reach it there, or read it here once it has ended", t.Ref(), host)
	case result != nil && childrenGone:
		t.endFromFolder(result)
	case !alive:
		t.endAsLost()
	case lastTry && !callable:
		return errors.New("the task's runner is alive, but cannot be reached; try again, or close its window")
	case lastTry: // it has moved on to another task, having had no room for the result
		t.endFromFolder(&store.Result{State: store.Failed, Ended: time.Now(), Reason: "its result could not be stored"})
	case !callable:
		_ = process.Signal(runner.RestoreSignal)
	}
	return nil
}

// isElsewhere reports whether another machine runs the task. Its runner looks dead
// from here. A living runner shows that this machine has only been renamed.
func (t *Task) isElsewhere() bool {
	otherName := t.record.Machine != "" && t.record.Machine != store.ThisMachine()
	return otherName && time.Since(t.record.Started) < store.AbandonedAfter && !t.process().Alive()
}

func (t *Task) endFromFolder(result *store.Result) {
	if list, listed := t.folder.ListedLive(t.record.Project); listed {
		// A record without a project was damaged, or read while it was being written. In the second
		// case it can be read by now, and the task may be live, so it stays listed.
		if _, damaged := t.folder.Record(); t.record.Project != "" || damaged != nil {
			t.folder.Leave(list)
		}
	}
	t.observe(runner.Status{Result: result, Size: t.folder.Log(nil).Size()})
}

// endAsLost ends a task whose runner has died, and what is left of it.
func (t *Task) endAsLost() {
	const grace = 500 * time.Millisecond
	known := t.record.Runner.Process.PID != 0 // else the record may be just being written
	if known {
		runner.Strays(t.record).End(grace)
	}
	// A sweep may be removing a task that is not listed, which must not come back.
	_, listed := t.folder.ListedLive(t.record.Project)
	result, _ := t.folder.Result()
	if result == nil {
		result = &store.Result{
			State: store.Failed, Ended: time.Now(),
			Reason: "its runner was killed or the machine restarted, so its exit status is unknown; check its effects before running it again",
		}
		if known && (listed || t.lease != nil) {
			_ = t.folder.Finish(*result)
		}
	}
	t.folder.Home.RemoveRunDir(t.record.Runner.Socket)
	t.endFromFolder(result)
}
