package mcpserver

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/notify/wake"
)

// services is what all calls of one server share.
type services struct {
	config  config.Config
	machine api.Machine
	// hostNames returns the hosts that are set up, for the tools' definitions.
	hostNames func() ([]string, error)
	face      api.Face
	dialogs   *dialogs
	roots     roots
	waker     *wake.Waker
	abandoned abandoned
}

// call is one call of a tool.
type call struct {
	*services
	api.Call
	// notes and undelivered collect what its requests returned besides their values.
	notes       []string
	undelivered []api.Undelivered
	// value is the result of its latest request.
	value    any
	meta     *mcp.Meta
	progress progress
}

// ask makes a request. After a failure the value may be zero.
func ask[R any](ctx context.Context, c *call, request api.For[R]) (R, error) {
	result, err := relay(ctx, c, request)
	value, _ := result.(R)
	return value, err
}

// relay is ask for a tool that returns the request's value as it is. The value is nil
// after a failure that left nothing to report.
func relay(ctx context.Context, c *call, request api.Request) (any, error) {
	c.progress.follow(c.Call, request)
	result, err := c.machine.Do(ctx, c.Call, request)
	c.value = result.Value
	c.notes, c.undelivered = append(c.notes, result.Notes...), append(c.undelivered, result.Undelivered...)
	return result.Value, err
}
