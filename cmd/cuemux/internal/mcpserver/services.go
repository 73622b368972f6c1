package mcpserver

import (
	"cuemux/orchestrator"
	"cuemux/orchestrator/conductor"
	"cuemux/orchestrator/repl"
)

// services is what tools work with. Making it touches neither disk nor tmux,
// since a client waits for the server to start.
type services struct {
	config    orchestrator.Config
	tasks     *orchestrator.Tasks
	conductor *conductor.Conductor
	repls     *repl.Driver
}

func newServices(config orchestrator.Config) *services {
	tasks := orchestrator.NewTasks(config, true)
	return &services{config: config, tasks: tasks, conductor: conductor.New(config), repls: repl.New(config, tasks)}
}

func (s *services) close() { s.tasks.Close() }
