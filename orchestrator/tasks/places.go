package tasks

import (
	"context"
	"slices"

	"cuemux/orchestrator/internal/advice"
	"cuemux/panes/runner"
	"cuemux/panes/stack"
	"cuemux/store"
)

// reserve takes one of the project's places for live tasks. register must follow.
func (ts *Tasks) reserve(ctx context.Context, id string) error {
	list := store.Live(ts.config.Project)
	if ts.tryReserve(id, ts.config.Home.Tasks(list)) {
		return nil
	}
	// At the limit, find out which of the listed tasks are dead, on another
	// machine, or left with only daemons.
	holding := map[string]bool{}
	released := false
	for _, s := range ts.summarize(ctx, ts.config.Home.Tasks(list)) {
		id, _ := s.ID.Split()
		holding[id] = s.Live && !s.Elsewhere
		if s.Live && s.Result != nil && !released {
			released = ts.releaseDaemons(ctx, id)
		}
	}
	listed := slices.DeleteFunc(ts.config.Home.Tasks(list), func(folder store.Task) bool {
		live, checked := holding[folder.ID]
		return checked && !live
	})
	if ts.tryReserve(id, listed) {
		return nil
	}
	return advice.Errorf("this project is at its limit of %d live tasks (CUEMUX_MAX_TASKS)", ts.config.Limits.LiveTasks).
		Next("%s lists them and %s ends one", advice.ListTasks, advice.Kill)
}

// releaseDaemons ends a task of which only daemons are left, and leaves those running.
func (ts *Tasks) releaseDaemons(ctx context.Context, id string) bool {
	t, err := ts.Find(id)
	if err != nil || t.Runner().Release(ctx) != nil {
		return false
	}
	status, err := t.Status(ctx, noWait)
	return err == nil && !status.Live
}

func (ts *Tasks) tryReserve(id string, listed []store.Task) bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	count := len(ts.starting)
	for _, t := range ts.live { // a runner lists its task only after it has started it
		if t.lease != nil && !t.isOver() {
			count++
		}
	}
	for _, folder := range listed {
		t := ts.live[folder.ID]
		if ours := ts.starting[folder.ID] || t != nil && t.lease != nil; !ours {
			count++
		}
	}
	if int64(count) >= ts.config.Limits.LiveTasks {
		return false
	}
	ts.starting[id] = true
	return true
}

// register turns a reserved place into a live task, or with nil gives it up.
func (ts *Tasks) register(id string, t *Task) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	delete(ts.starting, id)
	if t != nil {
		ts.live[id] = t
		go ts.followOwn(t)
	}
}

// followOwn takes the statuses of a task that this process started, until it is over.
func (ts *Tasks) followOwn(t *Task) {
	stack.Grow()
	finished := t.lease.Follow(func(status runner.Status) {
		t.observe(status)
		if status.Result != nil {
			ts.history.ended(t, *status.Result)
		}
	})
	if !finished {
		t.endAsLost()
	}
	ts.retire(t)
	ts.sweepIfDue()
}
