package runner

import (
	"context"
	"runtime/debug"
	"time"

	"cuemux/panes/proc"
	"cuemux/store"
	"cuemux/store/checkpoint"
)

// Checkpoints returns the store of checkpoints, set up to measure the activity of runners'
// commands.
func Checkpoints(home store.Home, limits checkpoint.Limits) checkpoint.Store {
	return checkpoint.Store{Home: home, Limits: limits, Meter: func(pid int) checkpoint.Usage {
		work, writes := proc.Usage(pid)
		return checkpoint.Usage{Work: work, Writes: writes}
	}}
}

// takeCheckpoint returns nil if the command may start, and else the result of a
// task that was ended meanwhile. The runner takes it, and not the server, since it
// alone knows when the command starts after an approval, and is there when it ends.
func (t *task) takeCheckpoint() *store.Result {
	request := t.spec.Checkpoint
	if request == nil {
		return nil
	}
	ctx, cancel := context.WithCancel(t.dismissed)
	defer cancel()
	taken := make(chan *checkpoint.Recording)
	go func() { taken <- Checkpoints(t.spec.Home, request.Limits).Begin(ctx, t.spec.Record.ID, *request) }()
	select {
	case t.recording = <-taken:
	case report := <-t.kills:
		cancel()
		t.recording = <-taken
		report <- nil
	}
	if ctx.Err() != nil {
		return &store.Result{State: store.Killed, ExitCode: 1, Reason: "it was waiting for its checkpoint; nothing was run"}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.delayed = time.Since(t.spec.Record.Started)
	// A command that goes on should not keep the memory that a large project's index took.
	time.AfterFunc(time.Second, func() {
		select {
		case <-t.done:
		default:
			debug.FreeOSMemory()
		}
	})
	return nil
}

// reportCheckpoint tells the server that the checkpoint is taken and the task is ready. For a task
// that is already over, the last status does that.
func (t *task) reportCheckpoint(control *wire) {
	if t.spec.Checkpoint == nil {
		return
	}
	if status := t.status(false); status.Live {
		_ = control.send(message{Status: &status})
	}
}

// recordChanges comes before the result is written, so that every reply with the result can list
// the changed files.
func (t *task) recordChanges(result *store.Result, last bool) {
	if err := t.recording.Update(last); err != nil && result.Reason == "" {
		result.Reason = "no checkpoint: " + err.Error()
	}
}
