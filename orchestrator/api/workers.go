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
	// Outcome is "interrupted" for a resumed worker whose last turn was cut short, and Prompt is that turn's.
	Outcome string `json:"outcome,omitempty"`
	Prompt  string `json:"prompt,omitempty"`
	// Dispatch says what became of the prompt.
	Dispatch *Dispatched `json:"dispatch,omitempty"`
	// Contents is the screen of a tab that is not ready.
	Contents string `json:"contents,omitempty"`
}

// Close names a worker to end. The target may also be the label of one
// whose tab is gone.
type Close struct {
	acts[Ended]
	Address
	// DiscardIgnored lets ignored files go with the worktree.
	DiscardIgnored bool
	// Merge first merges the worker's branch into its base. If that fails, nothing changes.
	Merge bool
}

// Effect implements [Request]. A merge runs git, and the person's hooks.
func (c *Close) Effect() Effect {
	if c.Merge {
		return Runs
	}
	return Acts
}

// Ended is a worker that has been closed.
type Ended struct {
	Label  string `json:"label,omitempty"`
	Merged bool   `json:"merged,omitempty"`
	// Reason says what became of its tab, its branch and its worktree.
	Reason string `json:"reason"`
}

// Diff returns, as a patch, all that a worker has changed in its worktree, committed or not.
type Diff struct {
	runs[string] // the rules say which files it may show
	Address
	// Stat gives only the count for each file. Paths, from the worktree's top, narrow it.
	Stat  bool
	Paths []string
}

// Changes is what a worker has done in its worktree.
type Changes = worktree.Changes
