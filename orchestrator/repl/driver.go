package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/orchestrator"
	"cuemux/prompts/kinds"
)

// Driver drives the REPLs that one server can reach. It is safe for concurrent use.
type Driver struct {
	config orchestrator.Config
	tasks  *orchestrator.Tasks
	kinds  func() *kinds.Set
	// ttys holds the terminal that each tmux target last meant.
	ttys *lru.Cache[string, string]
	// turns holds each terminal's last turn, by its name.
	turns *lru.Cache[string, memory]
}

// New returns a driver with the kinds of TMUX_REPL_KINDS.
func New(config orchestrator.Config, tasks *orchestrator.Tasks) *Driver {
	const remembered = 64
	d := &Driver{config: config, tasks: tasks}
	d.kinds = sync.OnceValue(func() *kinds.Set { return kinds.NewSet(os.Getenv("TMUX_REPL_KINDS")) })
	d.ttys, _ = lru.New[string, string](remembered) // fails only for a size below 1
	d.turns, _ = lru.New[string, memory](remembered)
	return d
}

// Problems says what is wrong with TMUX_REPL_KINDS.
func (d *Driver) Problems() []string { return d.kinds().Problems() }

// Request names a REPL, and what to do there.
type Request struct {
	// Pane is a tmux target or a task id. Kind may be empty.
	Pane, Kind string
	Command    string
	// MaxLines bounds the output, whose end is kept.
	MaxLines int
	// Wait is the longest wait for the prompt, and Check the longest gap
	// between two looks for it.
	Wait, Check time.Duration
}

// Readiness says whether a command could be typed now.
type Readiness struct {
	// Kind is "" while the REPL is busy or unknown.
	Kind string
	// Obstacle is nil for a REPL that is ready and of the kind asked for.
	Obstacle error
}

// Ready looks at a REPL and types nothing.
func (d *Driver) Ready(ctx context.Context, request Request) (Readiness, error) {
	s, err := d.open(ctx, request, false)
	if err != nil {
		return Readiness{}, err
	}
	defer s.close()
	if err := s.settle(ctx, request.Wait); err != nil {
		return Readiness{}, err
	}
	s.prompt.State = s.prompt.Guess()
	readiness := Readiness{Obstacle: s.obstacle()}
	if s.prompt.State == kinds.Ready {
		readiness.Kind = s.prompt.Kind.Name
	}
	return readiness, nil
}

// Last returns the last command and its output, whoever typed it. The result
// has no Status when the REPL is busy or shows no command.
func (d *Driver) Last(ctx context.Context, request Request) (Result, error) {
	s, err := d.open(ctx, request, false)
	if err != nil {
		return Result{}, err
	}
	defer s.close()
	if err := s.settle(ctx, request.Wait); err != nil {
		return Result{}, err
	}
	if s.prompt.State == kinds.Absent || s.prompt.State == kinds.Continues || !s.prompt.Kind.Fits(s.asked) {
		return Result{Reason: s.obstacle().Error()}, nil
	}
	if s.nothingEntered() && s.last.result.Status == OK {
		return s.last.result.bounded(request.MaxLines), nil
	}
	whole, err := s.terminal.look(ctx, everything)
	if err != nil {
		return Result{}, err
	}
	result := Result{Status: OK, Debugger: s.prompt.Debugger}
	var found bool
	whole.Columns = whole.width
	if result.Command, result.Output, found = s.prompt.LastCommand(whole.Screen); !found {
		if s.last.result.Status != Running {
			return Result{}, nil
		}
		result.Command, result.Reason = s.last.result.Command, lostStart
		result.Output = kinds.Exchange{At: s.last.prompt, Next: s.prompt, Screen: whole.Screen}.FromLines(whole.lines())
	}
	return result.bounded(request.MaxLines), nil
}

// Execute types a command and waits for the next prompt. An error means that
// nothing was typed, unless it says otherwise.
func (d *Driver) Execute(ctx context.Context, request Request) (Result, error) {
	const longestCommand = 8 << 20
	if len(request.Command) > longestCommand {
		return Result{}, errors.New("the command is over the limit of 8 MB; write it to a file and load that")
	}
	text, err := kinds.Text(request.Command)
	if err != nil {
		return Result{}, err
	}
	deadline := time.Now().Add(min(request.Wait, orchestrator.MaxWait))
	s, err := d.open(ctx, request, true)
	if err != nil {
		return Result{}, err
	}
	defer s.close()
	if err := s.admit(ctx); err != nil {
		return Result{}, fmt.Errorf("nothing was typed: %w", err)
	}
	t := turn{session: s, deadline: deadline, check: request.Check}
	last, err := t.run(ctx, text)
	if err != nil && last.result.Status == "" {
		return Result{}, err
	}
	last.result.Command = cmp.Or(last.result.Command, request.Command)
	// Enough is kept for Last to give more lines than were asked for here.
	kept := last
	kept.result = last.result.bounded(max(request.MaxLines, 5000))
	d.turns.Add(s.terminal.name(), kept)
	return last.result.bounded(request.MaxLines), err
}
