package store

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"
)

// Lock takes the lock with this name, which all processes that use the state
// folder share, and waits for it until ctx ends. The holder's death frees it.
func (h Home) Lock(ctx context.Context, name string) (unlock func(), err error) {
	path := h.Path("locks", fileName(name))
	for {
		f, err := OpenFile(path, os.O_RDWR)
		if err != nil {
			return nil, err
		}
		if err := lockFile(ctx, f); err != nil {
			f.Close()
			return nil, err
		}
		// The holder before us removed the file; only the one at path counts.
		if isAt(f, path) {
			return func() {
				_ = os.Remove(path)
				unlockFile(f)
			}, nil
		}
		f.Close()
	}
}

// lockFile polls, since a blocking flock cannot be cancelled.
func lockFile(ctx context.Context, f *os.File) error {
	for pause := time.Millisecond; ; pause = min(2*pause, 20*time.Millisecond) {
		err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// unlockFile unlocks before closing: a child between fork and exec shares the
// descriptor, and would keep the lock.
func unlockFile(f *os.File) {
	_ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN)
	f.Close()
}

func isAt(f *os.File, path string) bool {
	held, err := f.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(path)
	return err == nil && os.SameFile(held, named)
}
