package gitcheck

import (
	"os"
	"strings"
)

// Variable names the file that lists a sandbox's protected paths.
const Variable = "CUEMUX_PROTECTED"

// Path is something that a command cannot change.
type Path struct {
	Name string
	Kind Kind
}

// Kind says why a path cannot be changed.
type Kind byte

// The kinds of path. A Placeholder stands in for a folder that may not be created.
const (
	ReadOnly    Kind = 'r'
	Hidden      Kind = 'h'
	Placeholder Kind = 'p'
)

// listHeader is the format's version. Each entry after it is a NUL, a Kind and a path.
const listHeader = "v1"

// WriteList writes the file that Variable names.
func WriteList(file string, paths []Path) error {
	text := []byte(listHeader)
	for _, path := range paths {
		text = append(append(text, 0, byte(path.Kind)), path.Name...)
	}
	return os.WriteFile(file, text, 0o400)
}

func readList(file string) (paths []Path) {
	text, _ := os.ReadFile(file)
	if fields := strings.Split(string(text), "\x00"); fields[0] == listHeader {
		for _, field := range fields[1:] {
			if field != "" {
				paths = append(paths, Path{Name: field[1:], Kind: Kind(field[0])})
			}
		}
	}
	return paths
}
