package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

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
		err = CheckFolder(named)
	}
	if err != nil {
		return "", fmt.Errorf("cwd: %w; give a folder that exists", err)
	}
	return filepath.Clean(named), nil
}

// CheckFolder says why a path is not a folder, or returns nil.
func CheckFolder(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s does not exist", path)
	} else if err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a folder", path)
	}
	return err
}

// envPath returns the absolute path in a variable, or fallback. It expands a
// leading "~", which an MCP client's config file passes on as it stands.
func envPath(name, fallback string) (string, error) {
	path := getenv(name)
	if path == "" {
		path = fallback
	}
	if path == "" {
		return "", nil
	}
	path, err := expandHome(path)
	if err != nil {
		return "", fmt.Errorf("%w; set HOME, or give %s a full path", err, name)
	}
	return filepath.Abs(path)
}

func expandHome(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return home + path[1:], err
}

// NearestProject returns the folder, from the current one up, in which commands
// have run, or "". A person is often below the folder that their agent is in.
func (c Config) NearestProject() string {
	for dir := c.Project; ; dir = filepath.Dir(dir) {
		if c.Home.HasProject(dir) {
			return dir
		} else if dir == filepath.Dir(dir) {
			return ""
		}
	}
}
