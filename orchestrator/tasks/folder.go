package tasks

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/store"
)

// folderFor returns where a command runs: in the folder that it names, else in
// its session's, else in the call's. A command meant for a folder that has
// gone is refused, since it may be `rm -rf *`.
func (ts *Tasks) folderFor(call api.Call, command launch, session store.Session) (string, error) {
	dir, inSession := session.Dir, filepath.IsAbs(session.Dir)
	if !inSession {
		dir = call.Folder
	}
	if command.Dir != "" {
		return config.Folder(dir, command.Dir)
	}
	if config.CheckFolder(dir) == nil {
		return dir, nil
	}
	gone := fmt.Sprintf("the folder %s is gone, so nothing was run", dir)
	next := ts.replacementFor(dir)
	if next != "" && inSession {
		if ts.config.Home.UpdateSession(ts.config.Project, command.Session, store.Session{Shell: session.Shell, Dir: next}) != nil {
			next = ""
		}
	} else if next != "" && call.Mover != nil && !call.Mover.Leave(next) {
		next = ""
	}
	if next == "" {
		return "", fmt.Errorf("%s; the next command runs only once it is back, or in the folder that cwd names", gone)
	}
	return "", fmt.Errorf("%s; the next command will run in %s, unless cwd names another folder", gone, next)
}

// folderMove lets a command's final folder become its caller's folder, for a caller whose cd
// carries over to its next command.
type folderMove struct {
	api.Mover
	// succeeded is nil for a command that must not move its caller.
	succeeded func(dir string)
}

// beginFolderMove lets a command move its caller, unless it has a folder of its own or runs in the background.
func (ts *Tasks) beginFolderMove(call api.Call, command launch, id string) {
	if call.Mover == nil {
		return
	}
	begun := folderMove{call.Mover, call.Mover.Begin()}
	if command.Dir != "" || command.Session != "" || command.Background {
		begun.succeeded = nil
	}
	ts.folderMoves.Add(id, begun)
}

// tellFolder adds the folder to a reply. A cd takes effect only here, so that an agent's folder
// never changes without a reply that says so.
func (t *Task) tellFolder(reply *api.Reply) {
	project, dir, result := t.tasks.ProjectFolder(), t.record.Dir, reply.Result
	moved := result != nil && result.Dir != ""
	if moved {
		if dir, _ = filepath.EvalSymlinks(result.Dir); dir == "" {
			dir = result.Dir
		}
	}
	next := project
	if begun, found := t.tasks.folderMoves.Get(t.record.ID); found {
		if moved && begun.succeeded != nil && result.State == store.Completed && result.ExitCode == 0 {
			begun.succeeded(dir)
		}
		next = begun.Next()
	}
	if !sameFolder(t.record.Dir, project) || !sameFolder(dir, project) {
		reply.Dir = dir
	}
	if result != nil && reply.Dir != "" && t.record.Session == "" && !sameFolder(dir, next) {
		reply.NextDir = next
	}
}

func sameFolder(a, b string) bool {
	if a == b {
		return true
	}
	this, _ := os.Stat(a)
	that, _ := os.Stat(b)
	return os.SameFile(this, that)
}

// ProjectFolder returns the project's folder, or where it has been moved to.
func (ts *Tasks) ProjectFolder() string {
	if moved := ts.movedProject.Load(); moved != nil && config.CheckFolder(ts.config.Project) != nil {
		return *moved
	}
	return ts.config.Project
}

// replacementFor returns the nearest ancestor of a lost folder within the
// project, else the project's folder, or "" if that is gone too.
func (ts *Tasks) replacementFor(lost string) string {
	formerProject := ts.ProjectFolder()
	if config.CheckFolder(formerProject) != nil {
		// This process's working directory follows a rename.
		moved, err := os.Getwd()
		if err != nil || ts.config.ProjectNamed || config.CheckFolder(moved) != nil {
			return ""
		}
		ts.movedProject.Store(&moved)
	}
	project := ts.ProjectFolder()
	for _, root := range []string{formerProject, ts.config.Project} {
		if inside, found := strings.CutPrefix(lost, root+"/"); found {
			dir := filepath.Join(project, inside)
			for dir != project && config.CheckFolder(dir) != nil {
				dir = filepath.Dir(dir)
			}
			return dir
		}
	}
	return project
}
