// Package mcpclient is a bare MCP client on stdio, for tests and benchmarks. It
// adds no cost of its own to a call, and can send what a polite client cannot.
package mcpclient

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"sync"
	"sync/atomic"
)

// Args are a tool's arguments.
type Args = map[string]any

// Result is a tool's answer.
type Result struct {
	// Text is the first text block, and Extra holds any others.
	Text    string
	Extra   []string
	IsError bool
}

// Message is a response or notification from the server.
type Message struct {
	ID     *int64          `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *struct {
		Message string `json:"message"`
	} `json:"error"`
}

// ErrClosed means that the server ended before it answered.
var ErrClosed = errors.New("the server closed its output")

// Client talks to one server process. Any number of calls may run at once.
type Client struct {
	Cmd *exec.Cmd
	// Stdin is the server's input, for writing raw lines or closing it.
	Stdin io.WriteCloser
	// Notifications receives what the server sends unasked, while there is room.
	Notifications chan Message
	// Exited is closed once the server has ended and was waited for.
	Exited chan struct{}
	// Host, if set, is added to every call, and taken off the ids in its result.
	Host string

	elicit  func(message string) Args
	lastID  atomic.Int64
	pending sync.Map // request id to chan Message
}

// Identity is what a client says of itself.
type Identity struct {
	Name string
	// Elicit, if set, declares elicitation and returns the result of each request.
	Elicit func(message string) Args
}

// Start starts the server and completes the handshake.
func Start(ctx context.Context, cmd *exec.Cmd) (*Client, error) {
	return StartAs(ctx, cmd, Identity{Name: "mcpclient"})
}

// StartAs is Start for a client with this identity.
func StartAs(ctx context.Context, cmd *exec.Cmd, identity Identity) (*Client, error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c := &Client{Cmd: cmd, Stdin: stdin, Notifications: make(chan Message, 1024), Exited: make(chan struct{})}
	capabilities := Args{}
	if c.elicit = identity.Elicit; c.elicit != nil {
		capabilities["elicitation"] = Args{}
	}
	go c.read(stdout)
	_, err = c.Request(ctx, "initialize", Args{
		"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": Args{"name": identity.Name, "version": "1"},
	})
	if err != nil {
		c.Kill()
		return nil, err
	}
	return c, c.send(Args{"method": "notifications/initialized"})
}

func (c *Client) read(stdout io.Reader) {
	defer close(c.Exited)
	defer func() { _ = c.Cmd.Wait() }()
	for lines := bufio.NewReaderSize(stdout, 64<<10); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		var message Message
		if json.Unmarshal(line, &message) == nil && message.ID != nil {
			if waiter, found := c.pending.LoadAndDelete(*message.ID); found {
				waiter.(chan Message) <- message
				continue
			}
		}
		if message.Method == "elicitation/create" && c.elicit != nil {
			go c.answerElicitation(line)
			continue
		}
		select {
		case c.Notifications <- message:
		default:
		}
	}
}

func (c *Client) answerElicitation(line []byte) {
	var request struct {
		ID     json.RawMessage
		Params struct{ Message string }
	}
	if json.Unmarshal(line, &request) == nil {
		_ = c.send(Args{"id": request.ID, "result": c.elicit(request.Params.Message)}) // the server may have gone
	}
}

// send writes one line. A write to an os.File is never mixed with another.
func (c *Client) send(message Args) error {
	message["jsonrpc"] = "2.0"
	line, err := json.Marshal(message)
	if err == nil {
		_, err = c.Stdin.Write(append(line, '\n'))
	}
	return err
}

// Request sends a request and waits for its result. When ctx ends first, it
// cancels the request, as a client would.
func (c *Client) Request(ctx context.Context, method string, params Args) (json.RawMessage, error) {
	id, answer := c.lastID.Add(1), make(chan Message, 1)
	c.pending.Store(id, answer)
	if err := c.send(Args{"id": id, "method": method, "params": params}); err != nil {
		return nil, err
	}
	var message Message
	select {
	case message = <-answer:
	case <-ctx.Done():
		return nil, errors.Join(ctx.Err(), c.send(Args{"method": "notifications/cancelled", "params": Args{"requestId": id}}))
	case <-c.Exited:
		if len(answer) == 0 {
			return nil, ErrClosed
		}
		message = <-answer
	}
	if message.Error != nil {
		return nil, fmt.Errorf("%s: %s", method, message.Error.Message)
	}
	return message.Result, nil
}

// Call calls a tool. The argument "_meta" is sent as the request's _meta.
func (c *Client) Call(ctx context.Context, tool string, args Args) (Result, error) {
	arguments := Args{}
	params := Args{"name": tool, "arguments": arguments}
	for name, value := range args {
		if name == "_meta" {
			params[name] = value
		} else {
			arguments[name] = value
		}
	}
	if c.Host != "" {
		arguments["host"] = c.Host
	}
	raw, err := c.Request(ctx, "tools/call", params)
	if err != nil {
		return Result{}, err
	}
	if c.Host != "" {
		raw = regexp.MustCompile(`(%\d+|[0-9a-f]{8})@`+c.Host).ReplaceAll(raw, []byte("$1"))
	}
	var reply struct {
		Content []struct{ Text string }
		IsError bool
	}
	if err := json.Unmarshal(raw, &reply); err != nil || len(reply.Content) == 0 {
		return Result{}, fmt.Errorf("%s returned no text: %s", tool, raw)
	}
	result := Result{Text: reply.Content[0].Text, IsError: reply.IsError}
	for _, block := range reply.Content[1:] {
		result.Extra = append(result.Extra, block.Text)
	}
	return result, nil
}

// Close ends the server's input and waits for it to exit.
func (c *Client) Close() {
	c.Stdin.Close()
	<-c.Exited
}

// Kill ends the server with SIGKILL and waits for it to be gone.
func (c *Client) Kill() {
	_ = c.Cmd.Process.Kill()
	<-c.Exited
}
