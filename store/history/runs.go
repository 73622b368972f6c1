package history

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"iter"
	"slices"
	"time"
)

// Digest stands for a text that need not be stored.
type Digest uint64

// DigestOf returns the digest of a text.
func DigestOf(text string) Digest {
	sum := sha256.Sum256([]byte(text))
	return Digest(binary.BigEndian.Uint64(sum[:]))
}

func (d Digest) bytes() []byte { return binary.BigEndian.AppendUint64(nil, uint64(d)) }

// Ending is how a run ended. The values are stored.
type Ending uint8

// The endings. Unanswered is a timeout while the command waited for input.
const (
	Exited Ending = iota
	TimedOut
	Unanswered
	Killed
)

// IsTimeout reports whether the run met its deadline.
func (e Ending) IsTimeout() bool { return e == TimedOut || e == Unanswered }

// Run is one finished task. It holds no text of the command or its output.
type Run struct {
	Task string
	// Project is 0 for a run imported from zsh-tool, which knew no projects.
	Project, Pattern, Command Digest
	Ended                     time.Time
	Duration                  time.Duration
	ExitCode                  int
	Ending                    Ending
	Background                bool
}

// Add stores a run, unless its task is stored already.
func (tx *Tx) Add(run Run) (added bool, err error) {
	key, value := run.key(), run.value()
	if tx.runs.Get(key) != nil {
		return false, nil
	}
	if err := tx.runs.Put(key, value); err != nil {
		return false, err
	}
	if err := tx.ages.Put(slices.Concat(value[:8], key), nil); err != nil {
		return false, err
	}
	_, err = tx.ages.NextSequence()
	return true, err
}

// Prune removes the runs that ended before a time, and the oldest beyond a count.
func (tx *Tx) Prune(before time.Time, most int) error {
	count := tx.ages.Sequence()
	var doomed [][]byte // a cursor skips keys when they are deleted under it
	cursor := tx.ages.Cursor()
	for key, _ := cursor.First(); key != nil && (count > uint64(most) || decodeTime(key).Before(before)); key, _ = cursor.Next() {
		doomed = append(doomed, bytes.Clone(key))
		count--
	}
	for _, key := range doomed {
		if err := tx.ages.Delete(key); err != nil {
			return err
		}
		if err := tx.runs.Delete(key[8:]); err != nil {
			return err
		}
	}
	return tx.ages.SetSequence(count)
}

// Runs yields every run, in no useful order.
func (tx *Tx) Runs() iter.Seq[Run] { return tx.scan(nil) }

// RunsOf yields the runs of one pattern, in no useful order.
func (tx *Tx) RunsOf(pattern Digest) iter.Seq[Run] { return tx.scan(pattern.bytes()) }

func (tx *Tx) scan(prefix []byte) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		cursor := tx.runs.Cursor()
		key, value := cursor.Seek(prefix)
		for key != nil && bytes.HasPrefix(key, prefix) && yield(decodeRun(key, value)) {
			key, value = cursor.Next()
		}
	}
}
