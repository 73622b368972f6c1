package conductor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/internal/clock"
	"cuemux/panes/shell"

	"golang.org/x/sys/unix"
)

// WorkerMode is the hidden command by which a new tab calls [RunWorker].
const WorkerMode = "__worker"

const ordersVersion = 1

// handoverLimit is how long each side waits for the other.
const handoverLimit = 30 * time.Second

// orders is what a worker is to run. They travel through a named pipe, so that
// the environment's secrets are in no process list and on no disk.
type orders struct {
	Version int         `json:"version"`
	Shell   shell.Shell `json:"shell"`
	Command string      `json:"command"`
	Dir     string      `json:"dir"`
	Env     [][]byte    `json:"env"` // a value need not be UTF-8
}

// handOver writes the orders once the worker has opened the pipe.
func handOver(ctx context.Context, pipe string, o orders) error {
	ctx, cancel := context.WithTimeout(ctx, handoverLimit)
	defer cancel()
	for {
		fd, err := unix.Open(pipe, unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		if err == nil {
			_ = unix.SetNonblock(fd, false)
			f := os.NewFile(uintptr(fd), pipe)
			return errors.Join(json.NewEncoder(f).Encode(o), f.Close())
		}
		if !errors.Is(err, unix.ENXIO) || clock.Sleep(ctx, 5*time.Millisecond) != nil {
			return fmt.Errorf("the new tab did not start cuemux's launcher: %w", errors.Join(ctx.Err(), err))
		}
	}
}

// RunWorker becomes the command that Spawn sends through the pipe. It returns only on failure.
func RunWorker(pipe string) error {
	var o orders
	read := make(chan error, 1)
	go func() {
		f, err := os.Open(pipe)
		if err == nil {
			err = json.NewDecoder(f).Decode(&o)
		}
		read <- err
	}()
	select {
	case err := <-read:
		if err != nil {
			return err
		}
	case <-time.After(handoverLimit):
		return errors.New("no command came for this tab")
	}
	if o.Version != ordersVersion {
		return errors.New("cuemux was replaced while its server ran; restart the server")
	}
	if err := os.Chdir(o.Dir); err != nil {
		return err
	}
	// What describes the terminal comes from this one, and all else from the caller.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return !describesTerminal(entry) })
	for _, entry := range o.Env {
		if entry := string(entry); !describesTerminal(entry) && !strings.HasPrefix(entry, "PWD=") {
			env = append(env, entry)
		}
	}
	return fmt.Errorf("starting %s: %w", o.Shell, unix.Exec(string(o.Shell), []string{string(o.Shell), "-c", o.Command}, append(env, "PWD="+o.Dir)))
}

func describesTerminal(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.Contains([]string{
		"TERM", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TERM_SESSION_ID", "LINES", "COLUMNS",
		"TMUX", "TMUX_PANE", "ITERM_SESSION_ID", "GPG_TTY",
	}, name)
}
