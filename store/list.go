package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// List is a set of tasks, kept as a folder with an entry for each. An entry is
// a hint: the task's own folder says what is true.
type List string

// Unrecorded lists the ended tasks that the history does not have yet.
const Unrecorded List = "unrecorded"

// Live lists a project's tasks of which something still runs.
func Live(project string) List { return List("live/" + fileName(project)) }

// Unread lists a project's tasks whose result no poll has returned.
func Unread(project string) List { return List("unread/" + fileName(project)) }

// Tasks returns the tasks in a list.
func (h Home) Tasks(list List) []Task { return h.tasksIn(h.Path(string(list)), "") }

// AllLive returns the live tasks of every project.
func (h Home) AllLive() []Task { return h.tasksOf(h.projectLists("live")) }

func (h Home) projectLists(kind string) []List {
	var lists []List
	for _, project := range names(h.Path(kind)) {
		lists = append(lists, List(kind+"/"+project))
	}
	return lists
}

// enter adds the task to a list. A link to its record is cheaper than a new
// file, and needs no room on a full disk.
func (t Task) enter(list List) error {
	entry := filepath.Join(t.Home.Path(string(list)), t.ID)
	if err := os.Link(t.path("task.json"), entry); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return WriteFile(entry, nil)
}

// ListedLive reports whether the task is listed as live. If the project is not
// known, as when the record is damaged, it is "" and every list is tried.
func (t Task) ListedLive(project string) (List, bool) {
	lists := []List{Live(project)}
	if project == "" {
		lists = t.Home.projectLists("live")
	}
	for _, list := range lists {
		if _, err := os.Lstat(t.Home.Path(string(list), t.ID)); err == nil {
			return list, true
		}
	}
	return "", false
}

// Leave takes the task off a list.
func (t Task) Leave(list List) { _ = os.Remove(t.Home.Path(string(list), t.ID)) }

// MarkUnread puts the task back on its project's list of unread results.
func (t Task) MarkUnread(project string) error { return t.enter(Unread(project)) }
