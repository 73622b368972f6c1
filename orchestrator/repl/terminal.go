package repl

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"cuemux/panes/probe"
	"cuemux/panes/proc"
	"cuemux/prompts"
	"cuemux/prompts/kinds"
)

// How much of what has scrolled away a look includes, in lines.
const (
	recent     = 60
	everything = -1
)

// terminal is where a REPL runs: a person's pane, or a task.
type terminal interface {
	// name is the same for every server, and means something to a caller.
	name() string
	look(ctx context.Context, history int) (view, error)
	write(ctx context.Context, keys string) error
	// tap starts a copy of the output, and then writes. The copy ends with untap,
	// which also looks.
	tap(ctx context.Context, keys string) (io.ReadCloser, error)
	untap(ctx context.Context) (view, error)
	// byHand says how a caller sends keys that are no command.
	byHand() string
}

// view is a terminal at one moment.
type view struct {
	kinds.Screen
	width, height int
	// row counts the rows above the cursor, history included.
	row int
	job probe.Target
	// fullscreen, ended and deaf each rule out a command; taken rules out a tap.
	fullscreen, ended, deaf, taken bool
}

func (v view) lines() []string { return append(slices.Clip(v.Above), v.Line+v.Rest) }

// stamp changes when anything is typed or printed.
func (v view) stamp() string {
	const lines = 30
	text := strings.Join(v.Above[max(0, len(v.Above)-lines):], "\n")
	return strings.Join(strings.Fields(text), " ") + "\n" + v.Line + "\n" + strings.TrimSpace(v.Rest)
}

// senses asks the kernel about a terminal's processes.
type senses struct {
	tty   *os.File
	probe *probe.Probe
	root  int
}

// newSenses never fails: a terminal that cannot be opened has no modes to tell.
func newSenses(job probe.Target) senses {
	tty, _ := os.OpenFile(job.TTY, os.O_RDONLY|syscall.O_NOCTTY|syscall.O_NONBLOCK, 0)
	job.Terminal = tty.Fd()
	return senses{tty, probe.New(job), job.Root}
}

func (s senses) close() { _ = s.tty.Close() }

func (s senses) exited() bool {
	root, err := proc.Get(s.root)
	return err != nil || root.State == proc.Zombie
}

func (s senses) sight(screen kinds.Screen, display prompts.Display, quiet time.Duration) (kinds.Sight, probe.Finding) {
	found := s.probe.Look(display, quiet)
	sight := kinds.Sight{
		Screen: screen, Activity: found.Activity,
		Piped: found.Reads == probe.Pipe, Raw: found.Raw, NoEcho: found.NoEcho, Editing: found.Editing,
	}
	if found.Activity == prompts.Busy {
		return sight, found
	}
	for _, process := range s.probe.Foreground() {
		args := proc.Args(process.PID)
		if len(args) == 0 {
			args = []string{process.Name}
		}
		sight.Programs = append(sight.Programs, args)
		if process.PID == found.Process.PID && found.Activity >= prompts.Listening {
			sight.Reader = args
		}
	}
	return sight, found
}
