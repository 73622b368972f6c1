package checkpoint

import (
	"os"
	"path/filepath"
)

// RootFor returns the folder to checkpoint for a command that runs in dir. That is the project,
// unless dir is in a linked worktree or in a checkout outside the project. For a command that runs
// git it is the whole checkout, even if the project is only a part of it.
func RootFor(project, dir string, runsGit bool) string {
	project, dir = realPath(project), realPath(dir)
	if whole := checkoutOf(project); runsGit && whole != "" && !holdsHome(whole) {
		project = whole
	}
	if !Path(dir).within(Path(project)) {
		if checkout := checkoutOf(dir); checkout != "" && !holdsHome(checkout) {
			return checkout
		}
		return project
	}
	for ; dir != project; dir = filepath.Dir(dir) {
		if own, common := gitFolders(dir); own != common || own != "" && holdsHome(project) {
			return dir
		}
	}
	return project
}

// realPath resolves the links in as much of an absolute path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	} else if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

func holdsHome(dir string) bool {
	home, err := os.UserHomeDir()
	return dir == "/" || err == nil && Path(realPath(home)).within(Path(dir))
}
