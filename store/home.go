package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Home is the state folder. Nothing in it needs to exist beforehand.
type Home string

// Path returns a path inside the state folder.
func (h Home) Path(parts ...string) string {
	return filepath.Join(append([]string{string(h)}, parts...)...)
}

// MakeDir creates a folder and its missing parents with mode 0700, whatever
// the umask.
func MakeDir(path string) error {
	err := os.Mkdir(path, 0o700)
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		if err = MakeDir(parent); err == nil {
			err = os.Mkdir(path, 0o700)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.Chmod(path, 0o700)
}

// OpenFile opens or creates a file with mode 0600, and its folder if needed.
func OpenFile(path string, flag int) (*os.File, error) {
	f, err := os.OpenFile(path, flag|os.O_CREATE, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err = MakeDir(filepath.Dir(path)); err == nil {
			f, err = os.OpenFile(path, flag|os.O_CREATE, 0o600)
		}
	}
	if err == nil {
		_ = f.Chmod(0o600) // undoes the umask; some file systems have no modes
	}
	return f, err
}

// fileName turns any text into a name that cannot leave its folder.
func fileName(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}
