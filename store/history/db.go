package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"cuemux/store"
)

// patience is how long a transaction waits for another process's to end.
const patience = 2 * time.Second

// ErrLocked says that a transaction gave up waiting for another.
var ErrLocked = errors.New("another process keeps it locked; lsof names that process")

var errNoFile = errors.New("it is not a regular file; set ALAN_DB_PATH to a file's path")

// DB is the path that the user chose for the database. Nothing needs to exist
// there beforehand.
type DB string

// View calls read with the database's present state. It does not call it when
// nothing has been stored yet.
func (db DB) View(read func(*Tx) error) error { return db.transact(os.O_RDONLY, read) }

// Update calls write, and stores its changes unless it fails. It calls write
// again, on a new file, if the first turns out to be damaged.
func (db DB) Update(write func(*Tx) error) error { return db.transact(os.O_RDWR, write) }

func (db DB) transact(flag int, use func(*Tx) error) error {
	path := db.file()
	err := db.attempt(path, flag, use)
	if damage, damaged := errors.AsType[*damageError](err); damaged {
		if err = setAside(path, damage); err == nil {
			err = db.attempt(path, flag, use)
		}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = ErrLocked
	}
	if err != nil {
		return fmt.Errorf("the history database %s is unusable: %w", path, err)
	}
	return nil
}

func (db DB) attempt(path string, flag int, use func(*Tx) error) (err error) {
	file, err := openLocked(path, flag)
	if errors.Is(err, fs.ErrNotExist) && flag == os.O_RDONLY {
		return nil
	} else if err != nil {
		return err
	}
	defer store.CloseLocked(file)
	info, err := file.Stat()
	if err != nil || info.Size() == 0 && flag == os.O_RDONLY {
		return err
	}

	// bbolt trusts its file: a bad page panics, and a missing one faults. Its
	// own locks may then be held, so it is abandoned rather than closed.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = &damageError{info, fmt.Errorf("%v", cause)}
		}
	}()
	bolt, err := bbolt.Open(path, 0o600, &bbolt.Options{
		ReadOnly:     flag == os.O_RDONLY,
		NoStatistics: true,
		// We have locked it already: bbolt would retry only every 50 ms.
		OpenFile: func(string, int, fs.FileMode) (*os.File, error) { return file, nil },
	})
	if err != nil {
		return openFailure(info, err)
	}
	if err = db.run(bolt, info, use); errors.Is(err, bolterrors.ErrIncompatibleValue) {
		err = &damageError{info, err} // one of our keys has turned into a bucket
	}
	return errors.Join(err, bolt.Close())
}

func (db DB) run(bolt *bbolt.DB, info fs.FileInfo, use func(*Tx) error) error {
	var circuits []byte
	body := func(boltTx *bbolt.Tx) error {
		if info.Size() > 0 && info.Size() < boltTx.Size() {
			return &damageError{info, errors.New("it is cut short")}
		}
		if boltTx.Writable() && hasImpossibleSizes(boltTx) {
			return &damageError{info, errors.New("its pages do not fit together")}
		}
		tx, err := begin(boltTx)
		if tx == nil {
			return err
		}
		err = use(tx)
		circuits = append(circuits, tx.meta.Get([]byte(circuitsKey))...)
		return err
	}
	if bolt.IsReadOnly() {
		return bolt.View(body)
	}
	if err := bolt.Update(body); err != nil {
		return err
	}
	// Still under the lock, so that copies appear in the order of their commits.
	return db.publish(circuits)
}

func openLocked(path string, flag int) (*os.File, error) {
	// Opening a pipe would block, and root could write to a protected file.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errNoFile
	} else if err == nil && flag != os.O_RDONLY && info.Mode()&0o200 == 0 {
		return nil, errors.New("it is read-only; make it writable, or set ALAN_DB_PATH")
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return store.OpenLocked(ctx, path, flag)
}
