package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"cuemux/panes/stack"
)

const methodCancelled = "notifications/cancelled"

// lastVersionWithBatches is the only protocol version that requires them.
const lastVersionWithBatches = "2025-03-26"

// connection carries MCP over stdio. It replaces mcp-go's own transport, which
// runs at most 100 calls at once and reads lines of any length.
type connection struct {
	server  *server.MCPServer
	session *session
	// cancels maps the JSON of a request's id to its context.CancelCauseFunc. It
	// is filled on the reading goroutine, so no cancellation overtakes its request.
	cancels sync.Map

	// starting keeps a call from starting while the last ones are awaited: a
	// signal can end the server while a line is being read.
	starting sync.Mutex
	calls    sync.WaitGroup
}

// serveStdio answers until the input or ctx ends, then cancels the calls in
// flight and waits for them.
func serveStdio(ctx context.Context, s *server.MCPServer, in io.Reader, out io.Writer) error {
	c := &connection{server: s, session: &session{outbox: newOutbox(out)}}
	defer c.session.outbox.close()
	if err := s.RegisterSession(ctx, c.session); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(s.WithContext(ctx, c.session))
	defer c.awaitCalls()
	defer c.session.outbox.limitWaits()
	defer stop()

	ended := make(chan error, 1)
	go c.read(ctx, bufio.NewReaderSize(in, 64<<10), ended)
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return nil
	}
}

// read takes messages until one is a call. It then carries that out itself, and leaves the
// reading to a new goroutine, since waking another thread for the call would delay it.
func (c *connection) read(ctx context.Context, in *bufio.Reader, ended chan<- error) {
	stack.Grow()
	for ctx.Err() == nil {
		line, excess, err := readLine(in)
		call := c.take(ctx, bytes.TrimSpace(line), excess)
		switch {
		case errors.Is(err, io.EOF):
			ended <- nil
		case err != nil:
			ended <- err
		case call == nil:
			continue
		default:
			go c.read(ctx, in, ended)
		}
		if call != nil {
			call()
		}
		return
	}
}

// take handles one line. It returns the call that the line asks for, if any.
func (c *connection) take(ctx context.Context, line, excess []byte) (call func()) {
	var batch []json.RawMessage
	switch {
	case excess != nil:
		c.session.outbox.send(refuseOversized(line, excess))
	case len(line) == 0:
	case line[0] == '[' && json.Unmarshal(line, &batch) == nil:
		c.dispatchBatch(ctx, batch)
	default:
		return c.dispatch(ctx, line, c.session.outbox.send)
	}
	return nil
}

// dispatch handles one message, and calls respond once: with nil if no response is due.
// For a request that may take long it returns that work, which the caller must run.
func (c *connection) dispatch(ctx context.Context, line []byte, respond func(any)) (call func()) {
	var message struct {
		ID, Result, Error json.RawMessage
		Method            string
		Params            struct {
			RequestID json.RawMessage
			Reason    string
		}
	}
	_ = json.Unmarshal(line, &message) // mcp-go reports what is wrong with it
	isResponse := message.Method == "" && (message.Result != nil || message.Error != nil)
	switch {
	case isResponse:
		c.session.deliver(message.ID, message.Result)
		respond(nil)
	case message.Method == methodCancelled:
		if cancel, found := c.cancels.Load(string(message.Params.RequestID)); found {
			cancel.(context.CancelCauseFunc)(cancelledError{message.Params.Reason, ctx.Done()})
		}
		respond(nil)
	case message.Method == string(mcp.MethodInitialize) || message.ID == nil:
		respond(c.server.HandleMessage(withTicks(ctx), line)) // in order: later messages depend on these
	default:
		return c.admitCall(ctx, message.ID, line, respond)
	}
	return nil
}

// dispatchBatch runs the messages at once, and sends their responses as one array.
func (c *connection) dispatchBatch(ctx context.Context, batch []json.RawMessage) {
	const most = 1000
	send := c.session.outbox.send
	if len(batch) == 0 || len(batch) > most || c.session.ProtocolVersion() > lastVersionWithBatches {
		send(invalidRequest(nil, "a batch holds 1 to 1000 messages, and needs protocol version "+lastVersionWithBatches))
		return
	}
	var mu sync.Mutex
	var responses []any
	left := len(batch)
	collect := func(response any) {
		mu.Lock()
		defer mu.Unlock()
		if response != nil {
			responses = append(responses, response)
		}
		left--
		if left == 0 && len(responses) > 0 {
			send(responses)
		}
	}
	for _, message := range batch {
		if message[0] != '{' {
			collect(invalidRequest(nil, "a batch holds only objects"))
		} else if call := c.dispatch(ctx, message, collect); call != nil {
			go call()
		}
	}
}

// admitCall makes a request known to cancellations and to awaitCalls, and returns its work.
func (c *connection) admitCall(ctx context.Context, id json.RawMessage, line []byte, respond func(any)) (call func()) {
	c.starting.Lock()
	defer c.starting.Unlock()
	if ctx.Err() != nil {
		return nil
	}
	ctx, cancel := context.WithCancelCause(ctx)
	if _, inUse := c.cancels.LoadOrStore(string(id), cancel); inUse {
		cancel(nil)
		respond(invalidRequest(id, "a request with this id is still running"))
		return nil
	}
	c.calls.Add(1)
	return func() {
		defer c.calls.Done()
		defer cancel(nil)
		response := c.server.HandleMessage(withTicks(ctx), line)
		c.cancels.Delete(string(id)) // before the client can use the id again
		if _, cancelled := errors.AsType[cancelledError](context.Cause(ctx)); cancelled {
			response = nil // the specification forbids one
		}
		respond(response)
	}
}

func (c *connection) awaitCalls() {
	c.starting.Lock()
	defer c.starting.Unlock()
	c.calls.Wait()
}
