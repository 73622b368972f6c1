package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"cuemux/store"
)

// Key names a pattern in a project.
type Key struct {
	Project Digest `json:"project"`
	Pattern Digest `json:"pattern"`
}

// Circuit is what NEVERHANG knows about a pattern that has timed out.
type Circuit struct {
	Key
	// Text is the start of the pattern, which holds no secrets.
	Text     string    `json:"text"`
	Timeouts []Timeout `json:"timeouts,omitempty"`
	// Opened is zero while the circuit is closed.
	Opened time.Time `json:"opened,omitzero"`
	// Cleared is the last reset or good trial. Nothing before it counts.
	Cleared time.Time `json:"cleared,omitzero"`
}

// Timeout is one timeout of a circuit's pattern.
type Timeout struct {
	Task       string    `json:"task"`
	At         time.Time `json:"at"`
	Unanswered bool      `json:"unanswered,omitempty"`
	// After is how long the command had run. It is 0 in a record of the first release.
	After time.Duration `json:"after_ns,omitempty"`
}

// list is the JSON form of circuits and trials.
type list[T any] struct {
	Format int `json:"format"`
	Items  []T `json:"items"`
}

func decodeList[T any](data []byte) (items []T, ok bool) {
	var decoded list[T]
	if len(data) > 0 && (json.Unmarshal(data, &decoded) != nil || decoded.Format != format) {
		return nil, false
	}
	return decoded.Items, true
}

// Circuits returns the circuits of all projects.
func (tx *Tx) Circuits() []Circuit {
	circuits, ok := decodeList[Circuit](tx.meta.Get([]byte(circuitsKey)))
	if !ok {
		panic("its circuits are malformed")
	}
	return circuits
}

// SetCircuits replaces the circuits of all projects.
func (tx *Tx) SetCircuits(circuits []Circuit) error {
	if len(circuits) == 0 {
		return tx.meta.Delete([]byte(circuitsKey))
	}
	data, err := json.Marshal(list[Circuit]{format, circuits})
	if err != nil {
		return err
	}
	return tx.meta.Put([]byte(circuitsKey), data)
}

func (db DB) copyPath() string { return string(db) + ".circuits" }

// publish brings the copy of the circuits up to date. Every update does so, which repairs a copy
// that a crash left out of date.
func (db DB) publish(circuits []byte) error {
	path := db.copyPath()
	if old, err := os.ReadFile(path); (err == nil || errors.Is(err, fs.ErrNotExist)) && bytes.Equal(old, circuits) {
		return nil
	}
	if len(circuits) == 0 {
		return os.Remove(path)
	}
	file, err := store.OpenFile(path+".new", os.O_WRONLY|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = file.Write(circuits)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Watch follows the circuits without taking a lock. It is for one goroutine at
// a time.
type Watch struct {
	DB       DB
	data     []byte
	circuits []Circuit
}

// Circuits returns the circuits as of the last update by any process, or none
// if their copy is unreadable. The caller must not change them.
func (w *Watch) Circuits() []Circuit {
	if data, _ := os.ReadFile(w.DB.copyPath()); !bytes.Equal(data, w.data) {
		w.data = data
		w.circuits, _ = decodeList[Circuit](data)
	}
	return w.circuits
}
