package tasks

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cuemux/store"
)

// folderFor returns where a command runs: in the folder that it names, else in
// its session's, else in the project's. A command meant for a folder that has
// gone is refused, since it may be `rm -rf *`.
func (ts *Tasks) folderFor(command Command, session store.Session) (string, error) {
	dir, inSession := session.Dir, filepath.IsAbs(session.Dir)
	if !inSession {
		dir = ts.projectFolder()
	}
	if command.Dir != "" {
		return Folder(dir, command.Dir)
	}
	if checkFolder(dir) == nil {
		return dir, nil
	}
	gone := fmt.Sprintf("the folder %s is gone, so nothing was run", dir)
	next := ts.replacementFor(dir)
	if next != "" && inSession {
		if ts.config.Home.UpdateSession(ts.config.Project, command.Session, store.Session{Shell: session.Shell, Dir: next}) != nil {
			next = ""
		}
	}
	if next == "" {
		return "", fmt.Errorf("%s; the next command runs only once it is back, or in the folder that cwd names", gone)
	}
	return "", fmt.Errorf("%s; the next command will run in %s, unless cwd names another folder", gone, next)
}

// projectFolder returns the project's folder, or where it has been moved to.
func (ts *Tasks) projectFolder() string {
	if moved := ts.movedProject.Load(); moved != nil && checkFolder(ts.config.Project) != nil {
		return *moved
	}
	return ts.config.Project
}

// replacementFor returns the nearest ancestor of a lost folder within the
// project, else the project's folder, or "" if that is gone too.
func (ts *Tasks) replacementFor(lost string) string {
	formerProject := ts.projectFolder()
	if checkFolder(formerProject) != nil {
		// This process's working directory follows a rename.
		moved, err := os.Getwd()
		if err != nil || ts.config.ProjectNamed || checkFolder(moved) != nil {
			return ""
		}
		ts.movedProject.Store(&moved)
	}
	project := ts.projectFolder()
	for _, root := range []string{formerProject, ts.config.Project} {
		if inside, found := strings.CutPrefix(lost, root+"/"); found {
			dir := filepath.Join(project, inside)
			for dir != project && checkFolder(dir) != nil {
				dir = filepath.Dir(dir)
			}
			return dir
		}
	}
	return project
}

// Folder returns the folder that a caller's cwd names, from base if it is relative.
func Folder(base, cwd string) (string, error) {
	const longestPath = 4096
	if len(cwd) > longestPath {
		return "", fmt.Errorf("cwd: %.40q… is %d bytes long, which no path can be; give a folder that exists", cwd, len(cwd))
	}
	named, err := expandHome(cwd)
	if err == nil && !filepath.IsAbs(named) {
		named = filepath.Join(base, named)
	}
	if err == nil {
		err = checkFolder(named)
	}
	if err != nil {
		return "", fmt.Errorf("cwd: %w; give a folder that exists", err)
	}
	return filepath.Clean(named), nil
}

func checkFolder(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s does not exist", path)
	} else if err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a folder", path)
	}
	return err
}
