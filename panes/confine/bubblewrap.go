package confine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// bubblewrapArguments leaves out --new-session, since prompts need /dev/tty.
// TIOCSTI is harmless there: nothing outside reads the runner's inner terminal,
// whose input is discarded between tasks. It also leaves out --die-with-parent,
// which would end what a command leaves running in the background.
func bubblewrapArguments(plan Plan, terminal string) []string {
	args := []string{"--unshare-user", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL", "--ro-bind", "/", "/"}
	if !plan.Network {
		args = append(args, "--unshare-net")
	}
	args = append(args, "--dev", "/dev", "--proc", "/proc")
	if terminal != "" { // ttyname(3) finds it there
		args = append(args, "--dev-bind", terminal, "/dev/console")
	}
	var last []string
	for _, m := range mountsOf(plan, existing) {
		switch {
		case m.access == writable && Within(m.path, "/dev"):
			args = append(args, "--dev-bind", m.path, m.path)
		case m.access == writable:
			args = append(args, "--bind", m.path, m.path)
		case m.access == readOnly:
			args = append(args, "--ro-bind", m.path, m.path)
		case isFolder(m.path):
			// A write to a hidden folder must fail, and not vanish with the command.
			args, last = append(args, "--tmpfs", m.path), append(last, "--remount-ro", m.path)
		default:
			args = append(args, "--ro-bind", os.DevNull, m.path)
		}
	}
	return append(args, last...)
}

// existing returns a path's real name, or "" if there is nothing to mount on.
func existing(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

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
