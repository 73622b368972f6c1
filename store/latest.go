package store

import (
	"slices"
	"time"
)

// LatestCount is how many of a project's finished tasks can be found without
// walking them all.
const LatestCount = 20

func latest(project string) List { return List("latest/" + fileName(project)) }

// NoteFinished keeps the project's list of latest tasks up to date. It must be
// called before the tasks leave Unrecorded.
func (h Home) NoteFinished(project string, tasks []Task) {
	list := latest(project)
	listed := h.Tasks(list)
	kept := lastEnded(slices.Concat(listed, tasks))
	for _, task := range kept {
		if !slices.Contains(listed, task) {
			_ = task.enter(list) // the list is a convenience
		}
	}
	for _, task := range listed {
		if !slices.Contains(kept, task) {
			task.Leave(list)
		}
	}
}

// Current returns a project's live and latest finished tasks, or with "" every
// project's. Some of other projects may be among them.
func (h Home) Current(project string) []Task {
	lives, latests := []List{Live(project)}, []List{latest(project)}
	if project == "" {
		lives, latests = h.projectLists("live"), h.projectLists("latest")
	}
	// In the order in which a task moves through them, so that none is missed.
	live := h.tasksOf(lives)
	unrecorded := lastEnded(h.Tasks(Unrecorded))
	return distinct(slices.Concat(live, unrecorded, lastEnded(h.tasksOf(latests))))
}

// HasProject reports whether a task has ever run for this folder.
func (h Home) HasProject(project string) bool {
	return !modified(h.Path(string(Live(project)))).IsZero()
}

func (h Home) tasksOf(lists []List) (tasks []Task) {
	for _, list := range lists {
		tasks = append(tasks, h.Tasks(list)...)
	}
	return tasks
}

func distinct(tasks []Task) []Task {
	seen := make(map[string]bool, len(tasks))
	return slices.DeleteFunc(tasks, func(t Task) bool {
		again := seen[t.ID]
		seen[t.ID] = true
		return again
	})
}

// lastEnded returns the LatestCount tasks whose results were written last.
func lastEnded(tasks []Task) []Task {
	if tasks = distinct(tasks); len(tasks) <= LatestCount {
		return tasks
	}
	ended := make(map[string]time.Time, len(tasks))
	for _, task := range tasks {
		ended[task.ID] = modified(task.path("result.json"))
	}
	slices.SortFunc(tasks, func(a, b Task) int { return ended[b.ID].Compare(ended[a.ID]) })
	return tasks[:LatestCount]
}
