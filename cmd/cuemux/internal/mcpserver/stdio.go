package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const maxMessage = 32 << 20

// connection carries MCP over stdio. It stands in for mcp-go's own transport,
// which runs at most 100 calls at once and reads lines of any length.
type connection struct {
	server        *server.MCPServer
	notifications chan mcp.JSONRPCNotification
	initialized   atomic.Bool
	// cancels maps the JSON of a request's id to its context.CancelFunc. It is
	// filled on the reading goroutine, so no cancellation overtakes its request.
	cancels sync.Map

	// starting keeps a call from starting while the last ones are awaited: a
	// signal can end the server while a line is being read.
	starting sync.Mutex
	calls    sync.WaitGroup

	writing sync.Mutex // guards out
	out     *json.Encoder
}

func (c *connection) SessionID() string { return "stdio" }
func (c *connection) Initialize()       { c.initialized.Store(true) }
func (c *connection) Initialized() bool { return c.initialized.Load() }

func (c *connection) NotificationChannel() chan<- mcp.JSONRPCNotification { return c.notifications }

// serveStdio answers until the input or ctx ends, then cancels the calls in
// flight and waits for them.
func serveStdio(ctx context.Context, s *server.MCPServer, in io.Reader, out io.Writer) error {
	c := &connection{server: s, notifications: make(chan mcp.JSONRPCNotification, 256), out: json.NewEncoder(out)}
	c.out.SetEscapeHTML(false)
	if err := s.RegisterSession(ctx, c); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(s.WithContext(ctx, c))
	defer c.awaitCalls()
	defer stop()

	ended := make(chan error, 1)
	go func() { ended <- c.read(ctx, bufio.NewReaderSize(in, 64<<10)) }()
	for {
		select {
		case notification := <-c.notifications:
			c.write(notification)
		case err := <-ended:
			return err
		case <-ctx.Done():
			return nil
		}
	}
}

func (c *connection) read(ctx context.Context, in *bufio.Reader) error {
	for ctx.Err() == nil {
		line, excess, err := readLine(in)
		if excess != nil {
			c.refuseOversized(line, excess)
		} else if len(bytes.TrimSpace(line)) > 0 {
			c.dispatch(ctx, line)
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// readLine returns a line, or of one above maxMessage its start and its end.
func readLine(in *bufio.Reader) (line, excess []byte, err error) {
	const keep = 256
	for {
		chunk, err := in.ReadSlice('\n')
		if excess == nil && len(line)+len(chunk) <= maxMessage {
			line = append(line, chunk...)
		} else {
			excess = append(excess[max(0, len(excess)-keep):], chunk...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, excess, err
		}
	}
}

// refuseOversized looks for the id before and after the parameters, where
// clients put it, so that the caller is not left waiting.
func (c *connection) refuseOversized(start, end []byte) {
	const idMember = `"id"\s*:\s*(-?\d+|"[^"\\]*")`
	id := json.RawMessage("null")
	if found := regexp.MustCompile(`^\s*\{[^{]*?` + idMember).FindSubmatch(start); found != nil {
		id = found[1]
	} else if found := regexp.MustCompile(idMember + `[^{}]*\}\s*$`).FindSubmatch(end); found != nil {
		id = found[1]
	}
	c.write(map[string]any{"jsonrpc": mcp.JSONRPC_VERSION, "id": id, "error": map[string]any{
		"code":    mcp.INVALID_REQUEST,
		"message": fmt.Sprintf("the message is above the limit of %d MB; pass large data in a file", maxMessage>>20),
	}})
}

func (c *connection) dispatch(ctx context.Context, line []byte) {
	var message struct {
		ID     json.RawMessage `json:"id"`
		Method string          `json:"method"`
		Params struct {
			RequestID json.RawMessage `json:"requestId"`
		} `json:"params"`
	}
	_ = json.Unmarshal(line, &message) // mcp-go reports what is wrong with it
	switch {
	case message.Method == "notifications/cancelled":
		if cancel, found := c.cancels.Load(string(message.Params.RequestID)); found {
			cancel.(context.CancelFunc)()
		}
	case message.Method == string(mcp.MethodInitialize) || message.ID == nil:
		c.handle(ctx, line) // in order: later messages depend on these
	default:
		c.startCall(ctx, string(message.ID), line)
	}
}

func (c *connection) startCall(ctx context.Context, id string, line []byte) {
	c.starting.Lock()
	defer c.starting.Unlock()
	if ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	c.cancels.Store(id, cancel)
	c.calls.Go(func() {
		defer cancel()
		response := c.server.HandleMessage(ctx, line)
		c.cancels.Delete(id) // before the client can use the id again
		c.write(response)
	})
}

func (c *connection) awaitCalls() {
	c.starting.Lock()
	defer c.starting.Unlock()
	c.calls.Wait()
}

func (c *connection) handle(ctx context.Context, line []byte) {
	c.write(c.server.HandleMessage(ctx, line))
}

func (c *connection) write(message any) {
	if message == nil {
		return
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	_ = c.out.Encode(message) // a client that has gone closes our input too
}
