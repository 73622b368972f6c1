package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"cuemux/store"
)

// protocolVersion is in every message. A runner may outlive the binary that
// started it, so a later version must still speak this one.
const protocolVersion = 1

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
	opRecord   operation = "record"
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
	// Expect is a [Spec.Likeness], which may come before a Spec.
	Expect *Spec `json:"expect,omitempty"`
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

// WarmUp prepares the encoding of messages in the background. That takes half a millisecond,
// which a process that runs only one command would otherwise spend just before its start.
func WarmUp() {
	go func() { _, _ = json.Marshal(message{}) }()
}

// warmUpDecoding does in a waiting runner what the first spec would otherwise cost its command.
func warmUpDecoding() {
	line, _ := json.Marshal(message{Spec: &Spec{Command: []byte("true")}, Status: &Status{Result: &store.Result{}}})
	_ = json.Unmarshal(line, new(message))
}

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
