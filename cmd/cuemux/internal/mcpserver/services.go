package mcpserver

import (
	"cuemux/cmd/cuemux/internal/app"
	"cuemux/cmd/cuemux/internal/wake"
	"cuemux/orchestrator"
	"cuemux/orchestrator/conductor"
	"cuemux/orchestrator/repl"
)

// services is what tools work with: the app's parts, and this client's own state.
type services struct {
	app       *app.App
	config    orchestrator.Config
	tasks     *orchestrator.Tasks
	conductor *conductor.Conductor
	repls     *repl.Driver
	dialogs   *dialogs
	waker     *wake.Waker
	// router is nil on the far side of a link.
	router *router
}

func newServices(config orchestrator.Config) *services {
	a := app.ForServer(config)
	return &services{app: a, config: config, tasks: a.Tasks, conductor: a.Conductor, repls: a.REPLs, dialogs: newDialogs(), waker: wake.New(config, a.Tasks)}
}

func (s *services) close() {
	s.waker.Close()
	s.app.Close()
}
