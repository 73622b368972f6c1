package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// lending fills a tool's home in the project's caches with symbolic links to the person's settings
// and downloads. The links are followed inside the sandbox, so they reveal nothing that is hidden.
// Errors are ignored, since a missing link only costs a download.
type lending struct {
	// theirs is the tool's home in the person's own folders. The project's is caches/name.
	theirs, caches, name string
}

func (l lending) exists() bool {
	_, err := os.Stat(l.theirs)
	return err == nil
}

// link links those of these files and folders that the person has.
func (l lending) link(names ...string) {
	if !l.exists() {
		return
	}
	// A command can replace a folder of its caches with a link to anywhere.
	root, err := os.OpenRoot(l.caches)
	if err != nil {
		return
	}
	defer root.Close()
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(l.theirs, name)); err == nil {
			l.linkIn(root, name)
		}
	}
}

func (l lending) linkIn(root *os.Root, name string) {
	target, own := filepath.Join(l.theirs, name), filepath.Join(l.name, name)
	if os.IsNotExist(root.Symlink(target, own)) && root.MkdirAll(filepath.Dir(own), 0o700) == nil {
		_ = root.Symlink(target, own)
	}
}

// linkEach links what patterns match, except for locks.
func (l lending) linkEach(patterns ...string) {
	var names []string
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(l.theirs), pattern)
		for _, name := range matches {
			if !isBookkeeping(name) {
				names = append(names, name)
			}
		}
	}
	l.link(names...)
}

// mirror links each file of these folders, so that the tool can add its own
// beside them. It does so again when the person's folders have changed near the
// top, or after a day.
func (l lending) mirror(folders ...string) {
	root, err := os.OpenRoot(l.caches)
	if err != nil {
		return
	}
	defer root.Close()
	stamp := "." + l.name + "-mirrored"
	if info, err := root.Stat(stamp); err == nil && time.Since(info.ModTime()) < 24*time.Hour && !l.changedSince(info.ModTime(), folders) {
		return
	}
	_ = root.Remove(stamp)
	for _, folder := range folders {
		_ = fs.WalkDir(os.DirFS(l.theirs), folder, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil, isBookkeeping(name):
			case entry.IsDir():
				_ = root.MkdirAll(filepath.Join(l.name, name), 0o700)
			default:
				l.linkIn(root, name)
			}
			return nil //nolint:nilerr // the tool downloads what could not be lent
		})
	}
	if file, err := root.OpenFile(stamp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	}
}

func (l lending) changedSince(when time.Time, folders []string) bool {
	for _, folder := range folders {
		top := list(filepath.Join(l.theirs, folder))
		for _, name := range append([]string{"."}, top.folders...) {
			if info, err := os.Stat(filepath.Join(top.dir, name)); err == nil && !info.ModTime().Before(when) {
				return true
			}
		}
	}
	return false
}

// isBookkeeping recognises the files that a tool rewrites in place, and can do without.
func isBookkeeping(path string) bool {
	name := filepath.Base(path)
	for _, suffix := range []string{".lock", ".lck", ".part", ".lastUpdated", "FETCH_HEAD", "_remote.repositories", "resolver-status.properties"} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return strings.HasPrefix(name, "maven-metadata-local")
}
