package mcpserver

import (
	"crypto/rand"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients"
)

// dialogs holds the calls' open questions to the person. A call that needs an approval ends
// with the question and a random token. The client repeats the call with the answer and that
// token, which is good for one use.
type dialogs struct {
	suspended *lru.Cache[string, *api.Dialog]
}

func newDialogs() *dialogs {
	const most = 256
	suspended, _ := lru.New[string, *api.Dialog](most)
	return &dialogs{suspended}
}

// approveField is the form's one field. A form without any could be accepted by
// a client on its own.
const approveField = "approve"

func (ds *dialogs) suspend(d *api.Dialog, client string) *mcp.CallToolResult {
	token := rand.Text()
	ds.suspended.Add(token, d)
	known := clients.Calling(client)
	// In a client with an Accept button, pressing it must be enough, so the field starts as true.
	// Where Return submits the form at once, it starts as false, so that a stray key approves nothing.
	preselected := known == nil || !known.SubmitsFormAtOnce
	message, field := d.Open, map[string]any{"type": "boolean", "title": "Allow this", "default": preselected}
	if known != nil && known.CutsFormMessage {
		message, field["description"], _ = strings.Cut(d.Open, "\n")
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
func (ds *dialogs) resume(repeat mcp.MultiRoundTripParams) *api.Dialog {
	d, _ := ds.suspended.Peek(repeat.RequestState)
	if d == nil || !ds.suspended.Remove(repeat.RequestState) {
		return &api.Dialog{Decided: map[string]api.Decision{}}
	}
	d.Decided[d.Open] = decisionOf(server.ElicitationResponse(repeat.InputResponses, approveField))
	d.Open = ""
	return d
}

func decisionOf(answer *mcp.ElicitationResult) api.Decision {
	if answer == nil || answer.Action == mcp.ElicitationResponseActionCancel {
		return api.Dismissed
	}
	form, _ := answer.Content.(map[string]any)
	if answer.Action == mcp.ElicitationResponseActionAccept && form[approveField] != false {
		return api.Approved
	}
	return api.Declined
}
