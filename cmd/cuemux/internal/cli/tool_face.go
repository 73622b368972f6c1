package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/mcpserver"
	"cuemux/orchestrator/api"
)

// agentsCall is the call of an agent that has a shell and no MCP.
var agentsCall = api.Call{Name: "command line", Face: api.Face{
	Run: "`cuemux run --yield`", Poll: "`cuemux poll`", Send: "`cuemux send`", Read: "`cuemux read`", Kill: face.Kill, Execute: "`cuemux exec`",
	ListTasks: face.ListTasks, Health: face.Health, ListTabs: face.ListTabs, Dispatch: face.Dispatch, Undo: face.Undo,
	Spawn: face.Spawn, Close: face.Close, WaitTabs: face.WaitTabs, OptionPrefix: face.OptionPrefix,
}}

// waitFlags are those of every tool that waits.
var waitFlags = []toolFlag{
	{"wait_for", "return once new output matches this `regex`"},
	{"wait_port", "or once this TCP `port` listens"},
	{"settle", "or once output has paused for this `time`"},
	{"max_output", "the `size` of the reply"},
}

// toolFlag is a tool's argument, offered as a flag with "-" for "_".
type toolFlag struct{ argument, usage string }

// toolFace lets a command call an MCP tool, with its flags as the tool's arguments.
type toolFace struct {
	tool mcpserver.Direct
	// args holds what the flags were given.
	args map[string]any
}

func newToolFace(command *cobra.Command, tool mcpserver.Direct, flags ...toolFlag) toolFace {
	f := toolFace{tool, map[string]any{}}
	for _, flag := range flags {
		name, argument := strings.ReplaceAll(flag.argument, "_", "-"), tool.Argument(flag.argument)
		set := func(value string) error {
			if earlier, _ := f.args[argument.Name].([]any); argument.IsList {
				f.args[argument.Name] = append(earlier, value)
			} else {
				f.args[argument.Name] = value
			}
			return nil
		}
		if argument.IsSwitch {
			command.Flags().BoolFunc(name, flag.usage, set)
		} else {
			command.Flags().Func(name, flag.usage, set)
		}
	}
	return f
}

// call prints the tool's reply, and returns the value behind it.
func (f toolFace) call(ctx context.Context, w workplace) (value any, err error) {
	text, value, err := f.tool.Call(ctx, w.Config, w.machines, agentsCall, f.args)
	if err != nil {
		fmt.Fprintln(os.Stderr, text)
		return value, exitStatus(1)
	}
	_, err = fmt.Println(text)
	return value, err
}
