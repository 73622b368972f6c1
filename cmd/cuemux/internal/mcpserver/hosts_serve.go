package mcpserver

import (
	"context"
	"fmt"
	"io"

	"github.com/mark3labs/mcp-go/mcp"

	"cuemux/cmd/cuemux/internal/app"
	"cuemux/cmd/cuemux/internal/hosts"
	"cuemux/orchestrator"
)

// ServeLink carries out the calls that a server on another machine forwards.
func ServeLink(ctx context.Context, version string, in io.Reader, out io.Writer) error {
	return hosts.Serve(ctx, version, in, out, func(config orchestrator.Config, peer hosts.Peer) (*app.App, hosts.Tools) {
		f := farTools{services: newServices(config), peer: peer, offered: map[string]anyTool{}}
		chosen, _ := chooseGroups(peer.Groups) // the near side has checked them
		for _, g := range chosen {
			for _, t := range g.tools {
				if t.isReadOnly() || !peer.ReadOnly {
					f.offered[t.toolName()] = t
				}
			}
		}
		return f.services.app, f.call
	})
}

// farTools is the tools as the far side of a link runs them. They do not route,
// so a host's own hosts are out of reach.
type farTools struct {
	services *services
	peer     hosts.Peer
	offered  map[string]anyTool
}

func (f farTools) call(ctx context.Context, call hosts.Call) hosts.Result {
	t := f.offered[call.Tool]
	if t == nil {
		return hosts.Result{Blocks: []string{fmt.Sprintf("the host has no tool %.40q", call.Tool)}, Failed: true}
	}
	caller := orchestrator.Caller{Client: call.Client, Thread: call.Thread, Wakes: call.Wakes}
	d := &dialog{decided: call.Decided}
	if call.Decided != nil {
		caller.Ask = d.ask
	}
	q := qualifier{host: f.peer.Host, tasks: f.services.tasks}
	ctx = orchestrator.WithFace(orchestrator.WithCaller(ctx, caller), faceOf(f.offered))
	ctx = orchestrator.WithOrigin(context.WithValue(ctx, qualifierKey{}, q), f.peer.Origin)
	if call.NewTask != "" {
		ctx = orchestrator.WithTaskID(ctx, call.NewTask)
	}
	stale := isStalePoll(ctx, f.services.tasks, t, call.Args)
	var result *mcp.CallToolResult
	if confined, err := orchestrator.WithPolicy(ctx, call.Policy); err != nil {
		result = t.fail(ctx, err)
	} else {
		result = t.call(confined, f.services, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: call.Tool, Arguments: call.Args}})
	}
	if d.open != "" {
		return hosts.Result{Question: d.open}
	}
	return hosts.Result{Blocks: q.blocks(blocksOf(result)), Failed: result.IsError, Stale: stale}
}
