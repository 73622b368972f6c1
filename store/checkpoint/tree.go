package checkpoint

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// tree is a project's files, as an undo sees them. No operation leaves its root,
// whatever becomes a link meanwhile.
type tree struct {
	*os.Root
	// listings keeps the names in each folder that was read.
	listings map[Path][]string
}

func openTree(root string) (*tree, error) {
	if realPath(root) != root {
		return nil, errors.New(Path(root).String() + " is now behind a link")
	}
	opened, err := os.OpenRoot(root)
	return &tree{opened, map[Path][]string{}}, err
}

// list returns the sorted names in a folder. It is nil for anything else, a link to
// a folder included, and for whatever is behind such a link.
func (t *tree) list(folder Path) ([]string, error) {
	if listed, known := t.listings[folder]; known {
		return listed, nil
	}
	if state, err := t.stat(folder); err != nil || state.Kind != Folder {
		return nil, err
	}
	f, err := t.Open(string(folder))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	listed, err := f.Readdirnames(-1)
	if err == nil {
		slices.Sort(listed)
		t.listings[folder] = listed
	}
	return listed, err
}

// special stands for a socket, pipe or device, which is in the way like any file.
const special Kind = 0xff

// stat first looks for the name in the folder's listing, since macOS would find "a" under the name
// "A".
func (t *tree) stat(path Path) (State, error) {
	if path != top {
		siblings, err := t.list(path.parent())
		if _, there := slices.BinarySearch(siblings, path.base()); err != nil || !there {
			return State{}, err
		}
	}
	info, err := t.Lstat(string(path))
	if isGone(err) {
		return State{}, nil
	} else if err != nil {
		return State{}, err
	}
	mode := uint32(info.Sys().(*syscall.Stat_t).Mode) & 0o7777 //nolint:unconvert // it has 16 bits on macOS
	switch info.Mode().Type() {
	case 0:
		return State{Kind: File, Mode: mode, Size: info.Size(), Modified: info.ModTime().UnixNano()}, nil
	case fs.ModeSymlink:
		return State{Kind: Link, Size: info.Size(), Modified: info.ModTime().UnixNano()}, nil
	case fs.ModeDir:
		return State{Kind: Folder, Mode: mode}, nil
	}
	return State{Kind: special}, nil
}

// look is stat with the content's hash, if it can be read. An undo trusts no index.
func (t *tree) look(path Path) (State, error) {
	state, err := t.stat(path)
	if err != nil || !state.hasContent() {
		return state, err
	}
	content, err := openContent(t.Root, path, state.Kind)
	if errors.Is(err, fs.ErrPermission) {
		return state, nil
	} else if err != nil {
		return state, err
	}
	defer content.Close()
	state.Hash, state.Size, err = copyHashing(io.Discard, content)
	return state, err
}

func (t *tree) exists(path Path) bool {
	_, err := t.Lstat(string(path))
	return err == nil
}

func (t *tree) mayChange(folder Path) bool {
	info, err := t.Lstat(string(folder))
	return err == nil && (int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() || unix.Access(filepath.Join(t.Name(), string(folder)), unix.W_OK) == nil)
}

func (t *tree) chmod(path Path, mode uint32) error {
	converted := fs.FileMode(mode & 0o777)
	for bit, flag := range map[uint32]fs.FileMode{syscall.S_ISUID: fs.ModeSetuid, syscall.S_ISGID: fs.ModeSetgid, syscall.S_ISVTX: fs.ModeSticky} {
		if mode&bit != 0 {
			converted |= flag
		}
	}
	return t.Chmod(string(path), converted)
}

// move renames an entry within its folder, and fails if the new name is taken.
func (t *tree) move(from, to Path) error {
	folder, err := t.Open(string(from.parent()))
	if err != nil {
		return err
	}
	defer folder.Close()
	err = renameExclusive(int(folder.Fd()), from.base(), to.base())
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) { // as on NFS
		if err = syscall.EEXIST; !t.exists(to) {
			return t.Rename(string(from), string(to))
		}
	}
	if err != nil {
		return &os.PathError{Op: "rename", Path: string(from), Err: err}
	}
	return nil
}

// discard removes one of an undo's own temporary entries, read-only folders included.
func (t *tree) discard(path Path) error {
	if info, err := t.Lstat(string(path)); isGone(err) {
		return nil
	} else if err == nil && info.IsDir() {
		_ = t.chmod(path, 0o700)
		if f, err := t.Open(string(path)); err == nil {
			inside, _ := f.Readdirnames(-1)
			f.Close()
			for _, name := range inside {
				if err := t.discard(path.join(name)); err != nil {
					return err
				}
			}
		}
	}
	return t.Remove(string(path))
}
