package api

import (
	"cuemux/prompts"
	"cuemux/prompts/agents"
	"cuemux/store"
)

// Backend names a terminal program.
type Backend string

// The backends. Direct is that of a task which has no pane.
const (
	Tmux   Backend = "tmux"
	ITerm  Backend = "iterm"
	Direct Backend = "pty"
)

// Address names a terminal, by Target or else by its numbers.
type Address struct {
	// Target is read as the first of these that fits:
	//
	//	%7, iterm:ID      a pane or a session
	//	3fa9c2d1          a task
	//	reviewer          an exact label
	//	work:2.1, @3      a tmux target, with exact names
	//	3fa9              the start of a task's id, from four digits
	Target      string
	Window, Tab int
	// Backend limits the search. Without it, numbers mean iTerm2's where it runs.
	Backend Backend
}

// Named implements [Addressed].
func (a *Address) Named() (address *string, isTask bool) { return &a.Target, false }

// ListTabs says what to list.
type ListTabs struct {
	reads[[]Tab]
	// Backend is the only one to list, if set.
	Backend Backend
	// Gone adds this project's workers that have no tab, and Everywhere those of all projects.
	Gone, Everywhere bool
	// Changes compares each worker's worktree with its base, which runs git.
	Changes bool
	// Details adds each worker's task, and each tab's question.
	Details bool
}

// Tab is one entry of a listing.
type Tab struct {
	Window  int    `json:"window"`
	Tab     int    `json:"tab"`
	Label   string `json:"label"`
	TTY     string `json:"tty"`
	Runtime string `json:"runtime"`
	// ResumeUUID is nil unless the agent's current conversation is known.
	ResumeUUID *string      `json:"resumeUuid"`
	Target     Ref          `json:"target"`
	Backend    Backend      `json:"backend"`
	State      agents.State `json:"state"`
	Cwd        string       `json:"cwd"`
	// Self marks the caller's own tab, into which nothing is typed.
	Self bool `json:"self"`
	// Branch is that of a worker's worktree. Changes is set only on request.
	Branch  string   `json:"branch,omitempty"`
	Changes *Changes `json:"changes,omitempty"`
	// Project is set for a worker.
	Project string `json:"project,omitempty"`
	// Task is the first line of a worker's last prompt. It and Question are set only on request.
	Task     string    `json:"task,omitempty"`
	Question *Question `json:"question,omitempty"`
}

// IsAgent reports whether the tab runs an agent. One behind ssh is known by its
// screen alone, which gives it a state.
func (t Tab) IsAgent() bool {
	if t.Runtime == RuntimeSSH {
		return t.State != agents.Unknown && t.State != agents.Exited
	}
	return t.Runtime != RuntimeShell && t.Runtime != RuntimeUnknown
}

// The states of a worker without a tab. Its Target is its label.
const (
	// Lost means that its tab went without a close, as when tmux or the machine stopped.
	Lost agents.State = "lost"
	// Closed is listed only while the worker's worktree is kept.
	Closed agents.State = "closed"
)

// The runtimes that are no agent. An agent's runtime is its profile's name.
const (
	RuntimeSSH     = "ssh"
	RuntimeShell   = "shell"
	RuntimeUnknown = "unknown"
)

// Peek returns the last lines of a tab, or with 0 all that fit the output limit.
type Peek struct {
	reads[Peeked]
	Address
	TailLines int
}

// Peeked is a tab's text.
type Peeked struct {
	// Label is set for a worker.
	Label    string `json:"label,omitempty"`
	Contents string `json:"contents"`
	// LineCount counts all of the tab's lines, returned or not.
	LineCount int          `json:"lineCount"`
	State     agents.State `json:"state,omitempty"`
	// OmittedLines counts the first lines asked for that the output limit cut.
	OmittedLines int       `json:"omittedLines,omitempty"`
	Question     *Question `json:"question,omitempty"`
	TaskStatus
	Error string `json:"error,omitempty"`
}

// Search says what to look for in a tab.
type Search struct {
	reads[Searched]
	Address
	// Pattern is plain text, or with Regex a JavaScript regular expression.
	Pattern string
	Regex   bool
	// TailLines limits the search to the last lines; 0 means all.
	TailLines int
}

// Match is a line that matched. Lines count from 1 at the top of the scrollback.
type Match struct {
	LineNumber int    `json:"lineNumber"`
	Text       string `json:"text"`
}

// Searched is the result of a search.
type Searched struct {
	// Label is set for a worker.
	Label             string  `json:"label,omitempty"`
	Matches           []Match `json:"matches"`
	LineCount         int     `json:"lineCount"`
	SearchedLineCount int     `json:"searchedLineCount"`
	// OmittedMatches counts the first matches, which the output limit cut.
	OmittedMatches int    `json:"omittedMatches,omitempty"`
	Error          string `json:"error,omitempty"`
}

// TaskStatus is what a task's own status line says. It is zero for any other tab.
type TaskStatus struct {
	TaskID Ref `json:"taskId,omitempty"`
	// Status is running, completed, timeout, killed or error.
	Status  store.State     `json:"status,omitempty"`
	Waiting prompts.Waiting `json:"waiting,omitempty"`
	// ExitCode is set once the task has completed.
	ExitCode *int `json:"exitCode,omitempty"`
}

// GlanceAtTab returns the lines that a tab shows now. It is cheap, since it takes
// only the backend and target that a listing gave.
type GlanceAtTab struct {
	reads[[]string]
	Address
}

// ExplainTab says, for a person, why a tab has its state, one fact a line.
type ExplainTab struct {
	reads[string]
	Address
}

// Focus brings a tab to the front. Its result says what a person must still do to
// see it, if anything.
type Focus struct {
	acts[string]
	Address
}
