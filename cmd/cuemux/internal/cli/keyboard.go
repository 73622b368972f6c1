package cli

import (
	"context"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"cuemux/orchestrator/tasks"
	"cuemux/panes/runner"
	"cuemux/prompts"
)

// keyPoll is how soon a change in who reads the keyboard takes effect.
const keyPoll = 30 * time.Millisecond

// inPipeline reports whether another program reads our output. It may read the
// terminal too, as less does.
func inPipeline() bool {
	info, err := os.Stdout.Stat()
	return err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
}

// shareKeyboard shares the terminal between the task and a later stage of the pipeline, such
// as less. While the task waits for input, it gets every key. At other times the terminal's
// modes are left alone, and the task gets whole lines, unless another program has changed
// the modes to read keys itself. stop puts the modes back.
func shareKeyboard(ctx context.Context, task *tasks.Task, view *runner.Attachment) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var asks atomic.Bool
	go func() {
		for wait := (runner.Wait{For: time.Hour}); ; {
			status, err := task.Runner().Status(ctx, wait)
			asks.Store(status.Waiting != prompts.Working)
			wait.Since = status.Revision
			if err != nil || status.Result != nil {
				return
			}
		}
	}()
	var passing sync.WaitGroup
	passing.Go(func() {
		for open := true; open && ctx.Err() == nil; {
			if inForeground() && asks.Load() {
				open = passKeysWhile(view, func() bool { return asks.Load() && ctx.Err() == nil })
			} else {
				open = passLine(ctx, task)
			}
		}
	})
	return func() {
		cancel()
		passing.Wait()
	}
}

// passKeysWhile passes on every key for as long as wanted says. It reports whether the terminal is still open.
func passKeysWhile(view *runner.Attachment, wanted func() bool) (open bool) {
	restore, err := rawInput()
	if err != nil {
		return false
	}
	defer restore()
	keys := make([]byte, 4096)
	for wanted() {
		if !awaitKeys() {
			continue
		}
		if n, err := os.Stdin.Read(keys); err != nil || view.Type(keys[:n]) != nil {
			return false
		}
	}
	return true
}

// passLine waits briefly for a line, and reports whether more may follow.
func passLine(ctx context.Context, task *tasks.Task) (open bool) {
	if !awaitKeys() {
		return true
	}
	const usual = unix.ICANON | unix.ECHO
	if modes, err := unix.IoctlGetTermios(0, getModes); err != nil || modes.Lflag&usual != usual || !inForeground() {
		time.Sleep(keyPoll) // The keys are another program's.
		return err == nil
	}
	line := make([]byte, 4096)
	n, readErr := os.Stdin.Read(line)
	err := task.FeedStdin(ctx, line[:n], readErr != nil)
	return readErr == nil && err == nil
}

// awaitKeys waits up to keyPoll for input. It uses select, since poll does not work on a terminal on macOS.
func awaitKeys() (typed bool) {
	var stdin unix.FdSet
	stdin.Set(0)
	ready, err := unix.Select(1, &stdin, nil, nil, new(unix.NsecToTimeval(keyPoll.Nanoseconds())))
	return err == nil && ready > 0
}
