package mcpserver

import (
	"context"

	"cuemux/orchestrator/api"
)

type tabsSpawnArgs struct {
	hostArg
	Command  string `arg:"command" help:"Such as claude or codex"`
	Label    string `arg:"label" help:"Name to use as target"`
	Cwd      string `arg:"cwd"`
	Worktree string `arg:"worktree" help:"Branch for a git worktree of its own"`
	Base     string `arg:"base" help:"Where that branch starts"`
	Setup    string `arg:"setup" help:"Command to run there first"`
	Prompt   string `arg:"prompt" help:"Its task"`
	Resume   bool   `arg:"resume" help:"Bring back the lost or closed worker with this label"`
	Wake     *bool  `arg:"wake"`
	Backend  string `arg:"backend" enum:"tmux,iterm"`
}

var tabsSpawnTool = tool[tabsSpawnArgs]{
	name:        "tabs_spawn",
	description: "Start a worker in a new window. At a trust or sign-in dialog it is blocked, and prompt is not sent.",
	effect:      acts,
	run: func(ctx context.Context, c *call, args tabsSpawnArgs) (any, error) {
		return relay(ctx, c, &api.Spawn{
			Command: args.Command, Label: args.Label, Cwd: args.Cwd, Worktree: args.Worktree, Base: args.Base, Setup: args.Setup,
			Prompt: args.Prompt, Resume: args.Resume, NoWake: args.Wake != nil && !*args.Wake, Backend: api.Backend(args.Backend),
		})
	},
}
