package mcpserver

import (
	"encoding/json"
	"io"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"cuemux/panes/stack"
)

// outbox writes all that the server sends, in the order in which it was sent.
// So a subscription's acknowledgement and a call's progress precede its result.
type outbox struct {
	// notifications is filled by mcp-go.
	notifications chan mcp.JSONRPCNotification
	messages      chan any
	stop, stopped chan struct{}
	// givenUp is closed once nobody should wait for a write any longer.
	givenUp chan struct{}
}

func newOutbox(out io.Writer) *outbox {
	o := &outbox{
		notifications: make(chan mcp.JSONRPCNotification, 256), messages: make(chan any),
		stop: make(chan struct{}), stopped: make(chan struct{}), givenUp: make(chan struct{}),
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	go o.run(func(message any) { _ = encoder.Encode(message) }) // a client that has gone closes our input too
	return o
}

func (o *outbox) run(write func(any)) {
	defer close(o.stopped)
	for {
		stack.Grow()
		select {
		case notification := <-o.notifications:
			write(notification)
		case message := <-o.messages:
			for range len(o.notifications) {
				write(<-o.notifications)
			}
			write(message)
		case <-o.stop:
			return
		}
	}
}

// send queues a message. It drops nil, and anything once the outbox is closed.
func (o *outbox) send(message any) {
	if message == nil {
		return
	}
	select {
	case o.messages <- message:
	case <-o.stopped:
	case <-o.givenUp:
	}
}

// limitWaits keeps a client that no longer reads from holding up the server's end.
func (o *outbox) limitWaits() {
	const patience = 5 * time.Second
	time.AfterFunc(patience, func() { close(o.givenUp) })
}

// close returns once every message that was sent is written, or given up on.
func (o *outbox) close() {
	close(o.stop)
	select {
	case <-o.stopped:
	case <-o.givenUp:
	}
}
