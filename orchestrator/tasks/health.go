package tasks

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"cuemux/orchestrator/memory"
	"cuemux/panes/shell"
	"cuemux/store"
)

// Health says how commands would run now.
type Health struct {
	Backend Backend
	Shell   string
	// Attach is the command with which a person watches.
	Attach    string
	LiveTasks int
	Memory    memory.Health
	// Problems says what is degraded, and why.
	Problems []string
}

// Health finds out by trying, so it starts tmux and the project's session.
func (ts *Tasks) Health(ctx context.Context) Health {
	health := Health{Backend: PTY, Attach: "cuemux attach", Memory: ts.Memory().Health()}
	health.Problems = slices.Concat(ts.config.Problems, health.Memory.Problems)
	session, err := ts.pool.Session(ctx)
	switch err = cmp.Or(err, ts.pool.Fault()); {
	case err != nil && ts.config.Backend == Tmux:
		health.Backend, health.Problems = Tmux, append(health.Problems, fmt.Sprintf("no command can run: %v", err))
	case err != nil:
		health.Problems = append(health.Problems, fmt.Sprintf("commands run on the direct pty, without tmux windows: %v", err))
	case session.Name != "":
		health.Backend, health.Attach = Tmux, session.AttachCommand(shell.Word)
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
