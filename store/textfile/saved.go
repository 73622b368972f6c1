package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// savingTime is how long a file that looks half saved is waited for.
const savingTime = 2 * time.Second

// lastRead holds, by path, the text that ReadSaved returned last. Missing files have no entry.
var lastRead sync.Map

// ReadSaved is [Read] for a file whose absence would switch a guard off. Editors
// empty a file, or move it aside, before they write it. So it waits for a file
// that has just become empty, missing or shorter at its end.
func ReadSaved(path string, maxSize int64) ([]byte, error) {
	known, wasRead := lastRead.Load(path)
	before, _ := known.([]byte)
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		text, changed, err := readRegular(path, maxSize)
		isMissing := errors.Is(err, fs.ErrNotExist)
		if isMissing {
			changed = movedAside(path, wasRead)
		}
		isCut := len(text) < len(before) && bytes.HasPrefix(before, text) || len(text) == 0 && !wasRead
		if (err == nil || isMissing) && isCut && time.Since(changed).Abs() < savingTime && time.Since(start) < savingTime {
			continue
		}
		if err == nil {
			lastRead.Store(path, text)
		} else if wasRead {
			lastRead.Delete(path)
		}
		return text, err
	}
}

// ErrNotRegular means that a path names a folder, a pipe or a device.
var ErrNotRegular = errors.New("is not a regular file")

// readRegular returns a regular file's text and modification time. It reads the time last, so that
// a save during the read counts as recent.
func readRegular(path string, maxSize int64) (text []byte, changed time.Time, err error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, changed, err
	case !info.Mode().IsRegular():
		return nil, changed, fmt.Errorf("%s %w", path, ErrNotRegular)
	case info.Size() > maxSize:
		return nil, changed, fmt.Errorf("%s is above the limit of %d MB", path, maxSize>>20)
	}
	if text, err = Read(path); err != nil {
		return nil, changed, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, changed, err
	}
	return text, info.ModTime(), nil
}

// movedAside returns when a missing file may have been moved by an editor, or the zero time.
func movedAside(path string, wasRead bool) time.Time {
	if !wasRead {
		if _, err := os.Lstat(path + "~"); err != nil { // vim's and Emacs's name for the old file
			return time.Time{}
		}
	}
	dir, err := os.Stat(filepath.Dir(path))
	if err != nil {
		return time.Time{}
	}
	return dir.ModTime()
}
