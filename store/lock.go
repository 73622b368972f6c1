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
	f, err := OpenLocked(ctx, h.Path("locks", fileName(name)), os.O_RDWR)
	if err != nil {
		return nil, err
	}
	return func() {
		_ = os.Remove(f.Name())
		CloseLocked(f)
	}, nil
}

// OpenLocked opens a file and waits for its lock until ctx ends. With os.O_RDONLY
// the lock is shared and the file must exist; otherwise it is as for [OpenFile].
func OpenLocked(ctx context.Context, path string, flag int) (f *os.File, err error) {
	for {
		how := syscall.LOCK_EX
		if flag == os.O_RDONLY {
			how = syscall.LOCK_SH
			f, err = os.Open(path)
		} else {
			f, err = OpenFile(path, flag)
		}
		if err != nil {
			return nil, err
		}
		if err := lockFile(ctx, f, how); err != nil {
			f.Close()
			return nil, err
		}
		// The holder before us may have moved the file; only the one at path counts.
		if isAt(f, path) {
			return f, nil
		}
		f.Close()
	}
}

// lockFile polls, since a blocking flock cannot be cancelled.
func lockFile(ctx context.Context, f *os.File, how int) error {
	for pause := time.Millisecond; ; pause = min(2*pause, 20*time.Millisecond) {
		err := syscall.Flock(int(f.Fd()), how|syscall.LOCK_NB)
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

// CloseLocked unlocks before closing: a child between fork and exec shares the
// descriptor, and would keep the lock.
func CloseLocked(f *os.File) {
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
