package hosts

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"cuemux/orchestrator"
	"cuemux/store"
)

// call carries out a call, unless an earlier link has.
func (f *far) call(ctx context.Context, r request) response {
	call, earlier := *r.Call, f.journal.lookUp(r.Key, r.Journal)
	if earlier.Outcome == finished {
		for _, id := range earlier.Open {
			f.track(id, call.Thread)
		}
		return response{Outcome: finished, Result: earlier.Result, Replayed: true, Open: earlier.Open}
	}
	started := f.rewind(call, earlier)
	if call.Acts && earlier.Outcome != neverArrived {
		return response{Outcome: earlier.Outcome, Replayed: true, TaskStarted: started}
	}
	positions := f.positions(ctx, call)
	f.journal.record(r.Key, entry{Positions: positions, Outcome: interrupted})
	result := Result{Failed: true}
	if ctx.Err() == nil { // else the journal may have been saved without this call
		result = f.tools(ctx, call)
	}
	if cancelled := result.Failed && ctx.Err() != nil; cancelled {
		f.journal.record(r.Key, entry{Outcome: interrupted}) // it has read nothing
		return response{Outcome: interrupted}
	}
	if earlier.Outcome == forgotten && len(positions) > 0 {
		result.Notes = append(result.Notes, forgottenOutput)
	}
	open, done := f.divideByTracking(append(slices.Collect(maps.Keys(positions)), call.NewTask))
	f.journal.record(r.Key, entry{Positions: positions, Outcome: finished, Result: result, Open: open})
	return response{Outcome: finished, Result: result, Open: open, Done: done, Reported: f.takeReported()}
}

// undo ends a call if it still runs, and makes what it has read unread.
func (f *far) undo(_ context.Context, r request) response {
	if job := f.cancel(r.Undo); job != nil {
		select {
		case <-job.done:
		case <-time.After(shutdownTimeout):
		}
	}
	earlier := f.journal.lookUp(r.Undo, r.Journal)
	return response{Outcome: earlier.Outcome, Result: earlier.Result, TaskStarted: f.rewind(*r.Call, earlier)}
}

// positions returns how far the tasks that a call names have been read.
func (f *far) positions(ctx context.Context, call Call) map[string]store.Position {
	positions := map[string]store.Position{}
	find := f.app.Tasks.Find
	if strings.HasPrefix(call.Tool, "zsh_") { // only these poll a task by its pane; finding one costs a call of tmux
		find = func(address string) (*orchestrator.Task, error) { return f.app.Tasks.FindShown(ctx, address) }
	}
	for _, address := range call.Addresses {
		if task, err := find(address); err == nil {
			positions[task.Record().ID] = task.Position()
		}
	}
	return positions
}

// rewind puts poll positions back to where they were before a call, and reports
// whether the call has started its task.
func (f *far) rewind(call Call, e entry) (started bool) {
	if e.Outcome == neverArrived {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	move := func(id string, position store.Position) bool {
		task, err := f.app.Tasks.Find(id)
		if err == nil {
			_ = task.Rewind(ctx, position) // on a full disk, the log still has it all
		}
		return err == nil
	}
	for id, position := range e.Positions {
		move(id, position)
	}
	return call.NewTask != "" && move(call.NewTask, store.Position{})
}

// shutDown starts no more requests, and ends those that run.
func (f *far) shutDown() {
	f.mu.Lock()
	jobs := f.running
	f.running = nil
	f.mu.Unlock()
	close(f.ended)
	deadline := time.Now().Add(shutdownTimeout)
	var ending sync.WaitGroup
	for _, job := range jobs {
		ending.Go(func() {
			for !f.mayInterrupt(job.call) && time.Now().Before(deadline) {
				select {
				case <-job.done:
					return
				case <-time.After(10 * time.Millisecond):
				}
			}
			job.cancel()
			select {
			case <-job.done:
			case <-time.After(time.Second):
			}
		})
	}
	ending.Wait()
}

// mayInterrupt reports whether cancelling a request now leaves nothing half done.
func (f *far) mayInterrupt(call *Call) bool {
	if call == nil || !call.Acts {
		return true
	}
	return call.NewTask != "" && store.Task{Home: f.app.Config.Home, ID: call.NewTask}.Intact()
}
