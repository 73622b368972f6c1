package confine

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// reserve makes an empty placeholder for each missing reserved folder, since
// only what exists can be mounted read-only. The sticky bit marks it as ours.
// Each sandbox holds a shared lock on it, because removing a folder would lift
// its protection in the sandboxes that still run.
func (s *Sandbox) reserve() error {
	for _, path := range s.plan.Reserved {
		folder, err := lockPlaceholder(path)
		if err != nil {
			return err
		}
		if folder != nil {
			s.reserved = append(s.reserved, folder)
		}
	}
	return nil
}

// lockPlaceholder returns nil if the path needs no placeholder.
func lockPlaceholder(path string) (*os.File, error) {
	for {
		if err := os.Mkdir(path, fs.ModeSticky|0o700); errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EROFS) {
			return nil, nil // the command cannot create it either
		} else if err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		if info, err := os.Lstat(path); err == nil && (!info.IsDir() || info.Mode()&fs.ModeSticky == 0) {
			return nil, nil
		}
		folder, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		_ = unix.Flock(int(folder.Fd()), unix.LOCK_SH)
		if isAtItsPath(folder) {
			return folder, nil
		}
		folder.Close() // another sandbox removed it meanwhile
	}
}

func isAtItsPath(folder *os.File) bool {
	opened, _ := folder.Stat()
	named, err := os.Lstat(folder.Name())
	return err == nil && os.SameFile(opened, named)
}

// release removes the placeholders that are still empty, and that no other sandbox uses.
func (s *Sandbox) release() {
	for _, folder := range s.reserved {
		if unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil && isAtItsPath(folder) {
			_ = unix.Rmdir(folder.Name())
		}
		folder.Close()
	}
}
