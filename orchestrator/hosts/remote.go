package hosts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"cuemux/cmd/cuemux/internal/hosts"
	"cuemux/orchestrator"
	"cuemux/prompts"
)

// forward carries out one machine's part of a call there. Closing interrupt
// cancels it without losing a result. The notes hold beside an error too.
func (r *router) forward(ctx context.Context, t anyTool, p part, interrupt <-chan struct{}) (hosts.Result, error) {
	host, err := r.hosts.Get(p.host)
	if err != nil {
		return hosts.Result{}, err
	}
	call, err := r.newCall(ctx, t, p)
	if err != nil {
		return hosts.Result{}, err
	}
	call.Interrupt = interrupt
	started := time.Now()
	result, err := callAndAsk(ctx, host, call)
	for _, address := range call.Addresses {
		if err == nil && !result.Failed && isTaskID(address) && strings.HasPrefix(call.Tool, "zsh_") {
			r.taskHosts.Add(address, p.host)
		}
	}
	if tab := dispatchedTo(call, result); tab != "" {
		host.FollowTab(tab, call.Thread)
	}
	if cut, ok := errors.AsType[*hosts.InterruptedError](err); ok && cut.TaskStarted {
		notes := result.Notes
		result, err = r.forward(ctx, pollTool, part{p.host, pollArgsFor(cut.Task, p.args, time.Since(started))}, nil)
		result.Notes = append(notes, result.Notes...)
		if err != nil && ctx.Err() == nil {
			err = &hosts.UnknownError{Task: cut.Task, Cause: err}
		}
	}
	if size, limit := len(strings.Join(result.Blocks, "")), replyLimit(p.args); size > limit {
		return hosts.Result{}, fmt.Errorf("host %s sent a reply of %d bytes, above the limit of %d; ask for less", p.host, size, limit)
	}
	return result, err
}

func (r *router) newCall(ctx context.Context, t anyTool, p part) (call hosts.Call, err error) {
	caller := orchestrator.CallerOf(ctx)
	call = hosts.Call{
		Tool: t.toolName(), Args: p.args, Acts: !t.isReadOnly(), Addresses: addressesIn(p.args),
		Client: caller.Client, Thread: caller.Thread, Wakes: caller.Wakes,
		// These return a worker's answer or a REPL's output, which no poll position covers.
		KeepReply: slices.Contains([]string{tabsWaitTool.name, tabsDispatchTool.name, tabsSpawnTool.name, executeTool.name}, t.toolName()),
	}
	if caller.Ask != nil {
		call.Decided = map[string]orchestrator.Decision{}
	}
	if t.toolName() == zshTool.name {
		call.NewTask = r.app.Config.Home.NewTask().ID
		r.taskHosts.Add(call.NewTask, p.host)
	}
	if call.Acts {
		call.Policy, err = r.app.Tasks.ExportPolicy(ctx)
	}
	return call, err
}

// dispatchedTo returns the tab, as its host names it, to which a call has given work, or "".
func dispatchedTo(call hosts.Call, result hosts.Result) string {
	var spawned struct{ Target string }
	switch {
	case result.Failed || len(result.Blocks) == 0:
	case call.Tool == tabsDispatchTool.name && len(call.Addresses) == 1:
		return call.Addresses[0]
	case call.Tool == tabsSpawnTool.name && json.Unmarshal([]byte(result.Blocks[0]), &spawned) == nil:
		target, _ := hosts.SplitID(spawned.Target)
		return target
	}
	return ""
}

// callAndAsk repeats a call with the person's answer to each question that it has.
func callAndAsk(ctx context.Context, host *hosts.Host, call hosts.Call) (hosts.Result, error) {
	const mostQuestions = 8
	var notes []string
	for range mostQuestions {
		result, err := host.Call(ctx, call)
		notes = append(notes, result.Notes...)
		if result.Notes = notes; err != nil || result.Question == "" || call.Decided == nil {
			return result, err
		}
		decision, err := orchestrator.CallerOf(ctx).Ask("On host " + host.Name + ": " + hosts.Inert(result.Question))
		if err != nil {
			host.KeepNotes(notes) // the client drops this reply, and repeats the call
			return hosts.Result{}, err
		}
		call.Decided[result.Question] = decision
	}
	return hosts.Result{Notes: notes}, fmt.Errorf("host %s keeps asking for approval, so the call was given up", host.Name)
}

// pollArgsFor returns the zsh_poll that takes up the wait of an interrupted zsh call.
func pollArgsFor(task string, zsh map[string]any, waited time.Duration) map[string]any {
	args := map[string]any{"task_id": task}
	for name, value := range zsh {
		if pollTool.takes(name) && name != "timeout" { // that would set a new deadline
			args[name] = value
		}
	}
	var given zshArgs
	if _, err := bind(&given, zsh); err == nil && given.YieldAfter != nil {
		args["wait"] = max(0, *given.YieldAfter-waited).Seconds()
	} else if given.Background && given.WaitFor == "" && zsh["wait_port"] == nil && zsh["settle"] == nil {
		args["wait"] = 0.0
	}
	return args
}

// replyLimit bounds what a host can put before the model. It is well above what
// a tool returns with these arguments.
func replyLimit(args map[string]any) int {
	const base, bytesPerCharacter = 4 << 20, 6
	return base + bytesPerCharacter*maxOutputIn(args)
}

// maxOutputIn returns the argument max_output, or 0.
func maxOutputIn(args map[string]any) int {
	var given struct {
		MaxOutput int `arg:"max_output" min:"1"`
	}
	_, _ = bind(&given, args) // the tool reports what is wrong with it
	return given.MaxOutput
}

// remoteResult turns a host's result, or the failure to get one, into the tool's.
func remoteResult(ctx context.Context, t anyTool, p part, result hosts.Result, err error) *mcp.CallToolResult {
	if err != nil {
		result.Blocks, result.Failed = blocksOf(remoteFailure(ctx, t, p, err)), true
	}
	return resultOf(result)
}

// remoteFailure never gives a call of unknown outcome the tool's own shape of
// failure, which would claim that nothing was done.
func remoteFailure(ctx context.Context, t anyTool, p part, err error) *mcp.CallToolResult {
	var task string
	if unknown, ok := errors.AsType[*hosts.UnknownError](err); ok {
		task = unknown.Task
	} else if cut, ok := errors.AsType[*hosts.InterruptedError](err); ok {
		task = cut.Task
	} else {
		return t.fail(ctx, err)
	}
	message := orchestrator.Explain(ctx, err)
	switch {
	case task != "":
		note := "the command may have started; zsh_poll with this id reconnects and tells"
		return render(message+"\n"+unknownStatus(task, p.host), []string{note}, true)
	case t.toolName() == pollTool.name:
		return render(message+"\n"+p.unknownStatuses(), []string{"no output is lost; the next call reconnects"}, true)
	case t.isReadOnly():
		return t.fail(ctx, fmt.Errorf("%w; the next call reconnects", err))
	}
	message += "; it may have been carried out, so check its effect before repeating it. The next call reconnects"
	return render(map[string]string{"state": "unknown", "error": message}, nil, true)
}

func unknownStatus(task, host string) string {
	return fmt.Sprintf("[UNKNOWN task_id=%s@%s elapsed=0.0s]", prompts.Printable(task, 80), host)
}

func (p part) unknownStatuses() string {
	lines := addressesIn(p.args)
	for i, task := range lines {
		lines[i] = unknownStatus(task, p.host)
	}
	return strings.Join(lines, "\n")
}

// resultOf puts a result's notes after its text, or in a block after its JSON.
func resultOf(from hosts.Result) *mcp.CallToolResult {
	blocks := slices.Clone(from.Blocks)
	switch {
	case len(blocks) == 0:
		blocks = []string{bracketed(from.Notes)}
	case len(from.Notes) == 0:
	case json.Valid([]byte(blocks[0])):
		blocks = append(blocks, bracketed(from.Notes))
	default:
		blocks[0] += "\n" + bracketed(from.Notes)
	}
	result := &mcp.CallToolResult{IsError: from.Failed}
	for _, block := range blocks {
		result.Content = append(result.Content, mcp.NewTextContent(block))
	}
	return result
}

func blocksOf(result *mcp.CallToolResult) (blocks []string) {
	for _, content := range result.Content {
		if text, ok := content.(mcp.TextContent); ok {
			blocks = append(blocks, text.Text)
		}
	}
	return blocks
}
