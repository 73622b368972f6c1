package mcpserver

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"cuemux/orchestrator"
)

// codexSandboxKey is the capability for which Codex sends its sandbox with each
// call, and the key in _meta under which it does.
const codexSandboxKey = "codex/sandbox-state-meta"

// withCaller tells a handler who calls, and turns a question that it has for
// the person into an elicitation.
func (s *services) withCaller(next handler) handler {
	return func(ctx context.Context, request mcp.CallToolRequest) *mcp.CallToolResult {
		client := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo)
		caller := orchestrator.Caller{Client: client.GetClientInfo().Name}
		if meta := request.Params.Meta; meta != nil {
			caller.Thread, _ = meta.AdditionalFields["threadId"].(string)
			if state := meta.AdditionalFields[codexSandboxKey]; state != nil {
				caller.SandboxState, _ = json.Marshal(state) // it was read from JSON
			}
		}
		d := s.dialogs.resume(request.Params.MultiRoundTripParams)
		if can := client.GetClientCapabilities().Elicitation; can != nil && (can.Form != nil || can.URL == nil) {
			caller.Ask = d.ask
		}
		caller, end := s.waker.Begin(caller)
		defer end()
		result := next(orchestrator.WithCaller(ctx, caller), request)
		if d.open != "" {
			return s.dialogs.suspend(d, caller.Client)
		}
		return result
	}
}

// dialog holds the questions of one call, across the client's repeats of it.
type dialog struct {
	decided map[string]orchestrator.Decision
	// open is the question that the client must ask next.
	open string
}

var errAskingPerson = errors.New("the person is being asked")

func (d *dialog) ask(question string) (orchestrator.Decision, error) {
	if decision, found := d.decided[question]; found {
		return decision, nil
	}
	d.open = question
	return orchestrator.Dismissed, errAskingPerson
}

// dialogs keeps suspended dialogs by a random token, which is good for one use.
type dialogs struct{ suspended *lru.Cache[string, *dialog] }

func newDialogs() *dialogs {
	const most = 256
	suspended, _ := lru.New[string, *dialog](most)
	return &dialogs{suspended}
}

// approveField is the form's one field. A form without any could be accepted by
// a client on its own.
const approveField = "approve"

func (ds *dialogs) suspend(d *dialog, client string) *mcp.CallToolResult {
	token := rand.Text()
	ds.suspended.Add(token, d)
	// Without a default, Codex preselects "True", and a stray Return would approve.
	message, field := d.open, map[string]any{"type": "boolean", "title": "Allow this", "default": false}
	if client == "claude-code" { // it cuts a message to four rows, but wraps a description whole
		message, field["description"], _ = strings.Cut(d.open, "\n")
	}
	return server.NewInputRequestBuilder(token).Elicit(approveField, mcp.ElicitationParams{
		Message: message,
		RequestedSchema: map[string]any{
			"type":       "object",
			"properties": map[string]any{approveField: field},
			"required":   []string{approveField},
		},
	}).ToolResult()
}

// resume returns the dialog that a repeated call continues, or else a new one.
func (ds *dialogs) resume(repeat mcp.MultiRoundTripParams) *dialog {
	d, _ := ds.suspended.Peek(repeat.RequestState)
	if d == nil || !ds.suspended.Remove(repeat.RequestState) {
		return &dialog{decided: map[string]orchestrator.Decision{}}
	}
	d.decided[d.open] = decisionOf(server.ElicitationResponse(repeat.InputResponses, approveField))
	d.open = ""
	return d
}

func decisionOf(answer *mcp.ElicitationResult) orchestrator.Decision {
	if answer == nil || answer.Action == mcp.ElicitationResponseActionCancel {
		return orchestrator.Dismissed
	}
	form, _ := answer.Content.(map[string]any)
	if answer.Action == mcp.ElicitationResponseActionAccept && form[approveField] == true {
		return orchestrator.Approved
	}
	return orchestrator.Declined
}
