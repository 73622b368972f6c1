package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"cuemux/orchestrator/tasks"
	"cuemux/panes/runner"
)

// terminalSize is nil without a terminal.
func terminalSize() *runner.Size {
	for fd := range 3 {
		if columns, rows, err := term.GetSize(fd); err == nil {
			return &runner.Size{Columns: columns, Rows: rows}
		}
	}
	return nil
}

// inForeground reports whether reading standard input would get a person's keys.
func inForeground() bool {
	group, err := unix.IoctlGetInt(0, unix.TIOCGPGRP)
	return err == nil && int(int32(group)) == unix.Getpgrp()
}

// show copies a task's output to ours, and a person's keys and terminal size to
// the task, until its output ends or the person presses the detach key, if any.
func show(view *runner.Attachment, detachKey []byte) error {
	if inForeground() {
		restore, err := rawInput()
		if err != nil {
			return err
		}
		defer restore()
		go passKeys(view, detachKey)
	}
	return copyOutput(view)
}

// copyOutput is show without the keys.
func copyOutput(view *runner.Attachment) error {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	go func() {
		for { // The first round catches a change since attaching.
			if size := terminalSize(); size != nil {
				_ = view.Resize(*size)
			}
			<-resized
		}
	}()
	for {
		output, aside, ok := view.Next()
		if !ok {
			return nil
		}
		if aside {
			_, _ = os.Stderr.Write(output)
		} else if _, err := os.Stdout.Write(output); err != nil {
			return err
		}
	}
}

func passKeys(view *runner.Attachment, detachKey []byte) {
	buffer := make([]byte, 4096)
	for {
		n, err := os.Stdin.Read(buffer)
		keys, detach := buffer[:n], false
		if detachKey != nil {
			keys, _, detach = bytes.Cut(keys, detachKey)
		}
		if err != nil || view.Type(keys) != nil {
			return
		}
		if detach {
			view.Close()
			return
		}
	}
}

// rawInput makes the terminal hand over each key at once. Unlike full raw mode it leaves output
// processing on, since the task and any later stage of a pipeline print bare newlines.
func rawInput() (restore func(), err error) {
	before, err := unix.IoctlGetTermios(0, getModes)
	if err != nil {
		return nil, err
	}
	raw := *before
	raw.Iflag &^= unix.ICRNL | unix.IXON
	raw.Lflag &^= unix.ECHO | unix.ICANON | unix.ISIG | unix.IEXTEN
	raw.Cc[unix.VMIN], raw.Cc[unix.VTIME] = 1, 0
	return func() { _ = unix.IoctlSetTermios(0, setModes, before) }, unix.IoctlSetTermios(0, setModes, &raw)
}

func onTerminal() bool { return term.IsTerminal(0) && term.IsTerminal(1) }

// showHere shows a task in this terminal until it ends or the person presses Ctrl-].
func showHere(ctx context.Context, task *tasks.Task) error {
	const detachKey = "\x1d"
	view, err := task.Runner().Attach(ctx, false, terminalSize())
	if err != nil {
		return err
	}
	defer view.Close()
	// The terminal must be put back, whatever ends us.
	stopped, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	defer context.AfterFunc(stopped, view.Close)()
	id := task.Record().ID
	printNotes([]string{"attached to task " + id + "; Ctrl-] detaches"})
	err = show(view, []byte(detachKey))
	if status, _ := task.Status(ctx, runner.Wait{}); status.Live {
		fmt.Print(runner.Farewell(*status.Display))
		printNotes([]string{"detached; task " + id + " goes on"})
	}
	return err
}
