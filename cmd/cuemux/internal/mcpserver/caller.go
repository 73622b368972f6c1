package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients"
)

// handlerFor wraps a tool in what every call goes through. It finds out who calls,
// and turns a question for the person into an elicitation.
func (s *services) handlerFor(t anyTool) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		roots, question := s.roots.of(ctx, request)
		if question != nil {
			return question, nil
		}
		dialog := s.dialogs.resume(request.Params.MultiRoundTripParams)
		caller, end := s.waker.Begin(callerOf(ctx, request, dialog))
		defer end()
		caller.Roots = roots
		c := &call{services: s, Call: api.Call{Name: t.toolName(), Caller: caller, Face: s.face}, meta: request.Params.Meta}
		defer c.reportProgress(ctx)()
		result := t.call(ctx, c, request.GetArguments())
		if dialog.Open != "" {
			return s.dialogs.suspend(dialog, caller.Client), nil
		}
		return result, nil
	}
}

func callerOf(ctx context.Context, request mcp.CallToolRequest, dialog *api.Dialog) api.Caller {
	client := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo)
	caller := api.Caller{OverMCP: true, Client: client.GetClientInfo().Name}
	caller.ReplyBytes = clients.Calling(caller.Client).ReplyBytes(metaOf(request.Params.Meta))
	if meta := request.Params.Meta; meta != nil {
		caller.Thread, _ = meta.AdditionalFields[clients.CodexThreadKey].(string)
		caller.CallID, _ = meta.AdditionalFields[clients.ClaudeCallKey].(string)
		if state := meta.AdditionalFields[clients.CodexSandboxKey]; state != nil {
			caller.SandboxState, _ = json.Marshal(state) // it was read from JSON
		}
		launcher, _ := meta.AdditionalFields[clients.CodexProgramKey].(map[string]any)
		caller.SandboxProgram, _ = launcher["codexExecutable"].(string)
	}
	// A client that names no mode of elicitation supports forms.
	if can := client.GetClientCapabilities().Elicitation; can != nil && (can.Form != nil || can.URL == nil) {
		caller.Ask = dialog.Ask
	}
	return caller
}
