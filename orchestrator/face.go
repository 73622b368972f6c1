package orchestrator

import (
	"context"

	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/events"
)

// Face holds a front end's name for each action that an error or a note may
// suggest, such as "zsh_poll" or "`cuemux logs`".
type Face = advice.Face

// WithFace returns a context whose calls word their notes and reasons for this face.
func WithFace(ctx context.Context, face Face) context.Context { return advice.WithFace(ctx, face) }

// Explain returns an error's message and its next step, in the words of the
// context's face. The error's own text is only the cause.
func Explain(ctx context.Context, err error) string { return advice.Text(ctx, err) }

// Event is something that ended, asked or answered, in a task or a tab.
type Event = events.Event

// The kinds of [Event].
const (
	Ended    = events.Ended
	Asked    = events.Asked
	Answered = events.Answered
)
