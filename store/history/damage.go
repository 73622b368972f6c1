package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"cuemux/store"
)

const (
	asideMark   = ".damaged-"
	asideLayout = "20060102T150405.000000Z"
)

// damageError says that the content of a file is at fault, not the system.
type damageError struct {
	file  fs.FileInfo
	cause error
}

func (e *damageError) Error() string { return fmt.Sprintf("it is damaged (%v)", e.cause) }

// openFailure explains why bbolt could not open a file.
func openFailure(file fs.FileInfo, err error) error {
	if _, system := errors.AsType[syscall.Errno](err); system {
		return err
	}
	if errors.Is(err, bolterrors.ErrVersionMismatch) {
		return errNewer
	}
	return &damageError{file, err}
}

// setAside renames the damaged file, unless another process was quicker.
func setAside(path string, damage *damageError) error {
	file, err := openLocked(path, os.O_RDWR)
	if err != nil {
		return fmt.Errorf("%w, and cannot be set aside: %w", damage, err)
	}
	defer store.CloseLocked(file)
	if info, err := file.Stat(); err != nil || !os.SameFile(info, damage.file) {
		return err
	}
	if err := os.Rename(path, path+asideMark+time.Now().UTC().Format(asideLayout)); err != nil {
		return fmt.Errorf("%w, and cannot be set aside: %w", damage, err)
	}
	return nil
}

// LastDamage returns the path of the newest file that was set aside, and when
// that was. The path is empty if there is none.
func (db DB) LastDamage() (path string, at time.Time) {
	dir, name := filepath.Split(db.file())
	files, _ := os.ReadDir(dir) // an unreadable folder shows in every transaction
	for _, file := range slices.Backward(files) {
		if stamp, ok := strings.CutPrefix(file.Name(), name+asideMark); ok {
			if at, err := time.Parse(asideLayout, stamp); err == nil {
				return dir + file.Name(), at
			}
		}
	}
	return "", time.Time{}
}

// measured holds the paths whose sizes this process has found plausible.
var measured sync.Map

// hasImpossibleSizes looks for a page, key or value that claims to be larger than the file. bbolt
// does not panic on such damage, but a write then takes gigabytes of memory. The check reads every
// page, so a process makes it only once for a path.
func hasImpossibleSizes(tx *bbolt.Tx) bool {
	path := tx.DB().Path()
	if _, done := measured.Load(path); done {
		return false
	}
	pages, id := int(tx.Size())/tx.DB().Info().PageSize, 0
	for ; id < pages; id++ {
		if page, _ := tx.Page(id); page != nil && page.Type != "free" {
			id += page.OverflowCount
		}
	}
	if id > pages || sizeOf(tx.Cursor().Bucket()) > tx.Size() {
		return true
	}
	measured.Store(path, struct{}{})
	return false
}

// sizeOf adds up the keys and values in a bucket, and in those within it.
func sizeOf(bucket *bbolt.Bucket) (size int64) {
	_ = bucket.ForEach(func(key, value []byte) error {
		if size += int64(len(key) + len(value)); value == nil && len(key) <= bbolt.MaxKeySize && bucket.Bucket(key) != nil {
			size += sizeOf(bucket.Bucket(key))
		}
		return nil
	})
	return size
}
