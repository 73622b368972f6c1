package api

import (
	"time"

	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// Command is something to run.
type Command struct {
	Text, Description string
	// Without a Timeout, the command is ended only when it is stuck. A Background command has no
	// deadline at all.
	Timeout    time.Duration
	Background bool
	PTY        bool
	Dir        string
	// Env holds NAME=value entries.
	Env []string
	// Stdin, if set, is all that the command can read.
	Stdin   *string
	Session string
	// Shell is zsh, bash or sh, or empty for the session's or the default one.
	Shell string
	// Streamed makes the runner keep the exact output until the caller attaches to read it.
	Streamed bool `json:"-"`
	// Unconfined runs it outside the sandbox, if the person approves.
	Unconfined bool
	// NoWake keeps the task's events from starting a turn in the client.
	NoWake bool
	// ClientShell is set for a command of the client's own shell tool.
	ClientShell *ClientShell `json:"-"`
}

// ClientShell is how a client would have started a command by itself. Its task does exactly that.
type ClientShell struct {
	// Program is the shell, and Script its argument, which holds the command's text.
	Program string
	Script  []byte
	// Env is the whole environment, joined by NUL.
	Env   []byte
	Umask int
	// KeepsStdin means that the caller will feed its input.
	KeepsStdin bool
	// InPlace means that it must not become a task, and is only checked against the rules.
	InPlace bool
}

// Wait says when a reply is due, and how much it holds. The task's end always cuts
// a wait short, and so does a prompt that no reply has reported yet.
type Wait struct {
	// For is the longest wait, or nil for the default.
	For *time.Duration
	// Pattern ends the wait when unread output matches, and Port when that TCP port is listened on.
	// While either is set, only a prompt that needs a decision ends it.
	Pattern string
	Port    int
	// Settle ends the wait once there is new output, and then none for this long.
	Settle time.Duration
	// MaxOutput is 0 for the default.
	MaxOutput int
}

// HasCondition reports whether a pattern, a port or silence is waited for.
func (w Wait) HasCondition() bool { return w.Pattern != "" || w.Port != 0 || w.Settle > 0 }

// OutputLimit returns MaxOutput.
func (w Wait) OutputLimit() int { return w.MaxOutput }

// Run starts a command, and replies when the wait is over.
type Run struct {
	runs[Reply]
	Command
	Wait
}

// Reply is a task's new output and its state.
type Reply struct {
	ID      Ref
	Output  string
	State   store.State
	Elapsed time.Duration
	// Dir is where the command runs or has ended, unless it never left the project's root.
	// NextDir is set if the caller's next command will not start there.
	Dir, NextDir string
	// Result is nil while the shell runs. The fields from Waiting to Left are set only until then.
	Result    *store.Result
	Waiting   prompts.Waiting
	StdinOpen bool
	Pane      Ref
	// Left is the time to the deadline, or nil if there is none.
	Left  *time.Duration
	Notes []string
}

// Unknown is the state of a task whose host is out of reach.
const Unknown store.State = "unknown"

// OnTask names a task: by its id, the start of that, or the pane that shows it.
type OnTask struct{ Task string }

// Named implements [Addressed].
func (t *OnTask) Named() (address *string, isTask bool) { return &t.Task, true }

// Polling is what [Poll] and [PollMany] share.
type Polling struct {
	Wait
	// Timeout, unless 0, lengthens the task's deadline to that from now, and is the default wait.
	Timeout time.Duration
	// Whole returns the output from its start, and Screen the screen instead.
	Whole, Screen bool
}

// Poll waits until a reply is due, and returns the output not yet returned.
type Poll struct {
	reads[Reply]
	OnTask
	Polling
}

// PollMany waits until one of the tasks, or with All each, has ended or shows a new prompt.
type PollMany struct {
	reads[Replies]
	Tasks []string
	All   bool
	Polling
}

// Replies has a whole reply for each task that has news, and then only the state
// of the others, whose output stays unread.
type Replies struct {
	List []Reply
	// Stale means that every task's end had been reported before.
	Stale bool
}

// Send types into a task, and waits for its response.
type Send struct {
	runs[Sent]
	OnTask
	Input runner.Input
	Wait
}

// Sent says what became of an input.
type Sent struct {
	// Queued means that the task has not taken all of it yet.
	Queued bool
	// Taken is the start of the text, if a prompt for one key consumed it. The rest was not typed.
	Taken string
	// Reply is nil unless the request waited, or was refused for a new question.
	Reply *Reply
}

// Kill ends a task's whole process tree. Its result is the task.
type Kill struct {
	acts[Ref]
	OnTask
}

// ReadApproval returns what a task that waits for approval asks, as inert text.
type ReadApproval struct {
	reads[string]
	OnTask
}

// Decide gives a person's answer to a task that waits for approval. No tool makes this request.
type Decide struct {
	acts[struct{}]
	OnTask
	Approved bool
}
