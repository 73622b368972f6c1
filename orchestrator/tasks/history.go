package tasks

import (
	"cmp"
	"errors"
	"sync"
	"time"

	"cuemux/orchestrator/config"
	"cuemux/orchestrator/memory"
	"cuemux/prompts"
	"cuemux/store"
)

const (
	// recordDelay gathers ended tasks into one transaction, away from their
	// replies. retryDelay applies while the database is unusable.
	recordDelay, retryDelay = 500 * time.Millisecond, 15 * time.Second
	// recordWait is the most that a reply or an exit waits for the history.
	recordWait = 200 * time.Millisecond
)

// history brings ended tasks into the memory. A runner lists its task as
// unrecorded, and whichever process comes first records it and takes it off.
type history struct {
	home     store.Home
	database string
	memory   *memory.Memory
	catchUp  sync.Once

	flushing sync.Mutex // one flush at a time

	mu     sync.Mutex  // guards timer and closed
	timer  *time.Timer // nil unless a flush is planned
	closed bool
}

func newHistory(c config.Config) *history {
	return &history{home: c.Home, database: c.Database, memory: memory.New(c.Home, c.Project, c.Database)}
}

// admit asks NEVERHANG whether a command may start. Its first call counts the tasks that ended
// while no server ran, without opening the database.
func (h *history) admit(run memory.Run) (notes []string, err error) {
	h.catchUp.Do(func() {
		briefly(func() { // an unusable database may have left thousands
			outcomes, _ := h.unrecorded()
			h.memory.Observe(outcomes...)
		})
	})
	return h.memory.Admit(run)
}

// ended counts a task in this process, and plans to record it. One that changes
// a circuit is recorded at once, since the next call may go to another server.
func (h *history) ended(t *Task, result store.Result) {
	t.counted.Do(func() {
		if ran(result) && h.memory.Observe(outcomeOf(t.folder, t.record, result)) {
			briefly(h.flush)
		} else {
			h.plan(recordDelay)
		}
	})
}

func (h *history) plan(delay time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.timer == nil && !h.closed {
		h.timer = time.AfterFunc(delay, h.flush)
	}
}

// briefly runs work, and waits for it no longer than recordWait. It then goes on in the background.
// If the process exits first, the tasks stay listed for the next one.
func briefly(work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
	case <-time.After(recordWait):
	}
}

func (h *history) flush() {
	h.flushing.Lock()
	defer h.flushing.Unlock()
	// The timer is cleared before the list is read, so that a task that ends later plans the next
	// flush.
	h.mu.Lock()
	if h.timer != nil {
		h.timer.Stop()
		h.timer = nil
	}
	h.mu.Unlock()

	outcomes, byProject := h.unrecorded()
	if h.memory.Record(outcomes...) != nil {
		h.plan(retryDelay)
		return
	}
	for project, folders := range byProject {
		h.home.NoteFinished(project, folders)
		for _, folder := range folders {
			folder.Leave(store.Unrecorded)
		}
	}
}

// unrecorded returns the outcomes that wait for this database, and the tasks
// that are done with once those are recorded.
func (h *history) unrecorded() (outcomes []memory.Outcome, byProject map[string][]store.Task) {
	byProject = map[string][]store.Task{}
	for _, folder := range h.home.Tasks(store.Unrecorded) {
		result, _ := folder.Result()
		record, err := folder.Record()
		switch {
		case result == nil, errors.Is(err, store.ErrNewer), err == nil && record.Database != h.database:
			continue
		case err == nil && !ran(*result):
			h.memory.Withdraw(runOf(folder, record))
		case err == nil:
			outcomes = append(outcomes, outcomeOf(folder, record, *result))
		}
		byProject[record.Project] = append(byProject[record.Project], folder)
	}
	return outcomes, byProject
}

func (h *history) running(t *Task, elapsed time.Duration) []string {
	return h.memory.Running(runOf(t.folder, t.record), elapsed)
}

// remarks returns the memory's notes on an ended task. It counts the outcome first, so that the
// client's next command is judged with it.
func (h *history) remarks(t *Task, result store.Result) []string {
	if t.record.Database != h.database || t.record.Started.IsZero() { // not ours, or a damaged record
		return nil
	}
	h.ended(t, result)
	if !ran(result) {
		return nil
	}
	return h.memory.Remarks(outcomeOf(t.folder, t.record, result))
}

func (h *history) close() {
	h.mu.Lock()
	h.closed = true
	planned := h.timer != nil
	h.mu.Unlock()
	if planned {
		briefly(h.flush)
	}
}

// ran reports whether a result says anything about the command itself.
func ran(result store.Result) bool {
	return result.State != store.Failed && result.Waiting != string(prompts.Approval)
}

func runOf(folder store.Task, record store.Record) memory.Run {
	return memory.Run{
		TaskID: record.ID, Project: record.Project, Command: folder.Command(record),
		Timeout: cmp.Or(record.StuckAfter, record.Timeout), WhenStuck: record.StuckAfter > 0,
	}
}

func outcomeOf(folder store.Task, record store.Record, result store.Result) memory.Outcome {
	return memory.Outcome{
		Run: runOf(folder, record), Started: record.Started, Duration: result.Took(record), ExitCode: result.ExitCode,
		TimedOut: result.State == store.TimedOut, Killed: result.State == store.Killed, WasWaiting: result.Waiting != "",
	}
}
