package mcpserver

import (
	"cuemux/orchestrator"
	"cuemux/orchestrator/conductor"
)

// services is what tools work with. Making it touches neither disk nor tmux,
// since a client waits for the server to start.
type services struct {
	config    orchestrator.Config
	tasks     *orchestrator.Tasks
	conductor *conductor.Conductor
}

func newServices(config orchestrator.Config) *services {
	return &services{config: config, tasks: orchestrator.NewTasks(config, true), conductor: conductor.New(config)}
}

func (s *services) close() { s.tasks.Close() }
