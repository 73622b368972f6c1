package tasks

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/panes/shell"
	"cuemux/store"
)

// Health carries out [api.CheckHealth]. It starts neither tmux nor a session.
func (ts *Tasks) Health(ctx context.Context) api.Health {
	learnt := ts.Memory().Health()
	health := api.Health{
		Platform: runtime.GOOS + "/" + runtime.GOARCH, Project: ts.config.Project, Preset: string(ts.config.Preset),
		Backend: string(config.PTY), Attach: "cuemux attach", Neverhang: learnt.Neverhang, Alan: learnt.Alan,
	}
	health.Problems = slices.Concat(ts.config.Problems, learnt.Problems)
	session, exists, err := ts.pool.Session(ctx)
	switch err = cmp.Or(err, ts.pool.Fault()); {
	case err != nil && ts.config.Backend == config.Tmux:
		health.Backend, health.Problems = string(config.Tmux), append(health.Problems, fmt.Sprintf("no command can run: %v", err))
	case err != nil:
		health.Problems = append(health.Problems, fmt.Sprintf("commands run on the direct pty, without tmux windows: %v", err))
	case exists:
		health.Backend, health.Attach = string(config.Tmux), session.AttachCommand(shell.Word)
	case session.Name != "":
		health.Backend = string(config.Tmux)
	}
	if ts.config.Host != "" {
		health.Attach = "cuemux attach @" + ts.config.Host
	}
	sh, err := ts.shell()
	if health.Shell = string(sh); err != nil {
		health.Problems = append(health.Problems, err.Error())
	}
	if err := checkWritable(ts.config.Home); err != nil {
		health.Problems = append(health.Problems, fmt.Sprintf("the state folder cannot be written, so only a task's latest output is kept: %v", err))
	}
	for _, s := range ts.summarize(ctx, ts.config.Home.Tasks(store.Live(ts.config.Project))) {
		if s.Live && s.Project == ts.config.Project {
			health.LiveTasks++
		}
	}
	return health
}

func checkWritable(home store.Home) error {
	path := home.Path("locks", fmt.Sprint("probe-", os.Getpid()))
	defer os.Remove(path)
	return store.WriteFile(path, []byte("\n"))
}
