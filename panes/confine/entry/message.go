package entry

import (
	"bufio"
	"fmt"
	"io"
)

// Message passes between a runner and its keeper. Both are the same binary, so
// the format needs no version.
type Message struct {
	Verb Verb
	// Path is what an order is about, and Detail its source or a report's text.
	Path, Detail string
}

// Verb is the kind of a message.
type Verb string

// The orders. Those that mount can only take access away, or show what the
// command can already reach.
const (
	// Protect shows Detail, which may be a symbolic link, at Path, read-only.
	Protect Verb = "protect"
	// Hide covers Path.
	Hide Verb = "hide"
	// JoinNetwork makes the command start in the network of NetworkFd.
	JoinNetwork Verb = "join"
	// Start starts the command. Orders may follow.
	Start Verb = "start"
)

// The reports.
const (
	// Started says that the sandbox is set up. From a holder, Detail says why it cannot mount.
	Started Verb = "started"
	// Unprotected says that an order for Path has failed while the command ran.
	Unprotected Verb = "unprotected"
	// Exited has the shell's wait status in Detail.
	Exited Verb = "exited"
)

// Send writes the message as one line.
func (m Message) Send(w io.Writer) error {
	_, err := fmt.Fprintf(w, "%s %q %q\n", m.Verb, m.Path, m.Detail)
	return err
}

// Receive reads a message.
func Receive(r *bufio.Reader) (m Message, err error) {
	_, err = fmt.Fscanf(r, "%s %q %q\n", &m.Verb, &m.Path, &m.Detail)
	return m, err
}
