package store

import (
	"errors"
	"os"
	"slices"
	"testing"
	"time"
)

func TestSweepRemovesTheOldestFinishedTasksOnly(t *testing.T) {
	home, now := Home(t.TempDir()), time.Now()
	add := func(age time.Duration, live bool) Task {
		task := home.NewTask()
		err := errors.Join(task.Create(Record{Project: "p"}, ""), WriteFile(task.path("log.0.0"), make([]byte, 1000000)),
			task.Finish(Result{State: Completed}), os.Chtimes(task.path("result.json"), now, now.Add(-age)))
		if err != nil {
			t.Fatal(err)
		}
		if !live {
			task.Leave(Live("p"))
		}
		return task
	}
	tasks := []Task{add(99*time.Hour, true), add(time.Hour, false), add(2*time.Hour, false), add(3*time.Hour, false), add(30*time.Hour, false)}
	for _, c := range []struct {
		keep Retention
		left int
	}{{Retention{Age: 24 * time.Hour, Bytes: 1 << 30}, 4}, {Retention{Age: 24 * time.Hour, Bytes: 2500000}, 3}, {Retention{}, 1}} {
		home.Sweep(c.keep, now)
		left := home.Find("")
		if len(left) != c.left || len(home.Tasks(Unread("p"))) != c.left || !slices.Contains(left, tasks[c.left-1]) {
			t.Errorf("%+v left %v of %v", c.keep, left, tasks)
		}
	}
}

func TestRetentionHoldsForSmallTasksAndAWrongClock(t *testing.T) {
	home, now := Home(t.TempDir()), time.Now()
	future := now.AddDate(5, 0, 0)
	for range 40 {
		task := home.NewTask()
		err := errors.Join(task.Create(Record{Project: "p"}, ""), task.Finish(Result{State: Completed}), os.Chtimes(task.path("result.json"), future, future))
		if err != nil {
			t.Fatal(err)
		}
		task.Leave(Live("p"))
	}
	// Their bytes would fit several times, and their blocks do not.
	home.Sweep(Retention{Age: time.Hour, Bytes: 100 << 10}, now)
	if left := len(home.Find("")); left == 0 || left > 20 {
		t.Errorf("%d tasks are left", left)
	}
	if home.Sweep(Retention{Age: time.Hour, Bytes: 1 << 30}, now.Add(2*time.Hour)); len(home.Find("")) > 0 {
		t.Error("tasks dated in the future do not age")
	}
	if err := os.Chtimes(home.Path("swept"), future, future); err != nil || !home.SweptAt().IsZero() {
		t.Errorf("the last sweep was at %v (%v)", home.SweptAt(), err)
	}
}

func TestAnotherMachinesRunFoldersAreLeftAlone(t *testing.T) {
	home := Home(t.TempDir())
	theirs, ours, old := home.Path("run", "zzzABCDE"), home.Path("run", machineMark()+"ABCDE"), home.Path("run", "ABCDEFGH")
	if err := errors.Join(MakeDir(theirs), MakeDir(ours), MakeDir(old)); err != nil {
		t.Fatal(err)
	}
	t.Chdir(string(home)) // a socket's path must be short
	sweepRunDirs("run", time.Now().Add(time.Hour))
	if left := names("run"); !slices.Equal(left, []string{"zzzABCDE"}) {
		t.Errorf("%v are left", left)
	}
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	task, newer := Home(t.TempDir()).NewTask(), []byte(`{"version":2,"offset":9}`)
	for _, name := range []string{"task.json", "result.json", "position"} {
		if err := WriteFile(task.path(name), newer); err != nil {
			t.Fatal(err)
		}
	}
	_, recordErr := task.Record()
	_, resultErr := task.Result()
	for _, err := range []error{recordErr, resultErr, task.Advance(t.Context(), func(*Position) bool { return true })} {
		if !errors.Is(err, ErrNewer) {
			t.Errorf("got %v", err)
		}
	}
	if now, _ := os.ReadFile(task.path("position")); !slices.Equal(now, newer) {
		t.Errorf("changed to %s", now)
	}
}
