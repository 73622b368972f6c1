package runner

import (
	"time"

	"cuemux/panes/confine"
	"cuemux/panes/shell"
	"cuemux/panes/unfiltered"
	"cuemux/prompts"
	"cuemux/prompts/mask"
	"cuemux/store"
	"cuemux/store/checkpoint"
)

// Spec is a command to run. What need not be UTF-8 is bytes, which JSON keeps.
type Spec struct {
	Home   store.Home   `json:"home"`
	Record store.Record `json:"record,omitzero"`
	// Shown is the command without its secrets, for the pane.
	Command []byte `json:"command"`
	Shown   string `json:"shown"`
	Shell   string `json:"shell"`
	// Env is the whole environment, joined by NUL. Overridden names the
	// variables in it that win over a session's.
	Env        []byte   `json:"env"`
	Overridden []string `json:"overridden,omitempty"`
	Umask      int      `json:"umask"`
	Stdin      Stdin    `json:"stdin,omitempty"`
	Input      []byte   `json:"input,omitempty"`
	LogLimit   int64    `json:"log_limit"`
	// Streamed keeps every byte of output for one client that attaches with Exact.
	Streamed bool `json:"streamed,omitempty"`
	// Tied, with Streamed, holds the command back until a client calls Tie.
	Tied bool `json:"tied,omitempty"`
	// PromptPause is how long the deadline's clock may stand still at open
	// prompts. Any input renews it. With 0 the clock always runs.
	PromptPause time.Duration `json:"prompt_pause,omitempty"`
	// Watchers reports an idle program that offers keys as waiting for input.
	Watchers bool `json:"watchers,omitempty"`
	// TerminalVariables are set to the path of the task's terminal, as GPG_TTY
	// must be. They win over Env and over a session's.
	TerminalVariables []string `json:"terminal_variables,omitempty"`
	// Question, if set, is what a person must approve before the command starts.
	Question string `json:"question,omitempty"`
	// Recheck, if set, applies the rules again after the approval, and may still refuse.
	Recheck *Recheck `json:"recheck,omitempty"`
	// Startup adjusts the shell before it runs the command.
	Startup shell.Startup `json:"startup,omitzero"`
	// Filter, if set, is the stage of Command whose input is kept.
	Filter *unfiltered.Stage `json:"filter,omitempty"`
	// Secrets is what to mask, or nil for nothing at all.
	Secrets *mask.Set `json:"secrets,omitempty"`
	// Sandbox, if set, confines the command.
	Sandbox *confine.Plan `json:"sandbox,omitempty"`
	// Checkpoint, if set, asks for the command's changes to files to be recorded.
	Checkpoint *checkpoint.Request `json:"checkpoint,omitempty"`
	// Notice, if set, tells a person about prompts.
	Notice *Notice `json:"notice,omitempty"`
}

// Stdin says what a command's standard input is.
type Stdin string

// The kinds of standard input.
const (
	OpenPipe Stdin = ""
	// FromInput is Spec.Input and then end of file, or /dev/null without any.
	FromInput    Stdin = "input"
	FromTerminal Stdin = "terminal"
)

// Status is a task at one moment.
type Status struct {
	// Revision grows with every change.
	Revision uint64        `json:"revision"`
	Result   *store.Result `json:"result,omitempty"`
	// Live means that the shell, or one of the Children it left, still runs.
	Live     bool     `json:"live,omitempty"`
	Children []string `json:"children,omitempty"`
	// Died describes the children that have failed since the shell ended. Only Linux tells.
	Died []string `json:"died,omitempty"`
	// Prompt numbers the prompts, so that each can be reported once.
	Waiting   prompts.Waiting `json:"waiting,omitempty"`
	Prompt    uint64          `json:"prompt,omitempty"`
	StdinOpen bool            `json:"stdin_open,omitempty"`
	Size      int64           `json:"size"`
	// OfferedKeys means that the latest prompt was an idle watcher's.
	OfferedKeys bool `json:"offered_keys,omitempty"`
	// Held counts the lines of input that await a shell's next prompts, and Unsent
	// those that were dropped because something else came first.
	Held   int `json:"held,omitempty"`
	Unsent int `json:"unsent,omitempty"`
	// Delayed is as in the result.
	Delayed time.Duration `json:"delayed,omitempty"`
	// Keys means that the command waits for single keys, but lacks the terminal
	// that such programs expect: its stdin or its stdout is a pipe.
	Keys bool `json:"keys,omitempty"`
	// Deadline is nil once the shell has ended, and from an older runner; see TimeLeft.
	Deadline *Deadline `json:"deadline,omitempty"`
	// Trouble says what could not be written to disk.
	Trouble string `json:"trouble,omitempty"`
	// The fields below are left out of a watcher's statuses, except its last. Quiet is the time
	// since the last output or input. An older runner gives neither Quiet nor View.
	Quiet   time.Duration    `json:"quiet,omitempty"`
	View    *store.View      `json:"view,omitempty"`
	Tail    *store.Tail      `json:"tail,omitempty"`
	Display *prompts.Display `json:"display,omitempty"`
}

// Wait says how long a status may be waited for.
type Wait struct {
	// For is the longest wait; with 0 the status comes at once.
	For time.Duration `json:"for,omitempty"`
	// The wait ends once state or prompt have changed after the revision Since,
	// or with Output, once anything has.
	Since  uint64 `json:"since,omitempty"`
	Output bool   `json:"output,omitempty"`
}

// Input is what to type, in the order of its fields.
type Input struct {
	Text  []byte `json:"text,omitempty"`
	Enter bool   `json:"enter,omitempty"`
	// Keys are tmux's names for keys.
	Keys []string `json:"keys,omitempty"`
	EOF  bool     `json:"eof,omitempty"`
	// Piped input goes to standard input whatever the command is reading, and
	// its call lasts until it is written.
	Piped bool `json:"piped,omitempty"`
	// Seen, if set, is what the sender last saw; see ErrTypedSince and ErrUnseen.
	// Ahead means that it does not look at the response to each input.
	Seen  *store.View `json:"seen,omitempty"`
	Ahead bool        `json:"ahead,omitempty"`
	// From is the sender's process id, which the client fills in.
	From int `json:"from,omitempty"`
}

// Receipt says what became of input.
type Receipt struct {
	// Queued means that the command has not taken all of it yet.
	Queued bool `json:"queued,omitempty"`
	// Taken is set if the prompt accepted the first keys as its whole answer. It holds those keys,
	// and nothing after them was typed.
	Taken string `json:"taken,omitempty"`
}

// Size is a terminal's.
type Size struct {
	Columns int `json:"columns"`
	Rows    int `json:"rows"`
}
