package runner

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"cuemux/panes/proc"
	"cuemux/panes/shell"
	"cuemux/prompts"
	"cuemux/store"
	"cuemux/store/checkpoint"
)

const (
	// killGrace is the time between SIGTERM and SIGKILL.
	killGrace = 1500 * time.Millisecond
	// stragglerTime lets the likes of `> >(tee log)` finish with the shell.
	stragglerTime = 40 * time.Millisecond
	// lastCheckTime is the longest that a kill waits to learn of an open prompt.
	lastCheckTime = 250 * time.Millisecond
)

// task is one command, from its start until nothing of it runs.
//
// Whatever can block has a lock of its own, taken before mu: disk for the folder,
// and probing for /proc. Sockets are written by the goroutines that serve them.
// The goroutine of run, which kills, waits for none of these while a process lives.
type task struct {
	*runner
	spec   Spec
	folder store.Task
	// These are set as the shell starts.
	launch      shell.Launch
	family      proc.Family
	confinement confinement
	filterInput *filterInput
	recording   *checkpoint.Recording

	deadline *deadline
	idleness idleness
	// killReason is what the first kill gave.
	killReason atomic.Pointer[string]
	// stream is nil unless the spec is Streamed.
	stream *stream
	tie    *tie
	// kills takes a channel on which to name the survivors, and releases one for
	// the outcome of Client.Release.
	kills    chan chan []string
	releases chan chan error
	// ready is closed when the task has its folder, ended when its result is
	// written, and done when nothing of it runs and its status is final.
	ready, ended, done chan struct{}

	disk    disk
	masking masking
	probing sync.Mutex // guards watch.probe

	mu       sync.Mutex // guards all below
	cleaner  *prompts.Cleaner
	onDisk   diskState
	pumps    []*pump
	screen   screen
	sizing   sizing
	viewers  []*viewer
	taps     []*tapped
	watch    watch
	input    input
	changes  changes
	approval approval
	jobs     jobControl

	result   *store.Result
	live     bool
	children []string
	orphans  orphans
	// delayed is how long an approval and a checkpoint took.
	delayed time.Duration
}

func newTask(r *runner, spec Spec, viewed Size) *task {
	t := &task{
		runner: r, spec: spec, folder: store.Task{Home: spec.Home, ID: spec.Record.ID},
		deadline: newDeadline(spec.Record.Timeout, spec.PromptPause),
		idleness: idleness{limit: spec.Record.StuckAfter},
		kills:    make(chan chan []string), releases: make(chan chan error),
		ready: make(chan struct{}), ended: make(chan struct{}), done: make(chan struct{}),
		sizing: sizing{viewed: viewed}, live: true, tie: newTie(spec),
	}
	t.screen.size = t.sizing.wanted(spec.Streamed)
	t.cleaner = prompts.NewCleaner(0)
	if spec.Record.PTY {
		t.cleaner = prompts.NewCleaner(t.screen.size.Columns)
	}
	t.cleaner.Relay = t
	t.masking.start(spec)
	t.disk.log, t.disk.ending = t.folder.NewLogWriter(spec.LogLimit), t.folder.NewEnding()
	if spec.Streamed {
		t.stream = newStream()
	}
	return t
}

// run takes the task from its start to its end. Only this goroutine kills, so that no late kill
// can hit the runner's next task.
func (t *task) run() {
	if untied := t.awaitTie(); untied != nil {
		t.finish(*untied, nil)
		return
	}
	if refusal := t.awaitApproval(); refusal != nil {
		t.finish(*refusal, nil)
		return
	}
	if ended := t.takeCheckpoint(); ended != nil {
		t.open(false)
		t.finish(*ended, nil)
		return
	}
	child, err := t.start()
	if err != nil {
		t.open(false)
		t.finish(store.Result{State: store.Failed, ExitCode: 1, Reason: err.Error()}, nil)
		return
	}
	t.deadline.start()
	// The shell takes longer to start than its folder takes to write.
	var opening sync.WaitGroup
	opening.Go(func() { t.open(true) })

	result, report := t.awaitShell(child)
	left := t.leftBehind(child)
	if report != nil {
		report <- left
	}
	finish := func() {
		opening.Wait()
		if result.State == store.Completed {
			t.noteEnd(&result)
		}
		t.confinement.amend(&result)
		t.finish(result, left)
	}
	if len(left) == 0 {
		finish()
		return
	}
	go finish()
	t.tendChildren(child)
}

// open makes the task visible, once its shell has started or has failed to.
func (t *task) open(started bool) {
	approved := t.spec.Question != "" // It has its folder then.
	if !approved {
		t.createFolder()
		defer close(t.ready)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closeQuestion()
	t.announce()
	if started {
		t.startWatching()
		t.startPumps()
	}
}

// awaitShell returns how the shell ended, and whom to tell if it was killed.
func (t *task) awaitShell(child *child) (result store.Result, report chan []string) {
	select {
	case code := <-child.exited:
		t.deadline.stop()
		result = store.Result{State: store.Completed, ExitCode: code}
		if child.signaled {
			result.Signal = unix.SignalName(syscall.Signal(code - bySignal))
		}
		return result, nil
	case <-t.watchIdleness():
		result.State, result.Stuck = store.TimedOut, true
	case <-t.deadline.timer.C:
		result.State = store.TimedOut
	case report = <-t.kills:
		result.State = store.Killed
	case <-t.dismissed.Done():
		result.State, result.Reason = store.Killed, context.Cause(t.dismissed).Error()
	}
	t.deadline.stop()
	result.Waiting = string(t.waitingWithin(lastCheckTime))
	t.family.End(killGrace)
	select {
	case result.ExitCode = <-child.exited:
	case <-time.After(time.Second): // It has become another user's process.
		result.ExitCode = 1
	}
	return result, report
}

// leftBehind names what still runs after the shell.
func (t *task) leftBehind(child *child) []string {
	for {
		select {
		case <-child.alone:
			return nil
		case <-time.After(stragglerTime):
			if left := describe(t.confinement.asSeenInside(slices.DeleteFunc(t.family.Members(), isRunnersOwn))); len(left) > 0 {
				return left
			}
		}
	}
}

// isRunnersOwn recognises the runner's own helpers, such as the git that masking runs. Only they
// share the runner's process group.
func isRunnersOwn(p proc.Process) bool { return p.Group == syscall.Getpgrp() }

func describe(processes []proc.Process) []string {
	var names []string
	for _, p := range processes {
		names = append(names, fmt.Sprintf("%s (pid %d)", prompts.Printable(p.Name, 20), p.PID))
	}
	return names
}

// finish writes the result, after all the output that the shell wrote.
func (t *task) finish(result store.Result, left []string) {
	last := len(left) == 0
	result.Ended = time.Now()
	t.addCauses(&result)
	t.stream.drain()
	t.drain(last)
	t.passOn(nil, false, true)
	t.passOn(nil, true, true)
	t.stream.end()
	t.nameChildsSignal(&result)
	t.filterInput.close()
	t.launch.Clean(last)
	t.restoreFolder()
	if last {
		t.flushLog()
	}
	t.recordChanges(&result, last)
	t.disk.Lock()
	defer t.disk.Unlock()
	t.writeResult(&result)
	if last {
		t.closeFiles()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	defer close(t.ended)
	t.publishDiskState()
	t.result, t.children = &result, left
	t.watch.waiting = prompts.Working
	if last {
		t.retire()
		return
	}
	t.showEnd()
	t.changes.event()
}

// tendChildren keeps logging for what the shell left behind, until that ends.
func (t *task) tendChildren(child *child) {
	for tending := true; tending; {
		select {
		case report := <-t.kills:
			report <- describe(t.family.End(killGrace))
		case outcome := <-t.releases:
			err := t.checkOnlyDaemons()
			if err == nil {
				tending = false
				t.dismiss(errReleased)
			}
			outcome <- err
		case <-t.dismissed.Done():
			t.family.End(killGrace)
			tending = false
		case <-child.alone:
			tending = false
		}
	}
	<-t.ended
	t.drain(true)
	t.flushLog()
	_ = t.recording.Update(true) // the result has been given
	t.disk.Lock()
	defer t.disk.Unlock()
	t.closeFiles()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.retire()
}

// closeFiles needs the disk's lock held.
func (t *task) closeFiles() {
	t.folder.Leave(store.Live(t.spec.Record.Project))
	t.disk.log.Seal(string(t.onDisk.unsettled))
	t.confinement.close()
	t.launch.Clean(true)
}

// retire makes the status final. It needs mu held.
func (t *task) retire() {
	t.live, t.children = false, nil
	t.changes.event()
	t.stopWatching()
	t.input.close()
	t.showEnd()
	close(t.done)
}
