package mcpserver

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func TestNoCallStartsOnceTheServerHasStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		s := server.NewMCPServer("test", "0")
		s.AddTool(mcp.NewTool("count"), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			calls.Add(1)
			return mcp.NewToolResultText("counted"), nil
		})
		in, client := io.Pipe()
		call := func(id int) {
			_, _ = fmt.Fprintf(client, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"count"}}`+"\n", id)
			synctest.Wait()
		}
		ctx, stop := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() { ended <- serveStdio(ctx, s, in, io.Discard) }()

		call(1)
		stop()
		if err := <-ended; err != nil {
			t.Fatal(err)
		}
		call(2)
		if got := calls.Load(); got != 1 {
			t.Errorf("%d calls ran; want only the one before the stop", got)
		}
	})
}
