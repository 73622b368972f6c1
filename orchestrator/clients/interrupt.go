package clients

import (
	"strings"
	"time"

	"cuemux/orchestrator/api"
)

// Interrupted reports whether a call was cancelled because the person interrupted it,
// given the cancellation's reason and the call's _meta. gone is closed once the client has
// exited. In doubt it is false.
//
// Claude Code gives the reason "user-cancel", and the specification's own example is "User
// requested cancellation". Codex gives no usable reason, so for it this blocks for a moment.
func Interrupted(caller api.Caller, reason string, meta map[string]any, gone <-chan struct{}) bool {
	if Calling(caller.Client) == Codex {
		// Codex also interrupts the turn when it quits, which must not count.
		const timeToQuit = 2 * time.Second
		select {
		case <-gone:
			return false
		case <-time.After(timeToQuit):
			return codexWasInterrupted(caller.Thread, meta)
		}
	}
	reason = strings.ToLower(reason)
	return strings.Contains(reason, "user") && !strings.Contains(reason, "time")
}
