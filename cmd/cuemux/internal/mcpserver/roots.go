package mcpserver

import (
	"context"
	"encoding/json"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"cuemux/orchestrator/clients"
)

// rootsKey is both the name of our request for the roots, and the state token with which
// the client repeats the call.
const rootsKey = "roots"

// roots are the working folders of a client in which a cd carries. The client is asked before
// each command, since Claude Code announces no change when it enters a worktree.
type roots struct {
	latest atomic.Pointer[[]string]
	// unanswered counts the requests in a row that got no roots.
	unanswered atomic.Int32
}

// mostUnanswered spares a client that never answers the wait before each command. One late
// answer, as on a busy machine, does not end the asking.
const mostUnanswered = 3

// of returns the roots for a call. If the client must be asked first, it returns that
// question as the call's result, and the client then repeats the call.
func (r *roots) of(ctx context.Context, request mcp.CallToolRequest) (_ []string, question *mcp.CallToolResult) {
	client := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo)
	starts := request.Params.Name == zshTool.name || request.Params.Name == "tabs_spawn"
	if !starts || !carriesFolder(ctx) || client.GetClientCapabilities().Roots == nil || r.unanswered.Load() >= mostUnanswered {
		return nil, nil
	}
	switch repeat := request.Params.MultiRoundTripParams; repeat.RequestState {
	case "":
		return nil, server.NewInputRequestBuilder(rootsKey).Roots(rootsKey).ToolResult()
	case rootsKey:
		answer := server.RootsResponse(repeat.InputResponses, rootsKey)
		if answer == nil || answer.Roots == nil {
			r.unanswered.Add(1)
		} else {
			r.unanswered.Store(0)
		}
		r.latest.Store(new(foldersOf(answer)))
	}
	// A call that is repeated after an approval has been asked for its roots already.
	if latest := r.latest.Load(); latest != nil {
		return *latest, nil
	}
	return nil, nil
}

func carriesFolder(ctx context.Context) bool {
	client := clients.Calling(server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo).GetClientInfo().Name)
	return client != nil && client.CarriesFolder
}

func foldersOf(answer *mcp.ListRootsResult) (folders []string) {
	if answer == nil {
		return nil
	}
	for _, root := range answer.Roots {
		if address, err := url.Parse(root.URI); err == nil && address.Scheme == "file" && address.Path != "" {
			folders = append(folders, address.Path)
		}
	}
	return folders
}

// ListRoots asks a client whose protocol is older than 2026-07-28. If the client fails or
// stays silent, the result is empty: returning an error would fail the tool call.
func (s *session) ListRoots(ctx context.Context, _ mcp.ListRootsRequest) (*mcp.ListRootsResult, error) {
	const patience = 3 * time.Second
	id, response, forget := s.request(string(mcp.MethodListRoots), struct{}{})
	defer forget()
	var result mcp.ListRootsResult
	select {
	case raw := <-response:
		_ = json.Unmarshal(raw, &result)
		return &result, nil
	case <-time.After(patience):
	case <-ctx.Done():
	}
	s.cancel(id)
	return &result, ctx.Err()
}
