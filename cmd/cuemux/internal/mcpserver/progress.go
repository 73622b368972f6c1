package mcpserver

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients"
	"cuemux/prompts"
	"cuemux/store"
)

const progressEvery = time.Second

// progress tells a client that asked for it how many seconds a call has run, which
// keeps the client from giving up on a long wait. Its message shows the person what runs.
type progress struct {
	// request is the one that the call waits for.
	request atomic.Pointer[waitingOn]
}

// waitingOn is a task, or without one, a text that is typed somewhere.
type waitingOn struct {
	task, text string
	foreground bool
}

// follow comes before a request is carried out.
func (p *progress) follow(call api.Call, request api.Request) {
	switch r := request.(type) {
	case *api.Run:
		p.request.Store(&waitingOn{task: call.NewTask, foreground: !r.Background})
	case *api.Poll:
		p.request.Store(&waitingOn{task: r.Task})
	case *api.Send:
		p.request.Store(&waitingOn{task: r.Task})
	case *api.PollMany:
		p.request.Store(&waitingOn{text: fmt.Sprintf("waiting for %d tasks", len(r.Tasks))})
	case *api.Execute:
		p.request.Store(&waitingOn{text: prompts.Printable(r.Command, 80)})
	}
}

// failureOf returns a person's words for a bad end, or "".
func failureOf(r api.Reply) string {
	switch {
	case r.Result == nil, r.State == store.Completed && r.Result.ExitCode == 0:
		return ""
	case r.State == store.Completed:
		return fmt.Sprint("✗ exit ", r.Result.ExitCode)
	}
	return "✗ " + string(r.State)
}

type ticksKey struct{}

// withTicks gives a request its count of progress messages, which MCP requires to rise. For a
// client older than 2026-07-28, mcp-go calls the tool again within the request after each question.
func withTicks(ctx context.Context) context.Context {
	return context.WithValue(ctx, ticksKey{}, new(atomic.Int64))
}

// reportProgress reports until stop is called. No progress may follow the result.
func (c *call) reportProgress(ctx context.Context) (stop func()) {
	meta := c.meta
	if meta == nil || meta.ProgressToken == nil {
		return func() {}
	}
	// The tool sets fields of the call meanwhile.
	asking := api.Call{Caller: api.Caller{OverMCP: true, Client: c.Caller.Client}}
	ticks := ctx.Value(ticksKey{}).(*atomic.Int64)
	send := func(message string) {
		params := map[string]any{"progressToken": meta.ProgressToken, "progress": ticks.Add(1)}
		if message != "" {
			params["message"] = message
		}
		_ = server.ServerFromContext(ctx).SendNotificationToClient(ctx, "notifications/progress", params)
	}
	ticking, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(progressEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ticking.Done():
				return
			case <-ticker.C:
			}
			if shown := c.describe(ticking, asking); ticking.Err() == nil {
				send(shown)
			}
		}
	}()
	return func() {
		cancel()
		<-stopped
		if reply, _ := c.value.(api.Reply); failureOf(reply) != "" && ctx.Err() == nil {
			send(failureOf(reply))
		}
	}
}

// describe returns the command that the call waits for and its latest line, or "".
func (c *call) describe(ctx context.Context, asking api.Call) string {
	on := c.progress.request.Load()
	if on == nil {
		return ""
	} else if on.task == "" {
		return on.text
	}
	ctx, cancel := context.WithTimeout(ctx, progressEvery)
	defer cancel()
	headline, _, err := api.Do(ctx, c.machine, asking, &api.ReadHeadline{OnTask: api.OnTask{Task: on.task}})
	if err != nil {
		return ""
	}
	message := "$ " + headline.Command
	if headline.Line != "" {
		message += " · " + headline.Line
	}
	if client := clients.Calling(asking.Caller.Client); on.foreground && (client == nil || client.CancelsSilently) {
		message += fmt.Sprintf(" (it may outlast a cancel: cuemux kill %s)", headline.ID)
	}
	return message
}
