package mcpserver

import (
	"context"

	"cuemux/orchestrator/conductor"
)

type tabsSpawnArgs struct {
	Command  string `arg:"command,required" help:"Such as claude, codex or gemini"`
	Label    string `arg:"label" help:"A name to use as target"`
	Cwd      string `arg:"cwd"`
	Worktree string `arg:"worktree" help:"Branch to work on in a new git worktree"`
	Prompt   string `arg:"prompt" help:"Dispatched once the worker is ready"`
	Backend  string `arg:"backend" enum:"tmux,iterm"`
}

var tabsSpawnTool = tool[tabsSpawnArgs]{
	name: "tabs_spawn",
	description: "Start a worker in a new window and wait until it is ready. Returns its tabs_list entry. " +
		"A trust or sign-in dialog is left unanswered: state is blocked and the prompt is not sent.",
	effect: acts,
	run: func(ctx context.Context, s *services, args tabsSpawnArgs) (any, error) {
		tab, err := s.conductor.Spawn(asCaller(ctx), conductor.SpawnRequest{
			Command: args.Command, Label: args.Label, Cwd: args.Cwd, Worktree: args.Worktree, Prompt: args.Prompt,
			Backend: conductor.Backend(args.Backend),
		})
		return withNotes(tab, nil, err)
	},
}
