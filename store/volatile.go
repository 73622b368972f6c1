package store

import (
	"os"
	"strconv"
	"strings"
	"time"
)

// VolatileRoots are the folders in which cuemux keeps what must not outlive a restart
// of the machine. The first is in memory on Linux; macOS empties the second as it starts.
func VolatileRoots() []string {
	name := "/cuemux-volatile-" + strconv.Itoa(os.Getuid())
	return []string{"/dev/shm" + name, "/tmp" + name}
}

// volatilePath names a file of this state folder in the first root that prepare makes usable.
func (h Home) volatilePath(name string, prepare func(string) error) (path string, err error) {
	for _, root := range VolatileRoots() {
		if err = privateFolder(root, prepare); err == nil {
			return root + "/" + h.volatilePrefix() + name, nil
		}
	}
	return "", err
}

func (h Home) volatilePrefix() string { return fileName(string(h)) + "-" }

// makeRoot makes a root, but not the system's folder that it is in.
func makeRoot(root string) error {
	if err := os.Mkdir(root, 0o700); !os.IsExist(err) {
		return err
	}
	return nil
}

func leaveAsIs(string) error { return nil }

// VolatileScratch names a folder for a task's files that hold its environment.
func (t Task) VolatileScratch() (string, error) { return t.Home.volatilePath("task-"+t.ID, makeRoot) }

// sweepVolatile removes the secrets of sessions that are gone, and what killed runners have left.
func (h Home) sweepVolatile(now time.Time) {
	live := map[string]bool{}
	for _, task := range h.AllLive() {
		live["task-"+task.ID] = true
	}
	for _, root := range VolatileRoots() {
		if privateFolder(root, leaveAsIs) != nil {
			continue
		}
		for _, entry := range names(root) {
			name, ours := strings.CutPrefix(entry, h.volatilePrefix())
			if ours && !live[name] && modified(h.Path("sessions", name)).IsZero() && now.Sub(modified(root+"/"+entry)) > settleTime {
				_ = os.RemoveAll(root + "/" + entry)
			}
		}
	}
}
