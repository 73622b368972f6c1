package sandbox

import (
	"io/fs"
	"os"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// listing is a folder's entries, in order. It is not changed once it is made.
type listing struct {
	dir            string
	names, folders []string
	of             fs.FileInfo
}

func (l *listing) has(name string) bool {
	_, found := slices.BinarySearch(l.names, name)
	return found
}

// listings spares a command from reading the folders that have not changed.
var listings, _ = lru.New[string, *listing](1 << 16)

func list(dir string) *listing {
	l := &listing{dir: dir}
	var err error
	if l.of, err = os.Stat(dir); err != nil || !l.of.IsDir() {
		return l
	}
	if known, ok := listings.Get(dir); ok && os.SameFile(known.of, l.of) && known.of.ModTime().Equal(l.of.ModTime()) {
		return known
	}
	// A folder that has only just changed is not cached, since a second change could leave its
	// modification time the same.
	isSettled := time.Since(l.of.ModTime()) > 2*time.Second
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if l.names = append(l.names, entry.Name()); entry.IsDir() {
			l.folders = append(l.folders, entry.Name())
		}
	}
	if isSettled {
		listings.Add(dir, l)
	}
	return l
}
