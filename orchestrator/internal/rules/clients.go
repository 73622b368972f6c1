package rules

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"cuemux/orchestrator/internal/textfile"
)

// source is a place where a client keeps rules for its built-in shell.
type source struct {
	// path may end in "*" and a suffix, for all such files of a folder.
	path  string
	parse func(path string, text []byte) ([]Rule, error)
}

// Clients names the clients whose rules are read.
var Clients = []string{"claude", "codex", "gemini"}

// OfClient returns the deny and ask rules that an MCP client, known by the name
// that it gave, has for its built-in shell in a project. A rule against that
// shell as a whole is left out: it is how a user makes cuemux the only one.
func OfClient(name, project string) ([]Set, error) {
	var sets []Set
	for _, source := range sourcesOf(name, project) {
		for _, path := range source.files() {
			set, err := load(path, source.parse)
			if err != nil {
				return nil, fmt.Errorf("the client's rules in %s cannot be read: %w", path, err)
			}
			if len(set) > 0 {
				sets = append(sets, set)
			}
		}
	}
	return sets, nil
}

func sourcesOf(client, project string) []source {
	home := os.Getenv("HOME")
	switch product, _, _ := strings.Cut(client, "-"); product {
	case "claude":
		if client != "claude" && client != "claude-code" { // the desktop app has no such rules
			return nil
		}
		return claudeSources(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home+"/.claude"), upToRepository(project))
	case "codex":
		return codexSources(cmp.Or(os.Getenv("CODEX_HOME"), home+"/.codex"), upToRepository(project))
	case "gemini":
		return geminiSources(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home)+"/.gemini", project)
	}
	return nil
}

// upToRepository returns the project and, if it is inside a repository, the
// folders above it up to that repository's root.
func upToRepository(project string) []string {
	var folders []string
	for dir := project; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, dir)
		if _, err := os.Lstat(dir + "/.git"); err == nil {
			return folders
		}
	}
	return []string{project}
}

func systemFolder(linux, macOS string) string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/" + macOS
	}
	return "/etc/" + linux
}

func (s source) files() (paths []string) {
	dir, name := filepath.Split(s.path)
	suffix, isFolder := strings.CutPrefix(name, "*")
	if !isFolder {
		return []string{s.path}
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, dir+entry.Name())
		}
	}
	return paths
}

// loaded holds a parsedFile for each path. Comparing texts, unlike comparing
// times, misses no quick edit.
var loaded sync.Map

type parsedFile struct {
	text []byte
	set  Set
	err  error
}

func load(path string, parse func(string, []byte) ([]Rule, error)) (Set, error) {
	const maxSize = 4 << 20
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // a client's own sandbox leaves /dev/null in such places
		return nil, nil
	case info.Size() > maxSize:
		return nil, errors.New("the file is above 4 MB")
	}
	text, err := textfile.Read(path)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return nil, err
	}
	if known, ok := loaded.Load(path); ok && bytes.Equal(known.(parsedFile).text, text) {
		return known.(parsedFile).set, known.(parsedFile).err
	}
	file := parsedFile{text: text}
	var list []Rule
	if list, file.err = parse(path, bytes.Clone(text)); file.err == nil {
		file.set, file.err = Compile(list)
	}
	loaded.Store(path, file)
	return file.set, file.err
}

// coversEverything reports whether a glob names no command at all.
func coversEverything(glob string) bool { return strings.Trim(glob, "* ") == "" }
