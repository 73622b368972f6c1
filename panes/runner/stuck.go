package runner

import (
	"sync"
	"time"

	"cuemux/panes/proc"
	"cuemux/prompts"
)

const (
	// looksPerLimit is how often a task is looked at within the time that makes it stuck.
	looksPerLimit = 10
	// questionFactor gives a question that much longer, since a person may be on the way.
	questionFactor = 6
)

// signs is a sample of a task's signs of life.
type signs struct {
	// activeAt is the time of the last output or input.
	activeAt  time.Time
	processor uint64
	// mayIdle means that silence is normal: the task listens on a port, or is a program that
	// people leave open. It is also set if the system does not report CPU time.
	mayIdle bool
	asks    bool
}

// idleness decides whether a task is stuck.
type idleness struct {
	limit time.Duration

	mu        sync.Mutex // guards all below
	since     time.Time
	processor uint64
	// spared is the time before which the task does not count as stuck.
	spared time.Time
}

// isStuck records a sample that was taken at now, and reports whether the task is stuck.
func (i *idleness) isStuck(now time.Time, s signs) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	if s.mayIdle || s.processor != i.processor {
		i.since, i.processor = now, s.processor
	}
	limit := i.limit
	if s.asks {
		limit *= questionFactor
	}
	return min(now.Sub(i.since), now.Sub(s.activeAt)) >= limit && !now.Before(i.spared)
}

func (i *idleness) spare(until time.Time) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if until.After(i.spared) {
		i.spared = until
	}
}

// watchIdleness returns a channel that is closed when the task is stuck. It looks
// in another goroutine, since /proc can block.
func (t *task) watchIdleness() <-chan struct{} {
	if t.idleness.limit == 0 {
		return nil
	}
	stuck := make(chan struct{})
	go func() {
		looks := time.NewTicker(max(t.idleness.limit/looksPerLimit, attendedInterval))
		defer looks.Stop()
		for {
			select {
			case <-t.ended:
				return
			case <-looks.C:
			}
			if s := t.signs(); t.idleness.isStuck(time.Now(), s) {
				close(stuck)
				return
			}
		}
	}()
	return stuck
}

// signs takes its locks itself.
func (t *task) signs() signs {
	members := t.family.Members()
	processor, err := proc.ProcessorTime(members)
	listens := proc.UseOf(members).Listens
	t.check()
	t.mu.Lock()
	defer t.mu.Unlock()
	asks := t.watch.waiting.IsQuestion()
	staysOpen := t.watch.waiting != prompts.Working && !asks || t.cleaner.AltScreen()
	return signs{activeAt: t.watch.activeAt, processor: processor, mayIdle: err != nil || listens || staysOpen, asks: asks}
}
