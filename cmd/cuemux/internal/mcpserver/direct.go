package mcpserver

import (
	"context"
	"errors"
	"reflect"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
)

// Direct is a tool that is called without MCP, so that the command line gives an
// agent the same arguments and replies.
type Direct struct {
	tool anyTool
	args reflect.Type
}

// The tools that have a command.
var (
	Zsh     = Direct{zshTool, reflect.TypeFor[zshArgs]()}
	Poll    = Direct{pollTool, reflect.TypeFor[pollArgs]()}
	Read    = Direct{readTool, reflect.TypeFor[readArgs]()}
	Execute = Direct{executeTool, reflect.TypeFor[executeArgs]()}
)

// Argument describes one argument of a tool. Any value may be given as text.
type Argument struct {
	Name             string
	IsSwitch, IsList bool
}

// Argument returns the argument of this name, which must exist.
func (d Direct) Argument(name string) Argument {
	for _, p := range parametersOf(d.args) {
		if p.name == name {
			return Argument{name, p.kind.Kind() == reflect.Bool, p.kind.Kind() == reflect.Slice}
		}
	}
	panic(d.tool.toolName() + " has no argument " + name)
}

// Call returns the tool's text, and the value of its request if it made one. For a
// failed call the text is the error.
func (d Direct) Call(ctx context.Context, c config.Config, machine api.Machine, who api.Call, args map[string]any) (text string, value any, err error) {
	direct := &call{services: &services{config: c, machine: machine}, Call: who}
	result := d.tool.call(ctx, direct, args)
	var blocks []string
	for _, block := range result.Content {
		blocks = append(blocks, mcp.GetTextFromContent(block))
	}
	text = strings.Join(blocks, "\n")
	if result.IsError {
		err = errors.New(text)
	}
	return text, direct.value, err
}

// ReplyText returns a reply as zsh and zsh_poll give it.
func ReplyText(r api.Reply) string { return replyText(r) }
