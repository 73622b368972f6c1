package confine

import (
	"os"
	"path/filepath"
	"strings"
)

// existing returns a path's real name, or "" if there is nothing to mount on.
func existing(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// resolved returns the real name that a path has, or will have once it exists.
func resolved(path string) string {
	if name := existing(path); name != "" || path == filepath.Dir(path) {
		return name
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}

// Within reports whether a path is a folder or lies below it.
func Within(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}
