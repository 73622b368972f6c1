package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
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
		decisive := update.err == nil && (!w.all || update.Failed)
		if !isOver && (decisive || len(heard) == len(parts)) {
			isOver = true
			close(w.over)
		}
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
	result := w.here(waiting, p.args)
	if result.IsError && waiting.Err() != nil {
		result = w.here(ctx, w.withoutWait(p.args))
	}
	return hosts.Result{Blocks: blocksOf(result), Failed: result.IsError}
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

// joinTasks joins the texts of zsh_poll, in the order in which they came.
func joinTasks(ctx context.Context, results []partResult) hosts.Result {
	joined, reached := hosts.Result{}, false
	var texts []string
	for _, r := range results {
		joined.Notes = append(joined.Notes, r.Notes...)
		if r.err != nil {
			texts, joined.Notes = append(texts, r.unknownStatuses()), append(joined.Notes, orchestrator.Explain(ctx, r.err))
			continue
		}
		texts, joined.Failed, reached = append(texts, r.Blocks...), joined.Failed || r.Failed, true
	}
	joined.Blocks, joined.Failed = []string{strings.Join(texts, "\n")}, joined.Failed || !reached
	return joined
}

// waitedTabs is the result of tabs_wait, with each tab left as its machine wrote it.
type waitedTabs struct {
	TimedOut bool              `json:"timedOut"`
	Tabs     []json.RawMessage `json:"tabs"`
	Error    string            `json:"error,omitempty"`
	Note     string            `json:"note,omitempty"`
}

func joinTabs(ctx context.Context, results []partResult, all bool) hosts.Result {
	joined := waitedTabs{Tabs: []json.RawMessage{}}
	var notes, failures []string
	answered, reached := 0, 0
	for _, r := range results {
		var own waitedTabs
		notes = append(notes, r.Notes...)
		if r.err == nil && (len(r.Blocks) == 0 || json.Unmarshal([]byte(r.Blocks[0]), &own) != nil) {
			r.err = fmt.Errorf("host %s sent a damaged reply", r.host)
		}
		if r.err != nil {
			notes = append(notes, orchestrator.Explain(ctx, r.err))
			for _, target := range addressesIn(r.args) {
				tab := fmt.Sprintf(`{"target":%s,"state":"unknown","done":false,"contents":""}`, compactJSON(target+"@"+r.host))
				joined.Tabs = append(joined.Tabs, json.RawMessage(tab))
			}
			continue
		}
		answered++
		joined.Tabs = append(joined.Tabs, own.Tabs...)
		if own.Note != "" && !slices.Contains(notes, own.Note) {
			notes = append(notes, own.Note)
		}
		if r.Failed {
			failures = append(failures, own.Error)
		} else if !own.TimedOut {
			reached++
		}
	}
	if answered == 0 {
		failures = append(failures, "no machine could be reached")
	}
	joined.TimedOut = len(failures) == 0 && (reached == 0 || all && reached < len(results))
	joined.Error, joined.Note = strings.Join(slices.Compact(failures), "; "), strings.Join(notes, "; ")
	return hosts.Result{Blocks: []string{compactJSON(joined)}, Failed: len(failures) > 0}
}
