package api

import (
	"time"

	"cuemux/prompts"
)

// REPL names a REPL, and what to do there.
type REPL struct {
	// Pane is any address of a terminal. Kind may be empty.
	Pane, Kind string
	Command    string
	// MaxLines bounds the output, whose end is kept.
	MaxLines int
	// Wait is the longest wait for the prompt, and Check the longest gap between two polls.
	Wait, Check time.Duration
}

// Named implements [Addressed].
func (r *REPL) Named() (address *string, isTask bool) { return &r.Pane, false }

// CheckREPL reports a REPL's state, and types nothing.
type CheckREPL struct {
	reads[Readiness]
	REPL
}

// Readiness says whether a command could be typed now.
type Readiness struct {
	// Kind is nil while the REPL is busy or unknown.
	Kind    *string `json:"kind"`
	IsReady bool    `json:"is_ready"`
	Reason  string  `json:"reason,omitempty"`
}

// LastCommand returns the last command and its output, whoever typed it.
type LastCommand struct {
	reads[Executed]
	REPL
}

// Execute types a command and waits for the next prompt.
type Execute struct {
	runs[Executed]
	REPL
}

// Interrupt presses Ctrl-C if Command is the last that was typed there, and still runs. It reports whether it did.
type Interrupt struct {
	runs[bool]
	REPL
}

// REPLStatus says how far a command got.
type REPLStatus string

// The statuses.
const (
	// OK: the next prompt has come, or the REPL has ended in order.
	OK REPLStatus = "ok"
	// Running: the time is up and the command still works.
	Running REPLStatus = "running"
	// Waiting: the command asks for input, or its text is incomplete.
	Waiting REPLStatus = "waiting"
	// Failed: nothing ran, a block has stopped at an error, or the REPL has died under the command.
	Failed REPLStatus = "error"
)

// Executed is a command and its output, both null where there is none.
type Executed struct {
	Status       REPLStatus      `json:"status,omitempty"`
	LastCommand  *string         `json:"last_command"`
	Output       *string         `json:"output"`
	ExitCode     *int            `json:"exit_code,omitempty"`
	OmittedLines int             `json:"omitted_lines,omitempty"`
	OmittedChars int             `json:"omitted_chars,omitempty"`
	Debugger     bool            `json:"debugger,omitempty"`
	Exited       bool            `json:"exited,omitempty"`
	Kind         string          `json:"kind,omitempty"`
	Waiting      prompts.Waiting `json:"waiting,omitempty"`
	Unsent       string          `json:"unsent,omitempty"`
	UnsentLines  int             `json:"unsent_lines,omitempty"`
	Reason       string          `json:"reason,omitempty"`
}
