package runner

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"cuemux/store"
)

// disk is the task's folder. Its lock is taken before the task's mu, and is also
// held by whoever changes the cleaner's text.
type disk struct {
	sync.Mutex // guards all below
	log        *store.LogWriter
	ending     *store.Ending
	// trouble is why the record or the result could not be written.
	trouble error
}

// diskState is a copy of the disk's state, which a status can read while the disk blocks. The
// task's mu guards it.
type diskState struct {
	// settled is the log up to where the cleaner's text begins, and unsettled that text, masked.
	settled   store.Tail
	unsettled []byte
	// altStart is the cleaner's, as an offset in the log.
	altStart int64
	size     int64
	trouble  error
}

// publishDiskState needs both locks held.
func (t *task) publishDiskState() {
	t.onDisk.settled, t.onDisk.trouble = t.disk.log.Tail(""), t.disk.log.Err()
	t.onDisk.size = t.disk.log.Size()
	if t.onDisk.trouble == nil {
		t.onDisk.trouble = t.disk.trouble
	}
}

// withDisk runs write, which may block, while requests go on being answered.
func (t *task) withDisk(write func()) {
	t.disk.Lock()
	defer t.disk.Unlock()
	write()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.publishDiskState()
}

// writeLog masks the cleaner's new text and moves it to the log. It needs both locks
// held, and releases mu for the masking and the write, either of which can block.
func (t *task) writeLog(final bool) {
	altStart, masks := t.cleaner.AltStart(), &t.masking.log
	t.cleaner.Settle(func(text []byte, changed, settled int) {
		t.mu.Unlock()
		masks.Masker = t.masking.masker()
		text, changed, settled = masks.Next(text, changed, settled, final)
		t.mu.Lock()
		spare := t.onDisk.unsettled
		t.onDisk.unsettled, t.onDisk.altStart = text, masks.Offset(altStart)
		t.mu.Unlock()
		t.disk.log.Write(text, changed, settled)
		t.mu.Lock()
		spare = append(spare[:0], text[settled:]...)
		t.onDisk.unsettled = spare
	})
	t.publishDiskState()
}

// flushLog is called after the last output, and writes what was held back.
func (t *task) flushLog() {
	t.disk.Lock()
	defer t.disk.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.disk.log.Retry()
	t.cleaner.Flush()
	t.writeLog(true)
}

// keptCommand returns the whole of a command that its record has cut.
func (t *task) keptCommand() string {
	if !t.spec.Record.Long {
		return ""
	}
	return t.masking.masker().String(string(t.spec.Command))
}

// createFolder lists the task, and lets requests about it be answered.
func (t *task) createFolder() {
	t.withDisk(func() {
		if t.disk.trouble = t.folder.Create(t.spec.Record, t.keptCommand()); t.disk.trouble != nil {
			t.dir.MarkUnlisted(t.folder)
		}
		t.disk.ending.Prepare()
	})
	_ = t.listen() // The state folder may have been deleted since the last task.
}

// restoreFolder writes the task's folder again if somebody has deleted it, or if
// the disk refused it before.
func (t *task) restoreFolder() {
	t.withDisk(func() {
		t.mu.Lock()
		live, result := t.live, t.result
		t.mu.Unlock()
		deleted := !t.folder.Intact()
		if !live || !deleted && t.disk.trouble == nil {
			return
		}
		t.disk.trouble = t.folder.Create(t.spec.Record, t.keptCommand())
		if deleted {
			t.disk.log.Restore()
		}
		if result != nil {
			t.disk.trouble = errors.Join(t.disk.trouble, t.folder.Finish(*result))
		}
	})
}

const unwrittenOutput = "the end of the output is not on disk: "

// writeResult needs the disk's lock held.
func (t *task) writeResult(result *store.Result) {
	if err := t.disk.log.Err(); err != nil && result.Reason == "" {
		result.Reason = unwrittenOutput + err.Error()
	}
	if err := t.disk.ending.Finish(*result); t.disk.trouble == nil {
		t.disk.trouble = err
	}
}

// outlastFullDisk keeps the runner answering for an ended task that no server has heard the end of,
// until the disk has taken its output and result. Nobody else has them.
func (t *task) outlastFullDisk() {
	const patience, pause = time.Hour, 500 * time.Millisecond
	for began := time.Now(); t.status(false).Trouble != "" && time.Since(began) < patience; {
		select {
		case <-t.dismissed.Done():
			return
		case <-time.After(pause):
			t.withDisk(t.writeAgain)
		}
	}
}

// writeAgain tries all that the disk has refused of an ended task. It needs the disk's lock held.
func (t *task) writeAgain() {
	t.mu.Lock()
	result, unsettled := *t.result, t.onDisk.unsettled
	t.mu.Unlock()
	log := t.disk.log
	t.disk.trouble = nil
	if _, err := t.folder.Record(); err != nil {
		t.disk.trouble = t.folder.Create(t.spec.Record, t.keptCommand())
		t.folder.Leave(store.Live(t.spec.Record.Project))
	}
	if log.Err() != nil {
		log.Retry()
		log.Write(unsettled, 0, 0)
		log.Seal(string(unsettled))
	}
	if log.Err() == nil && strings.HasPrefix(result.Reason, unwrittenOutput) {
		result.Reason = ""
	}
	t.disk.trouble = errors.Join(t.disk.trouble, t.folder.Finish(result))
}

// noteEnd adds to a result what the shell's hook has reported, and saves its session.
func (t *task) noteEnd(result *store.Result) {
	end := t.launch.End(result.ExitCode)
	result.Pipestatus, result.Reason = end.Pipestatus, t.saveSession()
	if end.Dir != t.spec.Record.Dir && utf8.ValidString(end.Dir) {
		result.Dir = end.Dir
	}
}

// saveSession returns what went wrong, if anything.
func (t *task) saveSession() string {
	record := t.spec.Record
	if record.Session == "" {
		return ""
	}
	changes, ok := t.launch.Changes()
	if !ok {
		return "the session keeps its earlier state, since the shell did not reach its end (as after exec or a signal)"
	}
	t.markSecrets(&changes)
	if err := t.spec.Home.UpdateSession(record.Project, record.Session, changes); err != nil {
		return fmt.Sprintf("the session keeps its earlier state: %v", err)
	}
	return ""
}
