package api

import (
	"context"
	"encoding/json"
)

// Caller is the MCP client behind a call. The command line has the zero value.
type Caller struct {
	// Client is the name that the client gave, such as "claude-code".
	Client string
	// Thread is the id of the calling conversation, which Codex sends.
	Thread string
	// SandboxState is the sandbox that Codex hands over. It is opaque.
	SandboxState json.RawMessage
	// Wakes means that the client will get a new turn when something that it has
	// left running ends or asks. Only then may a reply promise that.
	Wakes bool
	// Ask puts a yes-or-no question to the person, through the client. It is nil
	// if the client cannot ask.
	//
	// MCP has the client repeat the whole call with the answer. So Ask first
	// fails, and its error must end the call before anything is changed. In the
	// repeated call, the same question returns the person's decision.
	Ask func(question string) (Decision, error)
}

// Decision is a person's answer to Caller.Ask.
type Decision int

// The decisions. Dismissed is not a refusal: a client with no person at hand
// gives it at once.
const (
	Dismissed Decision = iota
	Approved
	Declined
)

type callerKey struct{}

// WithCaller returns a context for a call from this caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns who makes the call.
func CallerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
