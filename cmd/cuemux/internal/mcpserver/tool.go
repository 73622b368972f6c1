package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"cuemux/orchestrator/api"
)

// effect is what a tool can do to the world; its annotations follow from it.
type effect int

const (
	// reads changes nothing that a person would notice.
	reads effect = iota
	// adjusts changes cuemux's own state or the view, and destroys nothing.
	adjusts
	// acts runs, types or ends something.
	acts
)

// tool defines one MCP tool, whose arguments are the tagged fields of A (see
// parameter).
type tool[A any] struct {
	name, description string
	effect            effect
	// run returns a string, sent as it is, or a value, sent as JSON. A result
	// that comes with an error is sent too, marked as failed.
	run func(context.Context, *call, A) (any, error)
	// failure gives an error the tool's result shape. Without it the result is
	// {"error": message}.
	failure func(message string) any
}

// anyTool is a tool of any argument type.
type anyTool interface {
	toolName() string
	isReadOnly() bool
	definition(listing) mcp.Tool
	call(ctx context.Context, c *call, arguments map[string]any) *mcp.CallToolResult
}

func (t tool[A]) toolName() string { return t.name }
func (t tool[A]) isReadOnly() bool { return t.effect == reads }

func (t tool[A]) definition(l listing) mcp.Tool {
	schema := mcp.ToolInputSchema{Type: "object", Properties: map[string]any{}}
	for _, p := range parametersOf(reflect.TypeFor[A]()) {
		if !l.enabled[p.tag.Get("listed")] {
			continue
		}
		schema.Properties[p.name] = p.schema(l.text)
		if p.required {
			schema.Required = append(schema.Required, p.name)
		}
	}
	hints := mcp.ToolAnnotation{ReadOnlyHint: new(t.effect == reads), OpenWorldHint: new(t.effect == acts)}
	if t.effect != reads {
		hints.DestructiveHint = new(t.effect == acts)
	}
	definition := mcp.Tool{Name: t.name, Description: l.text.Replace(t.description), InputSchema: schema, Annotations: hints}
	if meta := discovery(t.name); meta != nil {
		definition.Meta = mcp.NewMetaFromMap(meta)
	}
	return definition
}

func (t tool[A]) call(ctx context.Context, c *call, given map[string]any) *mcp.CallToolResult {
	began := time.Now()
	var args A
	var body any
	var err error
	if c.Host, c.notes, err = bindCall(&args, given, t.effect != reads); err == nil {
		body, err = t.runSafely(ctx, c, args)
	}
	if errors.Is(err, context.Canceled) {
		body, err = nil, errors.New("the call was cancelled; whatever it started goes on")
	}
	if err != nil && body == nil {
		body = t.failureBody(c, err)
	} else if ctx.Err() == nil {
		c.notes = append(c.notes, c.abandoned.notesFor(c.Caller, began)...)
	}
	return withUndelivered(render(body, c.notes, err != nil), c.undelivered)
}

// failureBody words an error in the tool's result shape. A call whose link to a host dropped
// gets another shape, since the usual one would claim that nothing was done.
func (t tool[A]) failureBody(c *call, err error) any {
	message := c.Explain(err)
	switch unknown, _ := errors.AsType[*api.UnknownError](err); {
	case unknown == nil:
	case unknown.NewTask != "":
		c.notes = append(c.notes, "the command may have started; zsh_poll with this id reconnects and tells")
		return message + "\n" + unknownStatuses(unknown.NewTask)
	case unknown.Polled != nil:
		c.notes = append(c.notes, "no output is lost; the next call reconnects")
		return message + "\n" + unknownStatuses(unknown.Polled...)
	case unknown.Acts:
		return map[string]string{"state": "unknown", "error": message + ". The next call reconnects"}
	default:
		message += "; the next call reconnects"
	}
	if t.failure != nil {
		return t.failure(message)
	}
	return map[string]string{"error": message}
}

// runSafely keeps one tool's bug from ending every other call.
func (t tool[A]) runSafely(ctx context.Context, c *call, args A) (body any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			body, err = nil, fmt.Errorf("a bug in cuemux stopped %s: %v", t.name, cause)
		}
	}()
	return t.run(ctx, c, args)
}
