package api

import "cuemux/orchestrator/internal/worktree"

// Spawn is a worker to start.
type Spawn struct {
	runs[Spawned]
	// Command is run by the user's shell, in Cwd, which is relative to the project.
	Command, Cwd string
	// Label defaults to the worktree's branch, else the program's name.
	Label string
	// Worktree is a branch, new or not, to check out in a git worktree of its own.
	// A new one starts at Base, or else at HEAD.
	Worktree, Base string
	// Setup is run as a task in the worker's folder. The worker starts only if it succeeds.
	Setup string
	// Prompt is dispatched once the worker is ready.
	Prompt string
	// Backend is Tmux if empty.
	Backend Backend
	// Resume brings back the lost or closed worker with this Label. Command may then be empty.
	Resume bool
	// NoWake keeps the prompt's answer from waking the caller.
	NoWake bool
}

// Spawned is a new tab.
type Spawned struct {
	Tab
	// Worktree is the folder of the git worktree, if it has one.
	Worktree string `json:"worktree,omitempty"`
	// Dispatch says what became of the prompt.
	Dispatch *Dispatched `json:"dispatch,omitempty"`
	// Contents is the screen of a tab that is not ready.
	Contents string `json:"contents,omitempty"`
}

// Close names a worker to end. The target may also be the label of one
// whose tab is gone. The result says what became of its worktree.
type Close struct {
	acts[string]
	Address
	// DiscardIgnored lets ignored files go with the worktree.
	DiscardIgnored bool
}

// Changes is what a worker has done in its worktree.
type Changes = worktree.Changes
