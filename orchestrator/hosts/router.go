package hosts

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/mark3labs/mcp-go/mcp"

	"cuemux/cmd/cuemux/internal/app"
	"cuemux/cmd/cuemux/internal/hosts"
)

// router sends calls that name a host there, whole. No layer below it knows of hosts.
type router struct {
	app   *app.App
	hosts *hosts.Set
	// taskHosts maps the ids of recent remote tasks to their hosts, so that an id
	// also works without its "@host".
	taskHosts   *lru.Cache[string, string]
	undelivered undelivered
}

func newRouter(a *app.App, options Options) *router {
	taskHosts, _ := lru.New[string, string](4096)
	set := hosts.NewSet(a, hosts.Options{Version: options.Version, Groups: options.Groups, Events: !options.ReadOnly})
	return &router{app: a, hosts: set, taskHosts: taskHosts}
}

func (r *router) close() { r.hosts.Close() }

// hostStates is for zsh_health. The far side of a link has no router, and no hosts.
func (r *router) hostStates() map[string]hosts.State {
	if r == nil {
		return nil
	}
	return r.hosts.States()
}

// withHost adds the argument host to the tools that start or list something, if
// any host is set up. Every other tool takes it too, but has ids that name the host.
func (r *router) withHost(definition mcp.Tool) mcp.Tool {
	const mostNamed = 8
	names, _ := r.hosts.Names() // calls report a mistake
	if len(names) == 0 {
		return definition
	}
	if len(names) > mostNamed {
		names = append(names[:mostNamed], "more in zsh_health")
	}
	switch definition.Name {
	case "zsh":
		definition.InputSchema.Properties["host"] = map[string]any{
			"type": "string", "description": "Another machine: " + strings.Join(names, ", ") + ". Ids come back as ID@host and work in every tool",
		}
	case "zsh_tasks", "zsh_health", "tabs_list", "tabs_spawn":
		definition.InputSchema.Properties["host"] = map[string]any{"type": "string"}
	}
	return definition
}

// The arguments that name a task or a terminal, and those that name several.
var (
	addressArguments = []string{"task_id", "pane", "target"}
	listArguments    = []string{"task_ids", "targets"}
)

// part is the share of a call that concerns one machine. Its host is "" for this one.
type part struct {
	host string
	args map[string]any
}

// wrap routes a tool's calls.
func (r *router) wrap(wrapped anyTool, local handler) handler {
	t := wrapped.(routedTool)
	return func(ctx context.Context, request mcp.CallToolRequest) *mcp.CallToolResult {
		if !r.mayNameHost(request.GetArguments()) {
			return r.undelivered.addTo(ctx, local(ctx, request))
		}
		here := func(ctx context.Context, args map[string]any) *mcp.CallToolResult {
			changed := request
			changed.Params.Arguments = args
			return local(ctx, changed)
		}
		return r.undelivered.addTo(ctx, r.route(ctx, t, request.GetArguments(), here))
	}
}

func (r *router) route(ctx context.Context, t routedTool, args map[string]any, here localCall) *mcp.CallToolResult {
	parts, err := r.split(t, args)
	switch {
	case err != nil:
		return t.fail(ctx, err)
	case len(parts) > 1:
		return r.waitOnAll(ctx, t, parts, here)
	case parts[0].host == "":
		return here(ctx, parts[0].args)
	}
	result, err := r.forward(ctx, t, parts[0], nil)
	return remoteResult(ctx, t, parts[0], result, err)
}

// mayNameHost spares local calls all further work.
func (r *router) mayNameHost(args map[string]any) bool {
	_, named := args["host"]
	return named || slices.ContainsFunc(addressesIn(args), func(address string) bool {
		return strings.Contains(address, "@") || r.taskHosts.Contains(address)
	})
}

// addressesIn returns the ids and targets among a call's arguments.
func addressesIn(args map[string]any) (addresses []string) {
	for _, name := range slices.Concat(addressArguments, listArguments) {
		if args[name] != nil {
			list, _ := readList(args[name]) // the tool reports what is wrong with it
			addresses = append(addresses, list...)
		}
	}
	return slices.DeleteFunc(addresses, func(address string) bool { return address == "" })
}

// split divides a call by machine. Only a wait can have several parts.
func (r *router) split(t routedTool, given map[string]any) ([]part, error) {
	named, err := r.hostArgument(given["host"])
	if err != nil {
		return nil, err
	}
	shared := maps.Clone(given)
	delete(shared, "host")
	// own holds each machine's addresses; order keeps the machines as they were named.
	own := map[string]map[string]any{}
	var order []string
	argsOf := func(host string) map[string]any {
		if own[host] == nil {
			own[host], order = map[string]any{}, append(order, host)
		}
		return own[host]
	}
	for _, name := range slices.Concat(addressArguments, listArguments) {
		addresses, err := readList(shared[name])
		isList := slices.Contains(listArguments, name)
		if err != nil || !t.takes(name) || !isList && (len(addresses) != 1 || addresses[0] == "") {
			continue
		}
		delete(shared, name)
		for _, address := range addresses {
			id, host, err := r.locate(name, address, named)
			if err != nil {
				return nil, err
			}
			if args := argsOf(host); isList {
				list, _ := args[name].([]any)
				args[name] = append(list, id)
			} else {
				args[name] = id
			}
		}
	}
	if len(order) == 0 {
		argsOf(named)
	}
	if len(order) > 1 && (shared["window"] != nil || shared["tab"] != nil) {
		return nil, errors.New("window and tab do not say on which machine; name every tab in targets")
	}
	parts := make([]part, len(order))
	for i, host := range order {
		if id := own[host]["task_id"]; id != nil && len(order) > 1 { // it is one of several, as it would be on one machine
			others, _ := own[host]["task_ids"].([]any)
			own[host]["task_ids"] = append([]any{id}, others...)
			delete(own[host], "task_id")
		}
		maps.Copy(own[host], shared)
		parts[i] = part{host, own[host]}
	}
	return parts, nil
}

// hostArgument returns the host that the argument names, which must be set up, or "".
func (r *router) hostArgument(value any) (string, error) {
	if value == nil {
		return "", nil
	}
	name, err := scalarText(value)
	if err != nil {
		return "", fmt.Errorf("host: %w", err)
	}
	if name = strings.TrimSpace(name); name != "" {
		_, err = r.hosts.Get(name)
	}
	return name, err
}

// locate returns an address as its machine knows it, and that machine.
func (r *router) locate(argument, address, named string) (id, host string, err error) {
	id, host = r.hosts.SplitTarget(address)
	if strings.HasPrefix(argument, "task_id") && !strings.HasPrefix(address, "@") {
		id, host = hosts.SplitID(address)
	}
	switch {
	case host != "" && named != "" && host != named:
		return "", "", fmt.Errorf("%.80q is not on host %s; leave out host", address, named)
	case host == "" && named != "":
		host = named
	case host == "":
		host, _ = r.taskHosts.Get(id)
	}
	if host != "" {
		_, err = r.hosts.Get(host)
	}
	return id, host, err
}

func isTaskID(address string) bool {
	return len(address) == 8 && strings.Trim(address, "0123456789abcdef") == ""
}

// routedTool is what every tool is to the router.
type routedTool interface {
	anyTool
	// takes reports whether the tool has this argument.
	takes(name string) bool
}

func (t tool[A]) takes(name string) bool {
	return slices.ContainsFunc(parametersOf(reflect.TypeFor[A]()), func(p parameter) bool { return p.name == name })
}
