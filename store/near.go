package store

import (
	"cmp"
	"os"
	"slices"
	"time"
)

// Near returns the tasks that started last before a time and first from then on,
// up to n of each: a project's, or with "" every project's. It looks at every
// kept task, but its memory does not grow with them.
func (h Home) Near(project string, at time.Time, n int) []Task {
	type dated struct {
		Task
		// distance is from at, and orders each side.
		distance time.Duration
	}
	dir, err := os.Open(h.Path("tasks"))
	if err != nil {
		return nil
	}
	defer dir.Close()
	var before, after []dated
	for batch := []string{""}; len(batch) > 0; {
		batch, _ = dir.Readdirnames(512)
		for _, id := range batch {
			task := Task{h, id}
			// A record is written after its task's start, so an old file need not be read.
			const coarsestClock = 2 * time.Second
			if len(id) != idLength || len(before) == n && at.Sub(modified(task.path("task.json")))-coarsestClock > before[n-1].distance {
				continue
			}
			record, err := task.Record()
			if err != nil || project != "" && record.Project != project {
				continue
			}
			side, entry := &after, dated{task, record.Started.Sub(at).Abs()}
			if record.Started.Before(at) {
				side = &before
			}
			place, _ := slices.BinarySearchFunc(*side, entry, func(a, b dated) int { return cmp.Compare(a.distance, b.distance) })
			*side = slices.Insert(*side, place, entry)
			*side = (*side)[:min(len(*side), n)]
		}
	}
	var tasks []Task
	for _, entry := range append(before, after...) {
		tasks = append(tasks, entry.Task)
	}
	return tasks
}
