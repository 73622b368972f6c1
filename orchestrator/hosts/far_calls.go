package hosts

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/guard"
	"cuemux/orchestrator/tasks"
	"cuemux/store"
)

// call carries out a call, unless an earlier link has.
func (f *far) call(ctx context.Context, r request) response {
	call, earlier := *r.Call, f.journal.lookUp(r.Key, r.Journal)
	if earlier.Outcome == finished {
		for _, id := range earlier.Open {
			f.track(id, call.Call.Caller.Thread)
		}
		return response{Outcome: finished, Result: earlier.Result, Replayed: true, Open: earlier.Open}
	}
	started := f.rewind(call, earlier)
	if call.acts() && earlier.Outcome != neverArrived {
		return response{Outcome: earlier.Outcome, Replayed: true, TaskStarted: started}
	}
	f.agent.renew()
	positions := f.positions(ctx, call)
	f.journal.record(r.Key, entry{Positions: positions, Outcome: interrupted})
	result := wireResult{Error: "the call was cancelled"}
	if ctx.Err() == nil { // else the journal may have been saved without this call
		result = f.carryOut(ctx, r.Key, call)
	}
	if cancelled := result.Error != "" && ctx.Err() != nil; cancelled {
		f.journal.record(r.Key, entry{Outcome: interrupted}) // it has read nothing
		return response{Outcome: interrupted}
	}
	if earlier.Outcome == forgotten && len(positions) > 0 {
		result.Notes = append(result.Notes, forgottenOutput)
	}
	open, done := f.divideByTracking(append(slices.Collect(maps.Keys(positions)), call.Call.NewTask))
	f.journal.record(r.Key, entry{Positions: positions, NewTask: call.Call.NewTask, Outcome: finished, Result: result, Open: open})
	return response{Outcome: finished, Result: result, Open: open, Done: done, Reported: f.takeReported()}
}

// carryOut gives a request to this machine. It does not route, so a host's own hosts are out of reach.
func (f *far) carryOut(ctx context.Context, key uint64, sent wireCall) (out wireResult) {
	defer func() { // one request's bug must not end the link's other calls
		if cause := recover(); cause != nil {
			out = wireResult{Error: fmt.Sprintf("a bug in cuemux stopped %s: %v", sent.Call.Name, cause)}
		}
	}()
	call, dialog := sent.Call, api.Dialog{Decided: sent.Decided}
	if call.Caller.Origin = f.Origin; sent.Decided != nil {
		call.Caller.Ask = dialog.Ask
	}
	if call.Forwarded == nil { // the caller's client keeps no rules on this machine
		call.Forwarded = new(guard.Own(call).Policy)
	}
	if log, streams := sent.request.(*api.CopyLog); streams {
		log.To = chunkWriter{ctx, f, key}
	}
	result, err := f.local.Do(ctx, call, sent.request)
	if dialog.Open != "" {
		return wireResult{Question: dialog.Open}
	}
	if out.Notes = result.Notes; result.Value != nil {
		out.Value = marshal(result.Value)
	}
	if err != nil {
		out.Error = call.Explain(err)
	}
	return out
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
func (f *far) positions(ctx context.Context, call wireCall) map[string]store.Position {
	positions := map[string]store.Position{}
	find := f.local.Tasks.Find
	if namesTasks(call.request) { // only these poll a task by its pane; finding one costs a call of tmux
		find = func(address string) (*tasks.Task, error) { return f.local.Tasks.FindShown(ctx, address) }
	}
	for _, address := range addressesOf(call.request) {
		if task, err := find(address); err == nil {
			positions[task.Record().ID] = task.Position()
		}
	}
	return positions
}

// rewind puts poll positions back to where they were before a call, and reports
// whether the call has started its task.
func (f *far) rewind(call wireCall, e entry) (started bool) {
	if e.Outcome == neverArrived {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	move := func(id string, position store.Position) bool {
		task, err := f.local.Tasks.Find(id)
		if err == nil {
			_ = task.Rewind(ctx, position) // if this fails, the output is still in the task's log
		}
		return err == nil
	}
	for id, position := range e.Positions {
		move(id, position)
	}
	return call.Call.NewTask != "" && move(call.Call.NewTask, store.Position{})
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
func (f *far) mayInterrupt(call *wireCall) bool {
	if call == nil || !call.acts() {
		return true
	}
	return call.Call.NewTask != "" && store.Task{Home: f.local.Config.Home, ID: call.Call.NewTask}.Intact()
}

// chunkWriter sends a request's output.
type chunkWriter struct {
	ctx context.Context
	far *far
	key uint64
}

func (w chunkWriter) Write(p []byte) (int, error) {
	if len(p) > 0 {
		w.far.respond(response{Key: w.key, Chunk: bytes.Clone(p)})
	}
	return len(p), w.ctx.Err()
}
