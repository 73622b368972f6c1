package tmux

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

// Tap is a copy of a pane's output, byte for byte and past its history. A pane
// has one pipe only, so tap none that is Piped.
//
// If the process dies with a tap open, tmux closes the pipe at the pane's next
// output, and nothing is written anywhere.
type Tap struct {
	server Server
	pane   string
	fifo   *os.File
	// client makes the tap's first writes and its stop. buffer names the paste buffer that it
	// uses.
	client stagedClient
	buffer string
	// pipe is the command that starts the copying.
	pipe Command
	// release removes the FIFO's name, and closes the writing end that keeps a read from ending
	// before tmux has opened its own.
	release func()
	ended   atomic.Bool
}

// TapHistory is the history with which [Tap.Stop] costs no new process.
const TapHistory = 60

// Tap starts copying a pane's output, and then types text there.
func (s Server) Tap(ctx context.Context, pane, text string) (*Tap, error) {
	t, err := s.prepareTap(pane, !strings.HasSuffix(text, "\r") && !strings.HasSuffix(text, "\n"))
	if err == nil {
		err = t.Start(ctx, text)
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

// PrepareTap starts the tmux client of a tap, and does nothing to the pane. It
// must be followed by [Tap.Start] or [Tap.Close].
func (s Server) PrepareTap(pane string) (*Tap, error) { return s.prepareTap(pane, true) }

// prepareTap makes a client that stands by for the first write and for the stop,
// and between them for a second write if the first will lack its Return.
func (s Server) prepareTap(pane string, twoWrites bool) (*Tap, error) {
	// The FIFO gets a folder of its own. Once that is removed, a late `cat >` cannot create a
	// regular file there.
	dir, err := os.MkdirTemp("", "cuemux-tap")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "output")
	reader, writer, err := openFIFO(path)
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	t := &Tap{server: s, pane: pane, fifo: reader}
	t.release = sync.OnceFunc(func() {
		_ = os.RemoveAll(dir)
		writer.Close()
	})
	// tmux expands the command as a time, then as a format, then gives it to sh.
	quoted := strings.NewReplacer("%", "%%", "'", `'\''`).Replace(Literal(path))
	t.pipe, t.buffer = Command{"pipe-pane", "-t", pane, "exec cat >'" + quoted + "'"}, "cuemux-"+rand.Text()
	paste := pasteCommand(WriteRequest{Pane: t.pane}, t.buffer)
	stages := []stage{{t.buffer, []Command{t.pipe, paste}}}
	if twoWrites {
		stages = append(stages, stage{t.buffer, []Command{{"has-session", "-t", t.pane}, paste}})
	}
	stages = append(stages, stage{t.buffer, []Command{
		{"delete-buffer", "-b", t.buffer}, {"pipe-pane", "-t", t.pane}, {"display-message", "-p", "-t", t.pane, paneFormat()},
		capture{pane: t.pane}.command(), capture{pane: t.pane, history: TapHistory, join: true}.command(),
	}})
	if t.client, err = t.server.startStaged(stages...); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Start begins the copying, and then types text. If that fails, it closes the tap.
func (t *Tap) Start(ctx context.Context, text string) error {
	err := t.write(ctx, text, t.pipe)
	if err != nil {
		_, _ = t.Stop(context.WithoutCancel(ctx), 0)
		t.Close()
	}
	return err
}

// Write types into the pane as [Server.Write] does, but mostly without a new process.
func (t *Tap) Write(ctx context.Context, text string) error { return t.write(ctx, text) }

func (t *Tap) write(ctx context.Context, text string, first ...Command) error {
	if t.client.pending() > 1 && text != "" {
		refusal, err := t.client.next(text)
		if refusal == "" && !errors.Is(err, errStageFailed) {
			return err
		}
		// Nothing was typed. A plain call says why, or works where /dev/fd does not.
		// Before 3.4, delete-buffer takes the newest buffer in place of one that is missing.
		_, _ = t.server.Run(ctx, Command{"save-buffer", "-b", t.buffer, os.DevNull}, Command{"delete-buffer", "-b", t.buffer})
		t.client.close()
	}
	return t.server.write(ctx, WriteRequest{Pane: t.pane, Text: text}, first...)
}

// openFIFO gives a blocking reader: Go cannot poll a FIFO on macOS.
func openFIFO(path string) (reader, writer *os.File, err error) {
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, nil, &os.PathError{Op: "mkfifo", Path: path, Err: err}
	}
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	_ = syscall.SetNonblock(fd, false)
	reader = os.NewFile(uintptr(fd), path)
	if writer, err = os.OpenFile(path, os.O_WRONLY, 0); err != nil {
		reader.Close()
		return nil, nil, err
	}
	return reader, writer, nil
}

// Read ends when the pane does, when someone replaces the pipe, and after Stop.
func (t *Tap) Read(p []byte) (int, error) {
	n, err := t.fifo.Read(p)
	t.release()
	if err != nil {
		t.ended.Store(true)
	}
	return n, err
}

// Stop ends the copying and returns the pane as it is then. Read still gives
// what came before. A pipe that is no longer the tap's is left alone.
func (t *Tap) Stop(ctx context.Context, history int) (View, error) {
	defer t.release()
	defer t.client.close()
	if t.ended.Load() {
		return t.server.view(ctx, t.pane, history)
	}
	if t.client.pending() == 1 && history == TapHistory {
		if reply, err := t.client.next("stop"); err == nil {
			pane, text, err := cutPane(reply)
			if err != nil {
				return View{}, err
			}
			return viewOf(pane, text)
		}
	}
	return t.server.view(ctx, t.pane, history, Command{"pipe-pane", "-t", t.pane})
}

// Close frees a tap that has been stopped, or never started.
func (t *Tap) Close() error {
	t.release()
	t.client.close()
	return t.fifo.Close()
}
