package history

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// file returns the path of the bbolt file: the chosen path, or one beside it
// where that holds, or once held, zsh-tool's SQLite database.
func (db DB) file() string {
	beside := string(db) + ".cuemux"
	if _, err := os.Stat(beside); err == nil || db.ZshToolStamp() != "" {
		return beside
	}
	return string(db)
}

// ZshToolStamp returns a text that changes whenever the SQLite database at the
// chosen path does. It is empty if there is none.
func (db DB) ZshToolStamp() string {
	file, err := os.OpenFile(string(db), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	const magic = "SQLite format 3\x00"
	if head, _ := io.ReadAll(io.LimitReader(file, int64(len(magic)))); string(head) != magic {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// Imported returns the [DB.ZshToolStamp] of the last import.
func (tx *Tx) Imported() string { return string(tx.meta.Get([]byte(importedKey))) }

// SetImported notes the [DB.ZshToolStamp] of an import.
func (tx *Tx) SetImported(stamp string) error {
	return tx.meta.Put([]byte(importedKey), []byte(stamp))
}

// ZshToolRun is a run that zsh-tool recorded. Its digests are left to the caller.
type ZshToolRun struct {
	Run
	// Text is the command. One that zsh-tool cut short ends in its hash.
	Text string
}

// observations leaves out the stored weights, which zsh-tool decayed again at
// each query, and the output. zsh-tool stored exit status 0 as -1.
const observations = `SELECT json_object(
	'id', CAST(id AS TEXT),
	'text', command_preview || CASE WHEN length(command_preview) >= 200 THEN ' ' || command_hash ELSE '' END,
	'exit', CASE exit_code WHEN -1 THEN 0 ELSE CAST(coalesce(exit_code, 1) AS INTEGER) END,
	'ms', CAST(duration_ms AS INTEGER),
	'timeout', CAST(timed_out AS INTEGER),
	'ended', strftime('%Y-%m-%dT%H:%M:%fZ', created_at)
) FROM observations WHERE julianday(created_at) IS NOT NULL ORDER BY created_at DESC LIMIT `

// ZshToolRuns reads the newest runs in zsh-tool's database with the sqlite3
// program. Without that program the error is [exec.ErrNotFound].
func (db DB) ZshToolRuns(most int) ([]ZshToolRun, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sqlite3", "-readonly", "-batch", "-init", os.DevNull, "-cmd", ".timeout 1000",
		string(db), observations+strconv.Itoa(most))
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%w %s", err, strings.TrimSpace(complaint.String()))
	}
	var runs []ZshToolRun
	for line := range bytes.Lines(out) {
		var row struct {
			ID, Text          string
			Exit, MS, Timeout int
			Ended             time.Time
		}
		if err := json.Unmarshal(line, &row); err != nil {
			return nil, fmt.Errorf("sqlite3 printed %.80q: %w", line, err)
		}
		run := Run{Task: row.ID, Ended: row.Ended, Duration: time.Duration(row.MS) * time.Millisecond, ExitCode: row.Exit}
		if row.Timeout != 0 {
			run.Ending = TimedOut
		}
		runs = append(runs, ZshToolRun{run, row.Text})
	}
	return runs, nil
}
