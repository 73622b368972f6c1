package clients

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"cuemux/panes/proc"
	"cuemux/store/textfile"
)

// SettingsFile is one of a client's files, or the text of a flag that stands for one.
type SettingsFile struct {
	Path string
	// Text is UTF-8, and must not be changed. If the file cannot be read, Err says why.
	Text []byte
	Err  error
}

// Settings returns the settings files that the client has for a project, the
// lowest in precedence first. A file that is being saved is waited for.
func (c *Client) Settings(project string) []SettingsFile { return c.guards.settings(c.viewOf(project)) }

// view holds what decides which files a client reads.
type view struct {
	// user is the client's folder in the home folder.
	user, project string
	// folders are those that may hold a project's files, the nearest last: the main
	// checkout's, and then from the repository's root down to the project.
	folders []string
	// args and getenv are the client's own, if it has started this process.
	args   []string
	getenv func(string) string
}

// callers holds each client's clientProcess, which has no pid unless it has started this process.
var callers sync.Map

func (c *Client) viewOf(project string) view {
	known, isKnown := callers.Load(c.Name)
	if !isKnown {
		if process, found := findClient(c.Name); found {
			known = process
		} else {
			known = clientProcess{}
		}
		callers.Store(c.Name, known)
	}
	caller := known.(clientProcess)
	getenv := os.Getenv
	if caller.pid != 0 && c.MayUseDaemon { // such a client passes few variables to its servers
		getenv = func(name string) string { return cmp.Or(os.Getenv(name), proc.Getenv(caller.pid, name)) }
	}
	return view{user: c.folder(getenv), project: project, folders: projectFolders(project), args: caller.args, getenv: getenv}
}

func projectFolders(project string) []string {
	var folders []string
	for dir := project; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = slices.Insert(folders, 0, dir)
		info, err := os.Stat(dir + "/.git")
		if err != nil {
			continue
		}
		var inMain []string
		if main := mainCheckout(dir, info); main != "" {
			for _, folder := range folders {
				inMain = append(inMain, main+strings.TrimPrefix(folder, dir))
			}
		}
		return append(inMain, folders...)
	}
	return []string{project}
}

// mainCheckout returns the checkout that a linked worktree belongs to, or "".
func mainCheckout(worktree string, dotGit fs.FileInfo) string {
	if !dotGit.Mode().IsRegular() {
		return ""
	}
	follow := func(from, file, prefix string) string {
		found := readFiles(filepath.Join(from, file))
		if len(found) == 0 {
			return ""
		}
		return resolve(from, strings.TrimSpace(strings.TrimPrefix(string(found[0].Text), prefix)))
	}
	if common := follow(follow(worktree, ".git", "gitdir:"), "commondir", ""); filepath.Base(common) == ".git" {
		return filepath.Dir(common)
	}
	return ""
}

// resolve returns a path that may be relative to a folder, or start with "~".
func resolve(dir, path string) string {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// under returns a path in each of the project's folders.
func (v view) under(path string) (paths []string) {
	for _, dir := range v.folders {
		paths = append(paths, filepath.Join(dir, path))
	}
	return paths
}

// flag returns the values that the client's command line gives a flag, as
// "--name VALUE" or "--name=VALUE". With many, it takes all words up to the next flag.
func (v view) flag(many bool, names ...string) (values []string) {
	for i, arg := range v.args {
		name, value, joined := strings.Cut(arg, "=")
		if !slices.Contains(names, name) {
			continue
		}
		if joined {
			values = append(values, value)
			continue
		}
		for _, value := range v.args[i+1:] {
			if strings.HasPrefix(value, "-") {
				break
			}
			if values = append(values, value); !many {
				break
			}
		}
	}
	return values
}

// readFiles leaves out the files that are missing or empty.
func readFiles(paths ...string) (files []SettingsFile) {
	const maxSize = 32 << 20
	for _, path := range paths {
		text, err := textfile.ReadSaved(path, maxSize)
		// A client's own sandbox leaves /dev/null in such places.
		isAbsent := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, textfile.ErrNotRegular)
		if !isAbsent && (err != nil || len(bytes.TrimSpace(text)) > 0) {
			files = append(files, SettingsFile{path, text, err})
		}
	}
	return files
}

// filesIn returns the paths in some folders that have a suffix, by name.
func filesIn(suffix string, dirs ...string) (paths []string) {
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			// While an editor saves a file, only its backup may be there.
			if name := strings.TrimSuffix(entry.Name(), "~"); strings.HasSuffix(name, suffix) {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	return slices.Compact(paths)
}

func systemFolder(linux, macOS string) string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/" + macOS
	}
	return "/etc/" + linux
}
