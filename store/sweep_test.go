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
		err := errors.Join(task.Create(Record{Project: "p"}, ""), WriteFile(task.path("log.0.0"), make([]byte, 10000)),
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
	}{{Retention{Age: 24 * time.Hour, Bytes: 1 << 30}, 4}, {Retention{Age: 24 * time.Hour, Bytes: 25000}, 3}, {Retention{}, 1}} {
		home.Sweep(c.keep, now)
		left := home.Find("")
		if len(left) != c.left || len(home.Tasks(Unread("p"))) != c.left || !slices.Contains(left, tasks[c.left-1]) {
			t.Errorf("%+v left %v of %v", c.keep, left, tasks)
		}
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
