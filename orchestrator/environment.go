package orchestrator

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// unattended keeps programs from stopping for a reader or an editor, and names
// the terminal that a runner provides.
var unattended = []string{
	"TERM=xterm-256color", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
	"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "GH_PAGER=cat", "SYSTEMD_PAGER=cat", "PSQL_PAGER=cat", "BAT_PAGER=cat", "AWS_PAGER=",
}

// environment returns this process's environment with the command's on top, and
// the names that the command set. A person who streams the output keeps their
// own pager and editor.
func environment(dir string, command Command) (env, overridden []string, err error) {
	for _, entry := range command.Env {
		name, _, found := strings.Cut(entry, "=")
		if !found || name == "" || strings.ContainsAny(name, " \t\n") || strings.ContainsRune(entry, 0) {
			return nil, nil, fmt.Errorf("env: %.40q is not of the form NAME=value", entry)
		}
		overridden = append(overridden, name)
	}
	ours := unattended
	if command.Streamed && command.PTY && os.Getenv("TERM") != "" {
		ours = nil
	}
	places := map[string]int{}
	for _, entry := range slices.Concat(os.Environ(), ours, []string{"PWD=" + dir}, command.Env) {
		name, _, _ := strings.Cut(entry, "=")
		if at, seen := places[name]; seen {
			env[at] = entry
		} else {
			places[name], env = len(env), append(env, entry)
		}
	}
	return env, overridden, nil
}

// folderFor returns where a command runs: in the folder that it names, else in
// its session's, else in the project's. One of the latter that has been removed
// gives way to its nearest ancestor.
func (ts *Tasks) folderFor(command Command) (dir string, notes []string, err error) {
	dir = ts.config.Project
	if command.Session != "" {
		session, err := ts.config.Home.Session(ts.config.Project, command.Session)
		if err != nil {
			return "", nil, err
		}
		if filepath.IsAbs(session.Dir) {
			dir = session.Dir
		}
	}
	if command.Dir != "" {
		dir, err = Folder(dir, command.Dir)
		return dir, nil, err
	}
	gone := dir
	for dir != "/" && checkFolder(dir) != nil {
		dir = filepath.Dir(dir)
	}
	if dir != gone {
		notes = []string{fmt.Sprintf("the folder %s is gone, so this ran in %s", gone, dir)}
	}
	return dir, notes, nil
}

// Folder returns the folder that a caller's cwd names, from base if it is relative.
func Folder(base, cwd string) (string, error) {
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
