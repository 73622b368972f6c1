package mcpserver

import "cuemux/orchestrator"

// services is what tools work with. Making it touches neither disk nor tmux,
// since a client waits for the server to start.
type services struct {
	config orchestrator.Config
}

func newServices(config orchestrator.Config) *services {
	return &services{config: config}
}

func (s *services) close() {}
