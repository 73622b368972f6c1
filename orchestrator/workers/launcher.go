package workers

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
	"cuemux/panes/tmux"

	"golang.org/x/sys/unix"
)

// WorkerMode is the hidden command by which a new tab calls [RunWorker].
const WorkerMode = "__worker"

const workerSpecVersion = 1

// handoverLimit is how long each side waits for the other.
const handoverLimit = 30 * time.Second

// workerSpec is what a worker is to run. It travels through a named pipe, so that
// the environment's secrets are in no process list and on no disk.
type workerSpec struct {
	Version int         `json:"version"`
	Shell   shell.Shell `json:"shell"`
	Command string      `json:"command"`
	Dir     string      `json:"dir"`
	Env     [][]byte    `json:"env"` // a value need not be UTF-8
	// Definitions is shell code for the person's functions and aliases that Command calls.
	Definitions []byte `json:"definitions,omitempty"`
}

// handOver writes the spec once the worker has opened the pipe.
func handOver(ctx context.Context, pipe string, spec workerSpec) error {
	ctx, cancel := context.WithTimeout(ctx, handoverLimit)
	defer cancel()
	for {
		fd, err := unix.Open(pipe, unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		if err == nil {
			_ = unix.SetNonblock(fd, false)
			f := os.NewFile(uintptr(fd), pipe)
			return errors.Join(json.NewEncoder(f).Encode(spec), f.Close())
		}
		if !errors.Is(err, unix.ENXIO) || clock.Sleep(ctx, 5*time.Millisecond) != nil {
			return fmt.Errorf("the new tab did not start cuemux's launcher: %w", errors.Join(ctx.Err(), err))
		}
	}
}

// RunWorker becomes the command that Spawn sends through the pipe. It returns only on failure.
func RunWorker(pipe string) error {
	var spec workerSpec
	read := make(chan error, 1)
	go func() {
		f, err := os.Open(pipe)
		if err == nil {
			err = json.NewDecoder(f).Decode(&spec)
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
	if spec.Version != workerSpecVersion {
		return errors.New("cuemux was replaced while its server ran; restart the server")
	}
	if err := os.Chdir(spec.Dir); err != nil {
		return err
	}
	// What describes the terminal comes from this one, and all else from the caller.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return !describesTerminal(entry) })
	for _, entry := range spec.Env {
		if entry := string(entry); !describesTerminal(entry) && !strings.HasPrefix(entry, "PWD=") {
			env = append(env, entry)
		}
	}
	script := spec.Command
	if len(spec.Definitions) > 0 {
		// An alias applies only to text that is parsed after its definition has run.
		// The definitions may hold secrets, so they stay out of the arguments.
		env = append(env, "CUEMUX_DEFINITIONS="+string(spec.Definitions))
		script = `eval "$CUEMUX_DEFINITIONS"; unset CUEMUX_DEFINITIONS; eval ` + shell.Quote(spec.Command)
	}
	tmux.OutlastProgram()
	err := unix.Exec(string(spec.Shell), append([]string{string(spec.Shell)}, spec.Shell.Args(script)...), append(env, "PWD="+spec.Dir))
	return fmt.Errorf("starting %s: %w", spec.Shell, err)
}

func describesTerminal(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.Contains([]string{
		"TERM", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TERM_SESSION_ID", "LINES", "COLUMNS",
		"TMUX", "TMUX_PANE", "ITERM_SESSION_ID", "GPG_TTY",
	}, name)
}
