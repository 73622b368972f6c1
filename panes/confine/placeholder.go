package confine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// reserve makes an empty placeholder for each missing reserved folder, since
// only what exists can be mounted read-only. The sticky bit marks it as ours.
// Each sandbox holds a shared lock on it, because removing a folder would lift
// its protection in the sandboxes that still run.
func (s *Sandbox) reserve() error {
	for _, path := range s.plan.Reserved {
		if !slices.ContainsFunc(s.plan.Write, func(dir string) bool { return dir != s.plan.Shared && Within(path, dir) }) {
			continue // the command cannot create it
		}
		if err := s.reserveOne(filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sandbox) reserveOne(path string) error {
	folder, err := lockPlaceholder(path)
	if folder != nil {
		s.reserved = append(s.reserved, folder)
	}
	return err
}

func (s *Sandbox) isPlaceholderLocked(path string) bool {
	return slices.ContainsFunc(s.reserved, func(folder *os.File) bool { return folder.Name() == path })
}

// isPlaceholder is false for one that the client or the person has put to use.
func (s *Sandbox) isPlaceholder(path string) bool {
	if !s.isPlaceholderLocked(path) {
		return false
	}
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}

// placeholderView returns the folder that a command sees in a placeholder's
// place. Git tries to remove an empty folder, as in `git stash -u`, but leaves
// one alone that holds only ignored files.
func (s *Sandbox) placeholderView() string {
	view := s.plan.Records + "/placeholder"
	if _, err := os.Lstat(view + "/.gitignore"); err != nil {
		_ = os.Mkdir(view, 0o700)
		_ = replaceFile(view+"/.gitignore", "# This folder stands in for a protected one while a command runs in cuemux's sandbox.\n*\n", 0o400)
	}
	return view
}

// lockPlaceholder returns nil if the path needs no placeholder.
func lockPlaceholder(path string) (*os.File, error) {
	for {
		if err := os.Mkdir(path, fs.ModeSticky|0o700); errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EROFS) || errors.Is(err, fs.ErrNotExist) {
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
