package store

import (
	"errors"
	"net"
	"os"
	"slices"
	"syscall"
	"time"
)

// Retention says which finished tasks to keep: the newest, within both limits.
type Retention struct {
	Age   time.Duration
	Bytes int64
	// InUse also keeps what an agent may yet want: unread tasks and shell sessions.
	InUse bool
}

// Swept counts what Sweep removed.
type Swept struct {
	Tasks int
	Bytes int64
}

// SweptAt returns when any process last began a sweep. A time in the future, which
// a wrong clock has left, counts as never.
func (h Home) SweptAt() time.Time {
	if swept := modified(h.Path("swept")); time.Until(swept) < settleTime {
		return swept
	}
	return time.Time{}
}

// HasHadTasks reports whether any task was ever stored, and so whether there can be anything to
// sweep.
func (h Home) HasHadTasks() bool { return !modified(h.Path("tasks")).IsZero() }

func modified(path string) time.Time {
	if info, err := os.Lstat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// Sweep removes finished tasks and sessions beyond the retention, and what dead
// processes left in run/. A task listed as live is never touched.
func (h Home) Sweep(keep Retention, now time.Time) Swept {
	_ = WriteFile(h.Path("swept"), []byte("\n"))
	var swept Swept
	var total int64
	wanted := map[Task]bool{}
	for _, task := range h.tasksOf(h.projectLists("unread")) {
		wanted[task] = keep.InUse
	}
	for _, task := range h.finished(now) {
		if total += task.bytes; !wanted[task.Task] && (total > keep.Bytes || now.Sub(task.changed) > keep.Age) {
			if os.RemoveAll(task.dir()) == nil {
				swept = Swept{swept.Tasks + 1, swept.Bytes + task.bytes}
			}
		}
	}
	for _, list := range slices.Concat(h.projectLists("unread"), h.projectLists("latest"), []List{Unrecorded}) {
		for _, task := range h.Tasks(list) {
			if !task.exists() {
				task.Leave(list)
			}
		}
	}
	if !keep.InUse {
		h.sweepSessions(keep.Age, now)
	}
	h.sweepVolatile(now)
	sweepRunDirs(h.Path("run"), now)
	if root, err := tmpRunRoot(leaveAsIs); err == nil {
		sweepRunDirs(root, now)
	}
	return swept
}

// settleTime is ample for a process to get from making a folder to listing it.
const settleTime = time.Minute

type sizedTask struct {
	Task
	bytes   int64
	changed time.Time
}

// finished returns the tasks that are not live, newest first.
func (h Home) finished(now time.Time) []sizedTask {
	all := h.Find("")
	live := map[Task]bool{}
	for _, task := range h.AllLive() {
		live[task] = true
	}
	var tasks []sizedTask
	for _, task := range all {
		w := sizedTask{Task: task, changed: modified(task.path("result.json"))}
		if w.changed.IsZero() {
			if w.changed = modified(task.dir()); now.Sub(w.changed) < settleTime {
				continue
			}
		}
		if live[task] {
			continue
		}
		if w.changed.Sub(now) > settleTime { // dated by a wrong clock, so it would never age
			w.changed = now
			_ = os.Chtimes(task.path("result.json"), now, now)
		}
		for _, name := range append(names(task.dir()), ".") {
			w.bytes += diskUsage(task.path(name))
		}
		for _, name := range names(task.Unfiltered().dir()) {
			w.bytes += diskUsage(task.Unfiltered().path(name))
		}
		tasks = append(tasks, w)
	}
	slices.SortFunc(tasks, func(a, b sizedTask) int { return b.changed.Compare(a.changed) })
	return tasks
}

// diskUsage counts whole blocks, which is most of what a small task takes.
func diskUsage(path string) int64 {
	info, err := os.Lstat(path)
	if err != nil {
		return 0
	}
	return max(info.Size(), info.Sys().(*syscall.Stat_t).Blocks*512)
}

func sweepRunDirs(root string, now time.Time) {
	for _, name := range names(root) {
		dir := RunDir(root + "/" + name)
		// Another machine's socket refuses connections from here, just as a dead one does.
		if age := now.Sub(modified(string(dir))); age < settleTime || isOtherMachines(name) && age < AbandonedAfter {
			continue
		}
		conn, err := net.DialTimeout("unix", dir.Socket(), time.Second)
		if err == nil {
			conn.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ENOENT) {
			dir.Remove()
		}
	}
}
