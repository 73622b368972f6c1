package mcpserver

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func TestProgressRisesAcrossAQuestionAndStopsAtACancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := server.NewMCPServer("test", "0")
		s.AddTool(mcp.NewTool("wait"), func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			for range 3 { // as if mcp-go called the tool again after a question
				stop := (&call{meta: request.Params.Meta}).reportProgress(ctx)
				time.Sleep(progressEvery * 5 / 2)
				stop()
			}
			return mcp.NewToolResultText("waited"), nil
		})
		in, client := io.Pipe()
		go func() {
			_, _ = fmt.Fprintln(client, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`)
			_, _ = fmt.Fprintln(client, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"wait","_meta":{"progressToken":"p"}}}`)
			time.Sleep(progressEvery * 11 / 2)
			_, _ = fmt.Fprintln(client, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
			time.Sleep(time.Minute)
			client.Close()
		}()
		var out strings.Builder
		if err := serveStdio(t.Context(), s, in, &out); err != nil {
			t.Fatal(err)
		}
		got := regexp.MustCompile(`"progress":\d+|waited`).FindAllString(out.String(), -1)
		if want := `"progress":1 "progress":2 "progress":3 "progress":4`; strings.Join(got, " ") != want {
			t.Errorf("got %s", out.String())
		}
	})
}
