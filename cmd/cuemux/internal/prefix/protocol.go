package prefix

import (
	"encoding/json"
	"errors"
	"net"
	"strconv"

	"cuemux/panes/runner"
	"cuemux/store"
)

// protocolVersion is in every message. A server may be older than the binary on disk.
const protocolVersion = 1

// Request is a command of Claude's Bash, with all that its process would have inherited.
// Fields that need not be UTF-8 are []byte, so that JSON does not alter them.
type Request struct {
	// Command is the model's text, and Script what Shell is to run for it.
	Command string `json:"command"`
	Script  []byte `json:"script"`
	Shell   string `json:"shell"`
	Dir     []byte `json:"dir"`
	// Env is joined by NUL.
	Env        []byte `json:"env"`
	Umask      int    `json:"umask"`
	KeepsStdin bool   `json:"keeps_stdin,omitempty"`
	// Confined means that the caller is in a sandbox. The command must then run in place, and
	// the server only checks the rules.
	Confined bool `json:"confined,omitempty"`
}

// Offer is a server's answer. With neither a refusal nor a task, the command is to run in place.
type Offer struct {
	Refusal string `json:"refusal,omitempty"`
	// Task waits for a runner.Tie.
	Task runner.Client `json:"task,omitzero"`
	// Guarded means that a person must approve the task, so it must not run in place if that fails.
	Guarded bool `json:"guarded,omitempty"`
}

// message is one line of JSON. The caller sends a Request. The server answers at once with
// an empty message, and then with an Offer. For a task, the caller later sends an empty
// message, when it has ended or asks, and the server answers with the Notes.
type message struct {
	Version int      `json:"v"`
	Request *Request `json:"request,omitempty"`
	Offer   Offer    `json:"offer,omitzero"`
	Notes   []string `json:"notes,omitempty"`
}

type line struct {
	net.Conn
	in *json.Decoder
}

func newLine(conn net.Conn) line { return line{conn, json.NewDecoder(conn)} }

func (l line) send(m message) error {
	m.Version = protocolVersion
	return json.NewEncoder(l).Encode(m)
}

func (l line) receive() (m message, err error) {
	if err = l.in.Decode(&m); err == nil && m.Version != protocolVersion {
		err = errors.New("another version of cuemux")
	}
	return m, err
}

// linkPath is a symbolic link to the socket of a Claude Code's server.
func linkPath(home store.Home, claudePID int) string {
	return home.Path("shells", strconv.Itoa(claudePID))
}
