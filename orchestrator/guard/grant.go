package guard

import (
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients"
	"cuemux/store"
)

// leavesSandbox reports whether typing into a terminal needs the person's approval, because the
// terminal is outside the call's sandbox. record is that of its task, if it has one.
func (g *Guard) leavesSandbox(call api.Call, record store.Record, terminal string) bool {
	isInside := record.Sandbox == string(call.Policy.Sandbox.Mode) && record.Project == g.config.Project
	return call.Policy.Confines() && call.Caller.OverMCP && !isInside && !g.grants.Contains(grantFor(call, terminal))
}

// typingGrant is the person's approval for one conversation to type into one terminal outside the sandbox.
type typingGrant struct{ client, conversation, terminal string }

func grantFor(call api.Call, terminal string) typingGrant {
	l := typingGrant{client: call.Caller.Client, conversation: call.Caller.Thread, terminal: terminal}
	if clients.Calling(l.client) == clients.Claude {
		l.conversation = clients.ClaudeConversation()
	}
	return l
}

const outsideReason = "that terminal is outside the sandbox, and a yes lets this conversation go on typing there"
