package history

import (
	"encoding/json"
	"io"
	"os"
	"time"

	"cuemux/store"
)

// Trial is a task's claim to be the one run that a half-open circuit admits.
type Trial struct {
	Key
	// Opened tells this opening of the circuit from the next.
	Opened time.Time `json:"opened"`
	Task   string    `json:"task"`
	// Until is when the claim lapses, should the task never report.
	Until time.Time `json:"until"`
}

// ChangeTrials replaces the trials of all projects with what change returns. It takes the trials
// file's lock, and not the database's.
func (db DB) ChangeTrials(change func([]Trial) []Trial) error {
	// Nothing is created beside a path such as /dev/null.
	if info, err := os.Stat(db.file()); err != nil || !info.Mode().IsRegular() {
		return errNoFile
	}
	file, err := openLocked(string(db)+".trials", os.O_RDWR)
	if err != nil {
		return err
	}
	defer store.CloseLocked(file)
	data, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	trials, _ := decodeList[Trial](data) // a torn file costs one extra trial at most
	if data, err = json.Marshal(list[Trial]{format, change(trials)}); err != nil {
		return err
	}
	if _, err := file.WriteAt(data, 0); err != nil {
		return err
	}
	return file.Truncate(int64(len(data)))
}
