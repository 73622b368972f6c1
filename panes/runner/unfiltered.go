package runner

import (
	"os"
	"time"

	"golang.org/x/sys/unix"

	"cuemux/prompts"
	"cuemux/prompts/mask"
	"cuemux/store"
)

// filterInput logs what the relay of package unfiltered copies to a named pipe.
type filterInput struct {
	path string
	// held is a write end, which keeps the pipe from ending before the shell has.
	held int
	done chan struct{}
}

// keepFilterInput puts the relay into the launch's command. At any trouble the
// command runs as it is.
func (t *task) keepFilterInput() {
	if t.spec.Filter == nil {
		return
	}
	path := t.launch.Scratch + "/unfiltered"
	program, err := os.Executable()
	if err != nil || store.MakeDir(t.launch.Scratch) != nil || unix.Mkfifo(path, 0o600) != nil {
		return
	}
	const flags = unix.O_NONBLOCK | unix.O_CLOEXEC
	from, fromErr := unix.Open(path, unix.O_RDONLY|flags, 0)
	held, heldErr := unix.Open(path, unix.O_WRONLY|flags, 0)
	if fromErr != nil || heldErr != nil || unix.SetNonblock(from, false) != nil {
		unix.Close(from)
		unix.Close(held)
		_ = os.Remove(path)
		return
	}
	t.filterInput = &filterInput{path: path, held: held, done: make(chan struct{})}
	t.launch.Command = t.spec.Filter.Rewrite(t.launch.Command, program, path)
	go t.logFilterInput(from, t.filterInput.done)
}

func (t *task) logFilterInput(from int, done chan<- struct{}) {
	defer close(done)
	defer unix.Close(from)
	<-t.ready
	log, cleaner, unsettled := t.folder.Unfiltered().NewLogWriter(t.spec.LogLimit), prompts.NewCleaner(0), ""
	var masks mask.Log
	for buffer, ended := make([]byte, 64<<10), false; !ended; {
		n, _ := readRetrying(from, buffer)
		if ended = n <= 0; ended {
			cleaner.Flush()
		} else {
			_, _ = cleaner.Write(buffer[:n])
		}
		cleaner.Settle(func(text []byte, changed, settled int) {
			masks.Masker = t.masking.masker()
			text, changed, settled = masks.Next(text, changed, settled, ended)
			if log.Write(text, changed, settled); ended {
				unsettled = string(text[settled:])
			}
		})
	}
	log.Seal(unsettled)
}

// close returns once the copy is in its log, unless a relay has outlived the shell.
func (f *filterInput) close() {
	if f == nil {
		return
	}
	_ = os.Remove(f.path)
	unix.Close(f.held)
	select {
	case <-f.done:
	case <-time.After(time.Second):
	}
}
