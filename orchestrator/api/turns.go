package api

import (
	"time"

	"cuemux/prompts/agents"
)

// Dispatch is a text for a tab.
type Dispatch struct {
	runs[Dispatched]
	Address
	Text string
	// NoSubmit leaves the text in the input box.
	NoSubmit bool
	// Escalation is the one tier to use; "" means Auto.
	Escalation Tier
	// Expect is the runtime that the tab must have, if any.
	Expect string
	// Wait is how long to wait for the reply.
	Wait time.Duration
	// Force types into a dialog, after a draft, or into an exited agent's shell.
	Force bool
	// NoWake keeps the answer from waking the caller.
	NoWake bool
}

// Tier is a way to deliver a text.
type Tier string

// The tiers, from the quietest. Auto tries them in turn.
const (
	Auto      Tier = "auto"
	CRLF      Tier = "crlf"
	Keystroke Tier = "keystroke"
	Fallback  Tier = "fallback"
	// Refused is only ever a result: nothing was typed or written.
	Refused Tier = "refused"
)

// Dispatched says what became of a text.
type Dispatched struct {
	Dispatched   bool   `json:"dispatched"`
	TierUsed     Tier   `json:"tierUsed"`
	FallbackPath string `json:"fallbackPath,omitempty"`
	Reason       string `json:"reason,omitempty"`
	// Verified says that the tab showed that it took the text.
	Verified bool         `json:"verified"`
	State    agents.State `json:"state,omitempty"`
	// Reply is nil unless the request waited for it.
	Reply    *string `json:"reply,omitempty"`
	TimedOut bool    `json:"timedOut,omitempty"`
	// Queued says that the agent will take the text after its present turn.
	Queued bool `json:"queued,omitempty"`
	// Unsent is the part of a command that a shell or REPL did not get.
	Unsent string `json:"unsent,omitempty"`
	// Followed says that an event will be published when the answer is in.
	Followed bool `json:"-"`
	Details
}

// Deliver dispatches a fallback file's text, and removes the file if that works.
// It goes to the tab that it was meant for, unless To names another.
type Deliver struct {
	runs[Dispatched]
	Path  string
	To    Address
	Force bool
}

// Press is one key for a tab.
type Press struct {
	runs[Pressed]
	Address
	// Key is named as in tmux (C-c, Up), or as return, escape, backspace, tab or space.
	Key string
	// Question is the id of the question that the key answers, if any.
	Question string
	// Wait is how long to wait for what follows.
	Wait time.Duration
}

// Pressed says what became of a key.
type Pressed struct {
	Sent   bool   `json:"sent"`
	Reason string `json:"reason,omitempty"`
	// State is set after a wait, and beside a question.
	State agents.State `json:"state,omitempty"`
	// Reply is nil unless the request waited for it.
	Reply    *string `json:"reply,omitempty"`
	TimedOut bool    `json:"timedOut,omitempty"`
	Details
	Earlier []EarlierAnswer `json:"earlier,omitempty"`
}

// WaitTabs says what to wait for.
type WaitTabs struct {
	reads[Waited]
	Tabs []Address
	// Turn, with one tab, waits for that dispatch and not for the last.
	Turn string
	// Until is "idle" if empty.
	Until Until
	// Pattern is a JavaScript regular expression for text newer than the last dispatch.
	Pattern string
	// All waits for every tab, not for the first.
	All     bool
	Timeout time.Duration
}

// Until is what ends a wait, beside a dialog, an exit and the pattern.
type Until string

// The values of Until that change a wait. "blocked" and "exited" are accepted too, but change
// nothing, since a dialog or an exit ends every wait.
const (
	UntilIdle    Until = "idle"
	UntilPattern Until = "pattern"
)

// Waited is the end of a wait.
type Waited struct {
	TimedOut bool        `json:"timedOut"`
	Tabs     []WaitedTab `json:"tabs"`
	Error    string      `json:"error,omitempty"`
}

// WaitedTab is one tab at the end of a wait.
type WaitedTab struct {
	Target Ref          `json:"target"`
	State  agents.State `json:"state"`
	// Done says that this tab has reached what was waited for.
	Done bool `json:"done"`
	// Contents is the answer to the last dispatch so far. An agent's dialog is in
	// Question alone. Without a dispatch it is the screen.
	Contents string `json:"contents"`
	Details
	// Earlier holds the answers to earlier dispatches that no reply has returned.
	Earlier []EarlierAnswer `json:"earlier,omitempty"`
}

// EarlierAnswer is the answer to a dispatch that another one followed.
type EarlierAnswer struct {
	Contents string `json:"contents"`
	Details
}

// Details are the fields that accompany an answer.
type Details struct {
	// Label is set for a worker.
	Label string `json:"label,omitempty"`
	// Turn is the id of the dispatch.
	Turn string `json:"turn,omitempty"`
	// Source is "transcript" or "screen", and Outcome "answered", "failed",
	// "interrupted" or "retrying". Only an agent's answer has them.
	Source  string `json:"source,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	Error   string `json:"error,omitempty"`
	// Prompt is that of a turn which was cut short when the worker lost its tab.
	Prompt string `json:"prompt,omitempty"`
	// AnswerPath is a private file with the whole of an answer that was cut.
	AnswerPath string `json:"answerPath,omitempty"`
	// Background names work that the agent has left running.
	Background string    `json:"background,omitempty"`
	Question   *Question `json:"question,omitempty"`
	// Branch and Changes come with the answer of a worker that has a worktree.
	Branch  string   `json:"branch,omitempty"`
	Changes *Changes `json:"changes,omitempty"`
	TaskStatus
}

// Question is what a blocked tab asks.
type Question = agents.Question
