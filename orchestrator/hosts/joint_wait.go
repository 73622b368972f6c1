package hosts

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"cuemux/cmd/cuemux/internal/hosts"
	"cuemux/orchestrator"
)

const (
	// stragglerTime is how long a host has to report once the wait is over.
	stragglerTime = 3 * time.Second
	// retryPause separates the tries at a host that cannot be reached during a wait.
	retryPause = 2 * time.Second
)

// localCall carries out a call on this machine.
type localCall func(context.Context, map[string]any) *mcp.CallToolResult

// jointWait is one wait over several machines. Each waits for its own share. When
// the wait is over, those still waiting are interrupted and asked for their state.
type jointWait struct {
	router *router
	tool   routedTool
	here   localCall
	all    bool
	// over is closed when the wait is.
	over chan struct{}
	// updates gets each part's result, and its first failure if it keeps trying.
	updates chan partResult
}

type partResult struct {
	part
	hosts.Result
	// err means that the machine gave no result.
	err      error
	retrying bool
}

func (r *router) waitOnAll(ctx context.Context, t routedTool, parts []part, here localCall) *mcp.CallToolResult {
	var mode struct {
		All bool `arg:"all"`
	}
	_, _ = bind(&mode, parts[0].args) // each machine reports what is wrong with it
	w := &jointWait{router: r, tool: t, here: here, all: mode.All, over: make(chan struct{}), updates: make(chan partResult, 2*len(parts))}
	if t.takes("max_output") {
		shareOutput(parts)
	}
	for _, p := range parts {
		go w.run(ctx, p)
	}
	var results []partResult
	heard, isOver := map[string]bool{}, false
	for len(results) < len(parts) {
		update := <-w.updates
		if heard[update.host] = true; !update.retrying {
			results = append(results, update)
		}
		decisive := update.err == nil && (update.Failed || !w.all && !update.Stale)
		if !isOver && (decisive || len(heard) == len(parts)) {
			isOver = true
			close(w.over)
		}
	}
	if ctx.Err() != nil {
		r.undelivered.keep(t, results)
		return t.fail(ctx, errors.New("the call was cancelled"))
	}
	if t.toolName() == tabsWaitTool.name {
		order := func(r partResult) int { return slices.IndexFunc(parts, func(p part) bool { return p.host == r.host }) }
		slices.SortFunc(results, func(a, b partResult) int { return order(a) - order(b) })
		return resultOf(joinTabs(ctx, results, w.all))
	}
	return resultOf(joinTasks(ctx, results))
}

// shareOutput divides max_output among the machines, by their numbers of tasks.
func shareOutput(parts []part) {
	const usual, least = 30000, 4000
	tasks := 0
	for _, p := range parts {
		tasks += len(addressesIn(p.args))
	}
	total := maxOutputIn(parts[0].args)
	if total == 0 && parts[0].args["max_output"] != nil {
		return
	} else if total == 0 {
		total = usual
	}
	for _, p := range parts {
		p.args["max_output"] = float64(max(min(total, least), total/tasks*len(addressesIn(p.args))))
	}
}

// run waits on one machine. A host that cannot be reached is tried again for as
// long as another machine keeps the wait open.
func (w *jointWait) run(ctx context.Context, p part) {
	if p.host == "" {
		w.updates <- partResult{part: p, Result: w.runHere(ctx, p)}
		return
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go w.abandonStraggler(ctx, p.host, cancel)
	result, err := w.runThere(ctx, p)
	if err != nil && !w.all {
		w.updates <- partResult{part: p, err: err, retrying: true}
		for err != nil && w.pause(ctx) {
			result, err = w.runThere(ctx, p)
		}
	}
	if errors.Is(err, context.Canceled) {
		err = context.Cause(ctx)
	}
	w.updates <- partResult{part: p, Result: result, err: err}
}

// pause reports whether the wait is still open after retryPause.
func (w *jointWait) pause(ctx context.Context) bool {
	select {
	case <-time.After(retryPause):
		return true
	case <-w.over:
	case <-ctx.Done():
	}
	return false
}

func (w *jointWait) abandonStraggler(ctx context.Context, name string, cancel context.CancelCauseFunc) {
	select {
	case <-w.over:
	case <-ctx.Done():
		return
	}
	if host, err := w.router.hosts.Get(name); err == nil && host.State() != hosts.Down {
		select {
		case <-time.After(stragglerTime):
		case <-ctx.Done():
		}
	}
	cancel(fmt.Errorf("host %s has not answered", name))
}

func (w *jointWait) runThere(ctx context.Context, p part) (hosts.Result, error) {
	result, err := w.router.forward(ctx, w.tool, p, w.over)
	if _, interrupted := errors.AsType[*hosts.InterruptedError](err); interrupted {
		notes := result.Notes
		result, err = w.router.forward(ctx, w.tool, part{p.host, w.withoutWait(p.args)}, nil)
		result.Notes = append(notes, result.Notes...)
	}
	return result, err
}

func (w *jointWait) runHere(ctx context.Context, p part) hosts.Result {
	waiting, interrupt := context.WithCancel(ctx)
	defer interrupt()
	go func() {
		select {
		case <-w.over:
			interrupt()
		case <-waiting.Done():
		}
	}()
	stale := isStalePoll(ctx, w.router.app.Tasks, w.tool, p.args)
	result := w.here(waiting, p.args)
	if result.IsError && waiting.Err() != nil {
		result = w.here(ctx, w.withoutWait(p.args))
	}
	return hosts.Result{Blocks: blocksOf(result), Failed: result.IsError, Stale: stale}
}

// isStalePoll reports whether a call polls only tasks whose ends were reported
// before. It returns at once, but must not end the wait for other machines' tasks.
func isStalePoll(ctx context.Context, tasks *orchestrator.Tasks, t anyTool, args map[string]any) bool {
	return t.toolName() == pollTool.name && !slices.ContainsFunc(addressesIn(args), func(address string) bool {
		task, err := tasks.FindShown(ctx, address)
		return err != nil || !task.Position().Done
	})
}

func (w *jointWait) withoutWait(args map[string]any) map[string]any {
	args = maps.Clone(args)
	if w.tool.takes("wait") {
		args["wait"] = 0.0
	} else {
		args["timeout"] = 0.0
	}
	return args
}
