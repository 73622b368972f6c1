// Package workers starts programs in tabs of their own, brings lost ones back, and
// closes them. What is said to a worker in between is the conductor's job.
//
// It promises:
//   - a worker never runs without a record by which it can be closed;
//   - a start that is cut off at any step can be repeated, or closed;
//   - no project waits for another;
//   - closing one removes no work that exists nowhere else.
//
// Read spawn.go first, then close.go.
package workers

import (
	"cuemux/orchestrator/conductor"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/guard"
	"cuemux/orchestrator/internal/roster"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/tasks"
	"cuemux/orchestrator/userenv"
)

// Workers is the workers of one project. Its methods may run at once, also in
// several processes, which share their records through the state folder.
type Workers struct {
	config    config.Config
	guard     *guard.Guard
	terminals *terminal.Set
	user      *userenv.Source
	tasks     *tasks.Tasks
	conductor *conductor.Conductor
	roster    *roster.Roster
}

// Parts is what workers share with the rest of the process.
type Parts struct {
	Guard     *guard.Guard
	Terminals *terminal.Set
	User      *userenv.Source
	Tasks     *tasks.Tasks
	Conductor *conductor.Conductor
	Roster    *roster.Roster
}

// New touches nothing.
func New(c config.Config, parts Parts) *Workers {
	return &Workers{config: c, guard: parts.Guard, terminals: parts.Terminals, user: parts.User, tasks: parts.Tasks, conductor: parts.Conductor, roster: parts.Roster}
}
