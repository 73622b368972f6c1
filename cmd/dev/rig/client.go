package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"cuemux/cmd/internal/mcpclient"
)

// Args are a tool's arguments.
type Args = mcpclient.Args

// Client is an MCP client whose failures fail the test.
type Client struct {
	*mcpclient.Client
	t testing.TB
}

// Serve starts `cuemux serve` in the sandbox.
func (b *Box) Serve(flags ...string) *Client {
	b.t.Helper()
	return b.Connect(b.Command(b.Cuemux, append([]string{"serve"}, flags...)...))
}

// Connect starts any command that speaks MCP, and ends it with the test.
func (b *Box) Connect(cmd *exec.Cmd) *Client {
	b.t.Helper()
	return b.ConnectWith(cmd, mcpclient.Identity{Name: "mcpclient"})
}

// ConnectAs is Serve for a client with this identity.
func (b *Box) ConnectAs(identity mcpclient.Identity, flags ...string) *Client {
	b.t.Helper()
	return b.ConnectWith(b.Command(b.Cuemux, append([]string{"serve"}, flags...)...), identity)
}

// Settings writes the sandbox's config.toml, and returns its path.
func (b *Box) Settings(text string) string {
	b.t.Helper()
	return b.Write(b.Home+"/.config/cuemux/config.toml", text)
}

// ConnectWith is Connect for a client with this identity.
func (b *Box) ConnectWith(cmd *exec.Cmd, identity mcpclient.Identity) *Client {
	b.t.Helper()
	cmd, host := b.throughHost(cmd)
	stderr, err := os.CreateTemp(b.Root, "stderr")
	if err != nil {
		b.t.Fatal(err)
	}
	defer stderr.Close()
	cmd.Stderr = stderr
	b.t.Cleanup(func() {
		if said, _ := os.ReadFile(stderr.Name()); b.t.Failed() {
			b.t.Logf("the server's stderr: %s", said)
		}
	})
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	client, err := mcpclient.StartAs(ctx, cmd, identity)
	if err != nil {
		b.t.Fatal(err)
	}
	client.Host = host
	b.t.Cleanup(client.Kill)
	return &Client{Client: client, t: b.t}
}

// For returns the same client, failing a subtest.
func (c *Client) For(t testing.TB) *Client { return &Client{Client: c.Client, t: t} }

// Try calls a tool and returns its result, failed or not.
func (c *Client) Try(tool string, args Args) mcpclient.Result {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	defer cancel()
	result, err := c.Call(ctx, tool, args)
	if err != nil {
		c.t.Fatalf("%s %.200s: %v", tool, fmt.Sprint(args), err)
	}
	return result
}

// Text calls a tool that must succeed.
func (c *Client) Text(tool string, args Args) string {
	c.t.Helper()
	result := c.Try(tool, args)
	if result.IsError {
		c.t.Fatalf("%s %.200s failed: %s", tool, fmt.Sprint(args), result.Text)
	}
	return result.Text
}

// Fails calls a tool that must fail, and returns its text.
func (c *Client) Fails(tool string, args Args) string {
	c.t.Helper()
	result := c.Try(tool, args)
	if !result.IsError {
		c.t.Fatalf("%s %.200s did not fail: %s", tool, fmt.Sprint(args), result.Text)
	}
	return result.Text
}

// Decode reads a tool's JSON text.
func Decode[T any](t testing.TB, text string) T {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.500s", err, text)
	}
	return value
}
