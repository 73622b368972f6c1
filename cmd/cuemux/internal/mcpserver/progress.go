package mcpserver

import (
	"context"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const progressEvery = time.Second

// reportProgress tells a client that asked for it how many seconds the call
// has run, which keeps the client from giving up on a long wait.
func reportProgress(ctx context.Context, meta *mcp.Meta) (stop func()) {
	if meta == nil || meta.ProgressToken == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(progressEvery)
		defer ticker.Stop()
		for ticks := 1; ; ticks++ {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				_ = server.ServerFromContext(ctx).SendNotificationToClient(ctx, "notifications/progress",
					map[string]any{"progressToken": meta.ProgressToken, "progress": ticks})
			}
		}
	}()
	return func() {
		cancel()
		<-stopped // no progress may follow the result
	}
}
