package store

import (
	"os"
	"strings"
)

// On a full disk a task gets no record and is in no list. Its runner then writes the task's id
// into a symbolic link beside its socket, which needs no disk block, and serves the record over
// that socket.
const unlistedLink = "/unlisted"

// MarkUnlisted lets [Home.Unlisted] find a task through this folder's socket.
func (d RunDir) MarkUnlisted(t Task) {
	link := string(d) + unlistedLink
	_ = os.Remove(link)
	_ = os.Symlink(fileName(string(t.Home))+"-"+t.ID, link) // without it, only its own server knows the task
}

// Unlisted returns, by id, the sockets of the runners that could not write their
// task's record. A runner may have written it since, or gone on to another task.
func (h Home) Unlisted() map[string]string {
	sockets, roots := map[string]string{}, []string{h.Path("run")}
	if root, err := tmpRunRoot(leaveAsIs); err == nil {
		roots = append(roots, root)
	}
	for _, root := range roots {
		for _, name := range names(root) {
			target, _ := os.Readlink(root + "/" + name + unlistedLink)
			if id, isOurs := strings.CutPrefix(target, fileName(string(h))+"-"); isOurs {
				sockets[id] = RunDir(root + "/" + name).Socket()
			}
		}
	}
	return sockets
}
