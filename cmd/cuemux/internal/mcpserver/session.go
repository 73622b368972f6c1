package mcpserver

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

// answerTimeout is how long a person may take over an elicitation.
const answerTimeout = 10 * time.Minute

// session is the client, as mcp-go sees it.
type session struct {
	outbox      *outbox
	initialized atomic.Bool
	// requests maps the JSON id of each request of ours to a chan json.RawMessage
	// for its result.
	requests sync.Map

	mu           sync.Mutex // guards all below
	info         mcp.Implementation
	capabilities mcp.ClientCapabilities
	version      string
}

func (s *session) SessionID() string { return "stdio" }
func (s *session) Initialize()       { s.initialized.Store(true) }
func (s *session) Initialized() bool { return s.initialized.Load() }

func (s *session) NotificationChannel() chan<- mcp.JSONRPCNotification { return s.outbox.notifications }

func (s *session) GetClientInfo() mcp.Implementation              { return get(&s.mu, &s.info) }
func (s *session) SetClientInfo(info mcp.Implementation)          { set(&s.mu, &s.info, info) }
func (s *session) GetClientCapabilities() mcp.ClientCapabilities  { return get(&s.mu, &s.capabilities) }
func (s *session) SetClientCapabilities(c mcp.ClientCapabilities) { set(&s.mu, &s.capabilities, c) }
func (s *session) ProtocolVersion() string                        { return get(&s.mu, &s.version) }
func (s *session) SetProtocolVersion(version string)              { set(&s.mu, &s.version, version) }

func get[T any](mu *sync.Mutex, field *T) T {
	mu.Lock()
	defer mu.Unlock()
	return *field
}

func set[T any](mu *sync.Mutex, field *T, value T) {
	mu.Lock()
	defer mu.Unlock()
	*field = value
}

// RequestElicitation asks a client whose protocol is older than 2026-07-28. An
// error from the client counts as cancel, and no answer in time as decline.
func (s *session) RequestElicitation(ctx context.Context, request mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	id, response, forget := s.request(request.Method, request.Params)
	defer forget()
	var result mcp.ElicitationResult
	select {
	case raw := <-response:
		if json.Unmarshal(raw, &result) != nil || result.Action == "" {
			result.Action = mcp.ElicitationResponseActionCancel
		}
		return &result, nil
	case <-time.After(answerTimeout):
	case <-ctx.Done():
	}
	s.cancel(id)
	result.Action = mcp.ElicitationResponseActionDecline
	return &result, ctx.Err()
}

// request sends a request of ours. Its response is awaited until forget is called.
func (s *session) request(method string, params any) (id json.RawMessage, response chan json.RawMessage, forget func()) {
	id, response = json.RawMessage(`"`+rand.Text()+`"`), make(chan json.RawMessage, 1)
	s.requests.Store(string(id), response)
	s.outbox.send(map[string]any{"jsonrpc": mcp.JSONRPC_VERSION, "id": id, "method": method, "params": params})
	return id, response, func() { s.requests.Delete(string(id)) }
}

// cancel tells the client that a request of ours is no longer awaited.
func (s *session) cancel(id json.RawMessage) {
	s.outbox.send(map[string]any{"jsonrpc": mcp.JSONRPC_VERSION, "method": methodCancelled, "params": map[string]any{"requestId": id}})
}

// deliver passes a client's response to the request that waits for it, if any does.
func (s *session) deliver(id, result json.RawMessage) {
	if response, found := s.requests.LoadAndDelete(string(id)); found {
		response.(chan json.RawMessage) <- result
	}
}
