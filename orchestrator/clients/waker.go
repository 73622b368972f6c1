package clients

import (
	"context"

	"cuemux/orchestrator/api"
	"cuemux/prompts/lazy"
)

// Waker is a way to start a turn in one client.
type Waker interface {
	// Status is called with every tool call, so it must be cheap.
	Status(conversation string) WakeStatus
	// Conversation returns the id of the conversation that a call belongs to, or "".
	Conversation(caller api.Caller) string
	// IsReady reports whether a message for the conversation should go now. If it
	// would only wait in the client's queue, it could be out of date when read.
	IsReady(conversation string) bool
	// Send returns the name of the way that it took.
	Send(ctx context.Context, conversation, text string) (way string, err error)
	Close()
}

// WakeStatus is what a waker can do at present.
type WakeStatus struct {
	// Off says why nothing may be sent, and Unsure why a message may start no turn.
	Off, Unsure string
}

// idForm is that of a conversation's id, which is safe as an argument and in a pattern for files.
var idForm = lazy.Regexp(`^[0-9A-Za-z][\w-]{0,63}$`)

// IsID reports whether a text has the form of an id. Such a text is safe to put in a message, since
// it cannot carry instructions.
func IsID(text string) bool { return idForm().MatchString(text) }
