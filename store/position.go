package store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"syscall"
)

// Position is how far polls have returned a task.
type Position struct {
	// Offset is where the returned output that can no longer change ends.
	Offset int64 `json:"offset"`
	// Draft is the output returned beyond that, which a redraw may yet replace.
	Draft []byte `json:"draft,omitempty"`
	// AltStart is where the alternate screen began, if Draft ends with one.
	AltStart *int64 `json:"alt_start,omitempty"`
	// Prompt numbers the last prompt that was reported.
	Prompt uint64 `json:"prompt,omitempty"`
	// Seen is the question as the last reply showed it.
	Seen *View `json:"seen,omitempty"`
	// Done means that the result was returned.
	Done bool `json:"done,omitempty"`
	// Hints names the hints that were given, where each is given once.
	Hints []string `json:"hints,omitempty"`
	// Search is set if the last poll waited for a pattern in vain.
	Search *Search `json:"search,omitempty"`
}

// Search is how far the output has been searched for a pattern. That can be
// before Offset: output may come faster than it is searched.
type Search struct {
	// Pattern is a digest.
	Pattern string `json:"pattern"`
	Offset  int64  `json:"offset"`
}

// Next returns where the output not yet returned begins. After a redraw that
// is the start of the first line that changed.
func (p Position) Next(log *Log) int64 {
	now := log.Bytes(p.Offset, p.Offset+int64(len(p.Draft)))
	same := 0
	for same < len(now) && now[same] == p.Draft[same] {
		same++
	}
	if same < len(p.Draft) {
		same = bytes.LastIndexByte(p.Draft[:same], '\n') + 1
	}
	return max(0, min(p.Offset+int64(same), log.Size()))
}

// Position reads the task's position. A damaged one starts over, since showing
// output twice is better than losing it.
func (t Task) Position() Position {
	var position Position
	if readJSON(t.path("position"), &position) != nil {
		return Position{}
	}
	return position
}

// Advance moves the position under a lock that all processes share, so that no
// two polls return the same output. Unless move returns true, nothing changes.
func (t Task) Advance(ctx context.Context, move func(*Position) bool) error {
	f, err := t.openInFolder("position")
	if err != nil {
		return err
	}
	defer CloseLocked(f)
	if err := lockFile(ctx, f, syscall.LOCK_EX); err != nil {
		return err
	}
	var position Position
	old, err := io.ReadAll(f)
	if err != nil {
		return err
	}
	if len(old) > 0 {
		if err := decode(old, &position); errors.Is(err, ErrNewer) {
			return err
		}
	}
	if !move(&position) {
		return nil
	}
	data, err := encode(position)
	if err == nil {
		_, err = f.WriteAt(data, 0)
	}
	if err == nil && len(data) < len(old) {
		err = f.Truncate(int64(len(data)))
	}
	return err
}
