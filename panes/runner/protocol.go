package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"cuemux/panes/confine"
	"cuemux/panes/shell"
	"cuemux/panes/unfiltered"
	"cuemux/prompts"
	"cuemux/prompts/mask"
	"cuemux/store"
	"cuemux/store/checkpoint"
)

// protocolVersion is in every message. A runner may outlive the binary that
// started it, so a later version must still speak this one.
const protocolVersion = 1

// Spec is a command to run. What need not be UTF-8 is bytes, which JSON keeps.
type Spec struct {
	Home   store.Home   `json:"home"`
	Record store.Record `json:"record"`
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
	// Recheck, if set, has the last word after a yes.
	Recheck *Recheck `json:"recheck,omitempty"`
	// Startup adjusts the shell before it runs the command.
	Startup shell.Startup `json:"startup,omitzero"`
	// Filter, if set, is the stage of Command whose input is kept.
	Filter *unfiltered.Stage `json:"filter,omitempty"`
	// Secrets is what to mask, or nil for nothing at all.
	Secrets *mask.Set `json:"secrets,omitempty"`
	// Sandbox, if set, confines the command.
	Sandbox *confine.Plan `json:"sandbox,omitempty"`
	// Checkpoint, if set, has what the command changes recorded.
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
	// The rest is left out of a watcher's statuses but the last. Quiet is the time
	// since the last output or input. An older runner gives neither that nor a View.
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
	// Taken is set if the prompt took this start of the text for its whole answer.
	// Nothing after it was typed.
	Taken string `json:"taken,omitempty"`
}

// Size is a terminal's.
type Size struct {
	Columns int `json:"columns"`
	Rows    int `json:"rows"`
}

type operation string

const (
	opStatus operation = "status"
	opWatch  operation = "watch"
	opSend   operation = "send"
	opScreen operation = "screen"
	opKill   operation = "kill"
	opAttach operation = "attach"
	opJob    operation = "job"
	opTap    operation = "tap"
	// An older runner answers those below with unknownRequest.
	opDeadline operation = "deadline"
	opRelease  operation = "release"
)

// message is one line of JSON, in either direction.
//
// A runner first calls its server: Hello, then any number of rounds of Spec,
// Accepted and Statuses up to one that is not Live. Anybody may call a runner
// with one Op; watch, attach and tap go on after their first answer.
type message struct {
	Version int `json:"v"`

	Hello *store.Runner `json:"hello,omitempty"`
	Spec  *Spec         `json:"spec,omitempty"`
	// Borrower is the socket of a process that wants a runner for one command.
	Borrower string `json:"borrower,omitempty"`
	Accepted bool   `json:"accepted,omitempty"`

	Op      operation     `json:"op,omitempty"`
	Task    string        `json:"task,omitempty"`
	Wait    *Wait         `json:"wait,omitempty"`
	Input   *Input        `json:"input,omitempty"`
	Exact   bool          `json:"exact,omitempty"`
	Typed   []byte        `json:"typed,omitempty"`
	Size    *Size         `json:"size,omitempty"`
	Timeout time.Duration `json:"timeout,omitempty"`
	// Reason goes into the result of a kill.
	Reason string `json:"reason,omitempty"`
	// Rendered asks for a Grid with the job, and Marked for marks on the screen.
	// An older runner ignores both.
	Rendered bool `json:"rendered,omitempty"`
	Marked   bool `json:"marked,omitempty"`

	Receipt
	Error string `json:"error,omitempty"`
	// Gone means that the runner does not have that task any more.
	Gone      bool          `json:"gone,omitempty"`
	Status    *Status       `json:"status,omitempty"`
	Record    *store.Record `json:"record,omitempty"`
	Job       *Job          `json:"job,omitempty"`
	Grid      *Grid         `json:"grid,omitempty"`
	Screen    string        `json:"screen,omitempty"`
	Survivors []string      `json:"survivors,omitempty"`
	Output    []byte        `json:"output,omitempty"`
	// Aside marks output that a command without pty wrote to /dev/tty.
	Aside bool `json:"aside,omitempty"`
	// Complete follows the last output of a stream that lost none.
	Complete bool `json:"complete,omitempty"`
}

// unknownRequest begins the error with which every runner refuses an operation
// that it lacks.
const unknownRequest = "the runner does not know the request"

var errVersion = errors.New("the runner is of another version of cuemux; restart the server")

// wire carries messages. One goroutine may receive while any number send.
type wire struct {
	net.Conn
	in      *json.Decoder
	sending sync.Mutex
}

func newWire(conn net.Conn) *wire { return &wire{Conn: conn, in: json.NewDecoder(conn)} }

func (w *wire) send(m message) error {
	m.Version = protocolVersion
	line, err := json.Marshal(m)
	if err != nil {
		return err
	}
	w.sending.Lock()
	defer w.sending.Unlock()
	_, err = w.Write(append(line, '\n'))
	return err
}

func (w *wire) receive() (message, error) {
	var m message
	if err := w.in.Decode(&m); err != nil {
		return m, err
	}
	if m.Version != protocolVersion {
		return m, fmt.Errorf("%w (protocol %d, not %d)", errVersion, m.Version, protocolVersion)
	}
	return m, nil
}

// Listener is a socket that only its user's processes can connect to.
type Listener struct{ socket *net.UnixListener }

// Listen opens the socket of a run folder, making that again if it has gone.
func Listen(dir store.RunDir) (Listener, error) {
	if err := store.MakeDir(string(dir)); err != nil {
		return Listener{}, err
	}
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: dir.Socket()})
	if err != nil {
		return Listener{}, err
	}
	socket.SetUnlinkOnClose(false) // the path may by then be a newer socket's
	return Listener{socket}, os.Chmod(dir.Socket(), 0o600)
}

// Close stops listening.
func (l Listener) Close() { l.socket.Close() }

func (l Listener) serve(handle func(*wire)) {
	l.Serve(func(conn *net.UnixConn) { handle(newWire(conn)) })
}

// Serve handles each connection in a goroutine, until the listener is closed.
func (l Listener) Serve(handle func(*net.UnixConn)) {
	for {
		conn, err := l.socket.AcceptUnix()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // out of descriptors
			time.Sleep(10 * time.Millisecond)
		case isOwnUser(conn):
			go handle(conn)
		default:
			conn.Close()
		}
	}
}

// Callable reports whether a socket is there, and has not been made read-only.
func Callable(socket string) bool { return unix.Access(socket, unix.W_OK) == nil }

// Dial refuses another user's socket: after a reboot, anybody could make one at
// the path under /tmp that an old record names.
func Dial(socket string) (*net.UnixConn, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err == nil && !isOwnUser(conn) {
		conn.Close()
		return nil, fmt.Errorf("%s is another user's socket", socket)
	}
	return conn, err
}

// hangUp returns a context that ends when the other side closes the connection,
// on which it must have nothing more to say.
func (w *wire) hangUp() context.Context {
	ctx, hungUp := context.WithCancel(context.Background())
	go func() {
		_, _ = w.receive()
		hungUp()
	}()
	return ctx
}

func isOwnUser(conn *net.UnixConn) (own bool) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			uid, err := peerUser(int(fd))
			own = err == nil && int(uid) == os.Getuid()
		})
	}
	return own
}
