package store

import (
	"os"
	"slices"
	"testing"
	"time"
)

func TestCurrentFindsTheLiveAndTheLastToEnd(t *testing.T) {
	home := Home(t.TempDir())
	start := func(project string) Task {
		task := home.NewTask()
		if err := task.Create(Record{ID: task.ID, Project: project}, ""); err != nil {
			t.Fatal(err)
		}
		return task
	}
	clock := time.Now().Add(-time.Hour)
	finish := func(project string, task Task) {
		clock = clock.Add(time.Second)
		if task.Finish(Result{State: Completed}) != nil || os.Chtimes(task.path("result.json"), clock, clock) != nil {
			t.Fatal("the result was not written")
		}
		task.Leave(Live(project))
		home.NoteFinished(project, []Task{task})
		task.Leave(Unrecorded)
	}
	live, slow, other := start("/a"), start("/a"), start("/b")
	var ended []Task
	for range 2 * LatestCount {
		ended = append(ended, start("/a"))
		finish("/a", ended[len(ended)-1])
	}
	finish("/a", slow)
	finish("/b", other)

	ids := func(tasks ...Task) (ids []string) {
		for _, task := range tasks {
			ids = append(ids, task.ID)
		}
		return slices.Sorted(slices.Values(ids))
	}
	if got, want := ids(home.Current("/a")...), ids(append(ended[LatestCount+1:], slow, live)...); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if all := home.Current(""); !slices.Contains(all, other) || len(all) != LatestCount+1 {
		t.Errorf("of all projects: %v", ids(all...))
	}
	// An entry is a link to the record, so it would keep a removed task's command.
	home.Sweep(Retention{}, time.Now())
	if left := home.Current(""); !slices.Equal(left, []Task{live}) {
		t.Errorf("after a sweep: %v", ids(left...))
	}
}
