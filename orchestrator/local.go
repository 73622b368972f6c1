// Package orchestrator wires the orchestrator's parts together, once, for the MCP
// server, the command line and the dashboard alike.
package orchestrator

import (
	"cuemux/orchestrator"
	"cuemux/orchestrator/conductor"
	"cuemux/orchestrator/repl"
)

// App is what a face works with. Making it touches neither disk nor tmux, since
// a client waits for the server to start.
type App struct {
	Config    orchestrator.Config
	Tasks     *orchestrator.Tasks
	Conductor *conductor.Conductor
	REPLs     *repl.Driver
}

// ForServer returns an App that keeps a spare runner ready.
func ForServer(config orchestrator.Config) *App { return wire(config, true) }

// ForCommand returns an App for a process that runs at most one command.
func ForCommand(config orchestrator.Config) *App { return wire(config, false) }

func wire(config orchestrator.Config, server bool) *App {
	tasks := orchestrator.NewTasks(config, server)
	return &App{Config: config, Tasks: tasks, Conductor: conductor.NewWithTasks(config, tasks), REPLs: repl.New(config, tasks)}
}

// Close releases everything. Tasks and workers carry on.
func (a *App) Close() { a.Tasks.Close() }
