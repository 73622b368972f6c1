package dashboard

import (
	"cmp"
	"sync"

	"cuemux/orchestrator"
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/hosts"
)

// projects holds an orchestrator for each project whose workers the person has acted on.
// One would not do, since a label means a different worker in each project.
type projects struct {
	mu     sync.Mutex
	locals map[string]*orchestrator.Local
}

// askFor makes a request about a worker, from within its project.
func askFor[R any](f *feed, r row, request api.For[R]) (R, error) {
	call, machines := personsCall, f.machines()
	call.Host = r.host
	if r.host == "" {
		machines = hosts.NewSet(f.localFor(cmp.Or(r.project, f.Config.Project)), hosts.Options{Version: f.Version})
		defer machines.Close()
	}
	value, _, err := api.Do(f.ctx, machines, call, request)
	return value, err
}

func (f *feed) localFor(project string) *orchestrator.Local {
	f.projects.mu.Lock()
	defer f.projects.mu.Unlock()
	if f.projects.locals[project] == nil {
		config := f.Config
		// The first window has only tmux's variables. Like a server, it gets the person's from their start-up files.
		config.Project, config.Server = project, f.FirstWindow
		if f.projects.locals == nil {
			f.projects.locals = map[string]*orchestrator.Local{}
		}
		f.projects.locals[project] = orchestrator.New(config)
	}
	return f.projects.locals[project]
}

func (p *projects) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, local := range p.locals {
		local.Close()
	}
}
