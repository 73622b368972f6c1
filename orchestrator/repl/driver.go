package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/guard"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/tasks"
	"cuemux/orchestrator/userenv"
	"cuemux/prompts/kinds"
	"cuemux/prompts/mask"
)

// Driver drives the REPLs that one server can reach. It is safe for concurrent use.
type Driver struct {
	config    config.Config
	guard     *guard.Guard
	terminals *terminal.Set
	user      *userenv.Source
	kinds     func() *kinds.Set
	// panes holds the terminal that each target last meant.
	panes *lru.Cache[string, terminal.Terminal]
	// turns holds each terminal's last turn, by its key.
	turns *lru.Cache[string, lastTurn]
}

// New returns a driver with the kinds of TMUX_REPL_KINDS.
func New(c config.Config, door *guard.Guard, terminals *terminal.Set, user *userenv.Source) *Driver {
	const remembered = 64
	d := &Driver{config: c, guard: door, terminals: terminals, user: user}
	d.kinds = sync.OnceValue(func() *kinds.Set { return kinds.NewSet(c.REPLKinds) })
	d.panes, _ = lru.New[string, terminal.Terminal](remembered) // fails only for a size below 1
	d.turns, _ = lru.New[string, lastTurn](remembered)
	return d
}

// Problems says what is wrong with TMUX_REPL_KINDS.
func (d *Driver) Problems() []string { return d.kinds().Problems() }

// Ready reports a REPL's state, and types nothing.
func (d *Driver) Ready(ctx context.Context, call api.Call, request api.REPL) (api.Readiness, error) {
	s, err := d.observe(ctx, call, request)
	if err != nil {
		return api.Readiness{}, err
	}
	defer s.close()
	s.prompt.State = s.prompt.Guess()
	readiness := api.Readiness{IsReady: true}
	if err := s.whyNotReady(); err != nil {
		readiness = api.Readiness{Reason: advice.Text(ctx, err)}
	}
	if s.prompt.State == kinds.Ready {
		readiness.Kind = &s.prompt.Kind.Name
	}
	return readiness, nil
}

// Last returns the last command and its output, whoever typed it. The result
// has no Status when the REPL is busy or shows no command.
func (d *Driver) Last(ctx context.Context, call api.Call, request api.REPL) (Result, error) {
	s, err := d.observe(ctx, call, request)
	if err != nil {
		return Result{}, err
	}
	defer s.close()
	if s.prompt.State == kinds.Absent || s.prompt.State == kinds.Continues || !s.prompt.Kind.Fits(s.asked) {
		return Result{Reason: advice.Text(ctx, s.whyNotReady())}, nil
	}
	if s.nothingEntered() && s.last.result.Status == api.OK {
		return s.last.result.fitted(request.MaxLines, call.Caller), nil
	}
	whole, err := s.terminal.Snapshot(ctx, terminal.AllHistory)
	if err != nil {
		return Result{}, err
	}
	whole.Dir, whole.OneLinePrompt = s.dir, s.last.oneLinePrompt != "" && s.last.oneLinePrompt == s.prompt.Text
	var printed kinds.Printed
	if !s.prompt.Relayed {
		printed = printedFrom(s.shellFolder())
	}
	result := Result{Status: api.OK, Debugger: s.prompt.Debugger}
	var found bool
	if result.Command, result.Output, found = s.prompt.LastCommand(whole.Screen, printed); !found {
		if s.last.result.Status != api.Running {
			return Result{}, nil
		}
		result.Command, result.Reason = s.last.result.Command, lostStart
		result.Output = kinds.Exchange{At: s.last.prompt, Next: s.prompt, Screen: whole.Screen}.FromLines(whole.Lines())
	}
	d.user.AwaitSecrets(ctx)
	return result.masked(d.masker(call)).fitted(request.MaxLines, call.Caller), nil
}

func (d *Driver) masker(call api.Call) *mask.Masker {
	return d.user.Masker(cmp.Or(call.Folder, d.config.Project))
}

// Execute types a command and waits for the next prompt. An error means that
// nothing ran, unless it says otherwise.
func (d *Driver) Execute(ctx context.Context, call api.Call, request api.REPL) (Result, error) {
	const longestCommand = 8 << 20
	if len(request.Command) > longestCommand {
		return Result{}, errors.New("the command is over the limit of 8 MB; write it to a file and load that")
	}
	text, err := kinds.Text(request.Command)
	if err != nil {
		return Result{}, err
	}
	if strings.TrimSpace(request.Pane) == "" && !d.terminals.HasOwnWindow(ctx) {
		return Result{}, advice.Errorf("pane is missing, and this agent has no tmux window in which to look for one, so nothing was typed").
			Next("give a task's id, or a pane from %s", advice.ListTabs).Next("give a task's id or a tmux pane")
	}
	var prepared *terminal.PreparedTap
	if t, known := d.panes.Get(request.Pane); known {
		prepared = t.PrepareTap()
		defer prepared.Close()
	}
	s, err := d.claim(ctx, call, request, guard.Typing{Text: text, Enter: true})
	if err != nil {
		return Result{}, err
	}
	defer s.close()
	s.keys.Prepared = prepared
	if err := s.admit(ctx); err != nil {
		return Result{}, fmt.Errorf("nothing was typed: %w", err)
	}
	t := &turn{session: s, deadline: s.started.Add(d.config.LimitWait(request.Wait)), check: request.Check, keptLines: request.MaxLines}
	result, err := d.take(ctx, call, t, text, request.Command)
	if task, isTask := s.task.(*tasks.Task); isTask && result.Status != "" && result.Status != api.Running && !t.shared {
		_ = task.MarkRead(ctx) // At worst, a later reply repeats this output.
	}
	return result.fitted(request.MaxLines, call.Caller), err
}

// Interrupt carries out [api.Interrupt]. A call that was cancelled before it typed has left no turn,
// so whatever else runs in that terminal is left alone.
func (d *Driver) Interrupt(ctx context.Context, call api.Call, request api.REPL) (bool, error) {
	const key = "C-c"
	s, err := d.claim(ctx, call, request, guard.Typing{Keys: []string{key}})
	if err != nil {
		return false, err
	}
	defer s.close()
	if last := s.last.result; last.Status != api.Running || last.Command != request.Command || s.prompt.State != kinds.Absent {
		return false, nil
	}
	err = s.keys.Press(ctx, key)
	return err == nil, err
}

// take runs a turn, and remembers how it left the terminal. text is the command as it will be
// typed.
func (d *Driver) take(ctx context.Context, call api.Call, t *turn, text, command string) (Result, error) {
	const leastKept = 5000 // Last may be asked for more than this call was.
	t.terminal.TrackRawLines()
	t.began = time.Now()
	last, err := t.run(ctx, text)
	if err != nil && last.result.Status == "" {
		return Result{}, err
	}
	last.result.Command = cmp.Or(last.result.Command, command)
	if t.shared = t.terminal.LastRawLine().After(t.began); t.shared {
		last.result.addWarning("another call sent a line meanwhile, so the output may hold its answer too")
	}
	result := last.result.masked(d.masker(call))
	last.result = result.bounded(max(t.keptLines, leastKept))
	d.turns.Add(t.key, last)
	return result, err
}
