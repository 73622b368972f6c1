package checkpoint

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"

	"cuemux/store"
)

// objects is a folder of file contents, each named by its hash.
type objects string

// errDamaged means that a copy is missing, or is not what its name says.
var errDamaged = errors.New("its copy in the checkpoint is missing or damaged")

func (o objects) path(hash Hash) string {
	name := hex.EncodeToString(hash[:])
	return filepath.Join(string(o), name[:2], name[2:])
}

// has checks the size too, since a power cut can leave an empty file.
func (o objects) has(hash Hash, size int64) bool {
	info, err := os.Lstat(o.path(hash))
	return err == nil && info.Size() == size
}

func (o objects) sound(hash Hash) bool { return o.copyTo(io.Discard, hash) == nil }

// put keeps a copy of content, which is about size bytes long. It returns the
// true size, and how many bytes were new to the store.
func (o objects) put(content io.Reader, size int64) (hash Hash, read, added int64, err error) {
	// A small file is hashed first, so that known content costs no write.
	const small = 1 << 20
	content = io.LimitReader(content, size)
	if size <= small {
		data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		if read, err = data.ReadFrom(content); err != nil {
			return Hash{}, 0, 0, err
		}
		if hash = sha256.Sum256(data.Bytes()); o.has(hash, read) {
			return hash, read, 0, nil
		}
		content = data
	}
	draft, err := store.OpenFile(filepath.Join(string(o), "drafts", rand.Text()), os.O_WRONLY)
	if err != nil {
		return Hash{}, 0, 0, err
	}
	if size <= small {
		_, err = io.Copy(draft, content)
	} else {
		hash, read, err = copyHashing(draft, content)
	}
	if err = errors.Join(err, draft.Close()); err == nil {
		err = o.adopt(draft.Name(), hash)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
		return Hash{}, 0, 0, err
	}
	return hash, read, read, nil
}

func (o objects) adopt(draft string, hash Hash) error {
	if os.Rename(draft, o.path(hash)) == nil {
		return nil
	}
	if err := store.MakeDir(filepath.Dir(o.path(hash))); err != nil {
		return err
	}
	return os.Rename(draft, o.path(hash))
}

// copyTo writes a copy out, and checks it on the way.
func (o objects) copyTo(w io.Writer, hash Hash) error {
	f, err := os.Open(o.path(hash))
	if errors.Is(err, os.ErrNotExist) {
		return errDamaged
	} else if err != nil {
		return err
	}
	defer f.Close()
	found, _, err := copyHashing(w, f)
	if err == nil && found != hash {
		return errDamaged
	}
	return err
}

// read returns the content of a state, which is empty for a folder or nothing.
func (o objects) read(state State) (string, error) {
	if !state.hasContent() {
		return "", nil
	}
	var data bytes.Buffer
	err := o.copyTo(&data, state.Hash)
	return data.String(), err
}

func copyHashing(w io.Writer, r io.Reader) (Hash, int64, error) {
	sum := sha256.New()
	n, err := io.Copy(io.MultiWriter(w, sum), r)
	return Hash(sum.Sum(nil)), n, err
}
