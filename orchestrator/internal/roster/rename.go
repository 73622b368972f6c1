package roster

import (
	"context"
	"os"
	"path/filepath"

	"cuemux/orchestrator/internal/worktree"
	"cuemux/panes/proc"
)

// FollowRename takes over the workers that this project had under an earlier name, and
// reports whether there were any. A worker has moved along if its project's folder is
// gone, and its worktree or its process is now at the same place in this one.
func (r *Roster) FollowRename() (found bool) {
	if r.config.ReadOnly {
		return false
	}
	to := r.Project()
	for _, w := range r.All() {
		from := w.Project
		if _, err := os.Lstat(from); err == nil || r.Owns(w) || !w.hasMovedTo(to) || !r.fact(to, w.Label).Modified().IsZero() {
			continue
		}
		w.Project, w.Dir = to, worktree.Renamed(w.Dir, from, to)
		if w.Worktree != nil {
			_ = w.Worktree.Follow(context.Background(), from, to) // git's next command names what is still wrong
		}
		if r.Save(w) != nil {
			continue
		}
		r.fact(from, w.Label).Remove()
		if birth, born := r.Birth(w.TabKey); born {
			birth.Project, birth.Label, birth.Worktree = to, w.Label, w.Worktree
			_ = r.SaveBirth(w.TabKey, birth)
		}
		found = true
	}
	return found
}

func (w Worker) hasMovedTo(project string) bool {
	if w.Worktree != nil {
		return w.Worktree.HasMoved(w.Project, project)
	}
	folder, err := filepath.EvalSymlinks(proc.Folder(w.Process.PID))
	return err == nil && w.Process.Alive() && folder != w.Dir && folder == worktree.Renamed(w.Dir, w.Project, project)
}
