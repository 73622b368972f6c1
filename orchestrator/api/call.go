package api

import (
	"context"
	"encoding/json"
	"errors"

	"cuemux/orchestrator/internal/advice"
	"cuemux/panes/proc"
)

// Call is who makes a request, and what holds for them. A face fills in the fields
// up to Host, and the machine that carries out the request resolves the rest.
type Call struct {
	// Name is the face's word for the request, such as "zsh_send".
	Name   string
	Caller Caller
	Face   Face
	// Host is the machine that the caller has named, if any. An address may name one too.
	Host string `json:"-"`

	// NewTask, if set, is the id for the task that the request starts. A caller on
	// another machine needs it in advance, to find the task if the reply is lost.
	NewTask string `json:",omitempty"`
	// Forwarded is the policy of the machine that the call comes from, or nil if that is this one.
	Forwarded *Policy `json:",omitempty"`

	// Folder is where a command starts unless it, or its session, names another.
	Folder string `json:"-"`
	// Root is the project, or the worktree in which the calling agent works.
	Root string `json:"-"`
	// Mover is nil unless the caller's cd carries from one command to the next.
	Mover Mover `json:"-"`
	// Policy is set for a request that runs or types something.
	Policy Policy `json:"-"`
}

// Mover keeps an agent's folder between its commands.
type Mover interface {
	// Begin notes that a command starts, and returns what to call if that succeeds in another folder.
	Begin() (succeeded func(dir string))
	// Next returns where the next command would start.
	Next() string
	// Leave moves the agent out of a folder that has gone, and reports whether it could.
	Leave(to string) bool
}

// Face holds a front end's name for each action that an error or a note may
// suggest, such as "zsh_poll" or "`cuemux logs`".
type Face = advice.Face

// Explain returns an error's message and its next step, in this call's words. The
// error's own text is only the cause.
func (c Call) Explain(err error) string {
	return advice.Text(advice.WithFace(context.Background(), c.Face), err)
}

// Caller is who makes a call. A person on the command line has the zero value.
type Caller struct {
	// OverMCP is set for an agent's tool call. A process on the command line that
	// can reach a terminal is outside the sandbox already, so it needs no approval
	// to leave it.
	OverMCP bool
	// Origin is the process that a forwarded call comes from. If that runs on this very machine, its
	// terminals count as the caller's own. They cannot be found by ancestry, which ends at sshd.
	Origin proc.Identity `json:",omitzero"`
	// Client is the name that the client gave, such as "claude-code".
	Client string
	// ReplyBytes is how much output reaches it uncut in one reply, or 0 if that is not known.
	ReplyBytes int `json:",omitempty"`
	// Thread is the id of the calling conversation, which Codex sends.
	Thread string
	// CallID is Claude Code's id for the call, and Roots are its working folders, if it was asked.
	CallID string   `json:"-"`
	Roots  []string `json:"-"`
	// SandboxState is the sandbox that Codex hands over, and SandboxProgram the Codex that can apply it.
	SandboxState   json.RawMessage `json:"-"`
	SandboxProgram string          `json:"-"`
	// Wakes means that the client will get a new turn when something that it has
	// left running ends or asks. Only then may a reply promise that.
	Wakes bool
	// Ask puts a yes-or-no question to the person, through the client. It is nil
	// if the client cannot ask.
	//
	// MCP has the client repeat the whole call with the answer. So Ask first
	// fails, and its error must end the call before anything is changed. In the
	// repeated call, the same question returns the person's decision.
	Ask func(question string) (Decision, error) `json:"-"`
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

// Dialog holds the questions of one call, across the client's repeats of it.
type Dialog struct {
	Decided map[string]Decision
	// Open is the question that the person must be asked next.
	Open string
}

var errAskingPerson = errors.New("the person is being asked")

// Ask serves as [Caller.Ask].
func (d *Dialog) Ask(question string) (Decision, error) {
	if decision, found := d.Decided[question]; found {
		return decision, nil
	}
	d.Open = question
	return Dismissed, errAskingPerson
}
