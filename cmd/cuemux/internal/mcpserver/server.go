package mcpserver

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"cuemux/cmd/cuemux/internal/prefix/starter"
	"cuemux/orchestrator"
	"cuemux/orchestrator/clients"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/hosts"
	"cuemux/orchestrator/notify/notice"
	"cuemux/orchestrator/notify/wake"
)

// Options says what a server offers.
type Options struct {
	Config  config.Config
	Version string
	// Groups names the groups of tools to offer; none means all.
	Groups []string
	// ReadOnly leaves out every tool that changes something.
	ReadOnly bool
}

// Check reports a mistake in the options that Serve would refuse.
func (o Options) Check() error {
	_, err := chooseGroups(o.Groups)
	return err
}

// Serve speaks MCP on in and out until either in or ctx ends.
func Serve(ctx context.Context, options Options, in io.Reader, out, log io.Writer) error {
	offered, err := chooseGroups(options.Groups)
	if err != nil {
		return err
	}
	options.Config.Server, options.Config.ReadOnly = true, options.ReadOnly
	local := orchestrator.New(options.Config)
	defer local.Close()
	defer starter.Listen(local)()
	machines := hosts.NewSet(local, hosts.Options{Version: options.Version, Events: !options.ReadOnly})
	defer machines.Close()
	s := &services{
		config: local.Config, machine: machines, hostNames: machines.Names,
		dialogs: newDialogs(), waker: wake.New(local.Config, local.Tasks, local.Events),
	}
	defer s.waker.Close()
	s.waker.TakeOver()
	notice.ForWorkers(ctx, notice.Here(local.Config), local)

	tools := map[string]anyTool{}
	var advice []string
	for _, g := range offered {
		advice = append(advice, g.advice)
		for _, t := range g.tools {
			if t.isReadOnly() || !options.ReadOnly {
				tools[t.toolName()] = t
			}
		}
	}
	if options.ReadOnly {
		advice = []string{"This server is read-only: it shows tasks, panes and tabs, and runs and types nothing."}
	}
	s.face = faceOf(tools)
	// Definitions are made for each listing, since they follow the settings file.
	hooks := &server.Hooks{}
	hooks.AddAfterListTools(func(ctx context.Context, _ any, _ *mcp.ListToolsRequest, result *mcp.ListToolsResult) {
		current := s.listing(ctx)
		for i, listed := range result.Tools {
			result.Tools[i] = tools[listed.Name].definition(current)
		}
	})
	hooks.AddAfterInitialize(func(_ context.Context, _ any, request *mcp.InitializeRequest, result *mcp.InitializeResult) {
		result.Instructions = s.instructions(advice, request.Params.ClientInfo.Name)
	})
	hooks.AddAfterDiscover(func(ctx context.Context, _ any, _ *mcp.DiscoverRequest, result *mcp.DiscoverResult) {
		result.Instructions = s.instructions(advice, server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo).GetClientInfo().Name)
	})
	mcpServer := server.NewMCPServer("cuemux", options.Version,
		server.WithToolCapabilities(false), server.WithHooks(hooks),
		server.WithInstructions(s.instructions(advice, "")),
		server.WithExperimental(map[string]any{clients.CodexSandboxKey: struct{}{}}))
	for name, t := range tools {
		mcpServer.AddTool(mcp.Tool{Name: name}, s.handlerFor(t))
	}
	fmt.Fprintln(log, "[cuemux] server ready")
	return serveStdio(ctx, mcpServer, in, out)
}

func chooseGroups(names []string) ([]group, error) {
	all := groups()
	if len(names) == 0 {
		return all, nil
	}
	for _, name := range names {
		if !slices.ContainsFunc(all, func(g group) bool { return g.name == name }) {
			return nil, fmt.Errorf("%q is not a group of tools; choose from zsh, repl and tabs", name)
		}
	}
	return slices.DeleteFunc(all, func(g group) bool { return !slices.Contains(names, g.name) }), nil
}
