package tmux

import (
	"context"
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
	// release lets go of the FIFO's name, and of the writing end that keeps a
	// read from ending before tmux's has come.
	release func()
	ended   atomic.Bool
}

// Tap starts copying a pane's output, and then types text there.
func (s Server) Tap(ctx context.Context, pane, text string) (*Tap, error) {
	// With its folder gone, a late shell cannot make the path a file that grows.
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
	if err := s.write(ctx, WriteRequest{Pane: pane, Text: text}, Command{"pipe-pane", "-t", pane, "exec cat >'" + quoted + "'"}); err != nil {
		_, _ = t.Stop(context.WithoutCancel(ctx), 0)
		t.Close()
		return nil, err
	}
	return t, nil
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
	if t.ended.Load() {
		return t.server.view(ctx, t.pane, history)
	}
	return t.server.view(ctx, t.pane, history, Command{"pipe-pane", "-t", t.pane})
}

// Close frees the tap after Stop.
func (t *Tap) Close() error { return t.fifo.Close() }
