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
	// Stamp is the [StampOf] a hidden file, which cannot be had inside.
	Stamp string
}

// Kind says why a path cannot be changed.
type Kind byte

// The kinds of path. A Placeholder stands in for a folder that may not be created.
const (
	ReadOnly    Kind = 'r'
	Hidden      Kind = 'h'
	Placeholder Kind = 'p'
)

// stamp marks an entry of the list that holds the Stamp of the path before it.
const stamp = 's'

// listHeader is the format's version. Each entry after it is a NUL, a Kind and a path.
const listHeader = "v1"

// WriteList writes the file that Variable names.
func WriteList(file string, paths []Path) error {
	text := []byte(listHeader)
	for _, path := range paths {
		text = append(append(text, 0, byte(path.Kind)), path.Name...)
		if hasStamp(path) {
			text = append(append(text, 0, stamp), path.Stamp...)
		}
	}
	return os.WriteFile(file, text, 0o400)
}

func readList(file string) (paths []Path) {
	text, _ := os.ReadFile(file)
	if fields := strings.Split(string(text), "\x00"); fields[0] == listHeader {
		for _, field := range fields[1:] {
			if field != "" && field[0] == stamp && len(paths) > 0 {
				paths[len(paths)-1].Stamp = field[1:]
			} else if field != "" {
				paths = append(paths, Path{Name: field[1:], Kind: Kind(field[0])})
			}
		}
	}
	return paths
}
