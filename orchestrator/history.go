package orchestrator

import (
	"errors"
	"sync"
	"time"

	"cuemux/orchestrator/memory"
	"cuemux/store"
)

// recordDelay gathers ended tasks into one transaction, away from their replies.
const recordDelay = 500 * time.Millisecond

// history brings ended tasks into the memory. A runner lists its task as
// unrecorded, and whichever process comes first records it and takes it off.
type history struct {
	home    store.Home
	memory  *memory.Memory
	catchUp sync.Once

	flushing sync.Mutex // one flush at a time

	mu    sync.Mutex  // guards timer
	timer *time.Timer // nil unless a flush is due
}

func newHistory(config Config) *history {
	return &history{home: config.Home, memory: memory.New(config.Home, config.Project, config.Database)}
}

// admit first counts what ended while no server ran.
func (h *history) admit(run memory.Run) (notes []string, err error) {
	h.catchUp.Do(h.flush)
	return h.memory.Admit(run)
}

// ended plans a flush: at once for a timeout, which other servers must learn of.
func (h *history) ended(result store.Result) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if result.State == store.TimedOut {
		go h.flush()
	} else if h.timer == nil {
		h.timer = time.AfterFunc(recordDelay, h.flush)
	}
}

func (h *history) flush() {
	h.flushing.Lock()
	defer h.flushing.Unlock()
	h.mu.Lock()
	h.timer = nil
	h.mu.Unlock()

	var outcomes []memory.Outcome
	var done []store.Task
	for _, folder := range h.home.Tasks(store.Unrecorded) {
		result, _ := folder.Result()
		record, err := folder.Record()
		switch {
		case result == nil || errors.Is(err, store.ErrNewer):
			continue
		case err == nil && result.State == store.Failed:
			h.memory.Withdraw(runOf(folder, record))
		case err == nil:
			outcomes = append(outcomes, outcomeOf(folder, record, *result))
		}
		done = append(done, folder)
	}
	if len(outcomes) == 0 || h.memory.Record(outcomes...) == nil {
		for _, folder := range done {
			folder.Leave(store.Unrecorded)
		}
	}
}

func (h *history) running(t *Task, elapsed time.Duration) []string {
	return h.memory.Running(runOf(t.folder, t.record), elapsed)
}

func (h *history) remarks(t *Task, result store.Result) []string {
	if result.State == store.Failed {
		return nil
	}
	return h.memory.Remarks(outcomeOf(t.folder, t.record, result))
}

func (h *history) close() {
	h.mu.Lock()
	due := h.timer != nil && h.timer.Stop()
	h.mu.Unlock()
	if due {
		h.flush()
	}
	h.memory.Close()
}

func runOf(folder store.Task, record store.Record) memory.Run {
	return memory.Run{TaskID: record.ID, Project: record.Project, Command: folder.Command(record), Timeout: record.Timeout}
}

func outcomeOf(folder store.Task, record store.Record, result store.Result) memory.Outcome {
	return memory.Outcome{
		Run: runOf(folder, record), Started: record.Started, Duration: result.Ended.Sub(record.Started), ExitCode: result.ExitCode,
		TimedOut: result.State == store.TimedOut, Killed: result.State == store.Killed, WasWaiting: result.Waiting != "",
	}
}
