package conductor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"cuemux/panes/tmux"
)

// The size of a worker's window until a person attaches. It is tall because an
// agent on the alternate screen has no scrollback: its answer must fit.
const workerColumns, workerRows = "160", "150"

// open puts workers into a session of their own. There they renumber neither
// the person's tabs nor each other as tasks come and go, and the session ends
// with its last worker.
func (b tmuxBackend) open(ctx context.Context, label string, argv []string) (string, error) {
	server := b.config.Tmux
	panes, err := server.Panes(ctx)
	if errors.Is(err, tmux.ErrNotInstalled) {
		return "", fmt.Errorf("%w; install it to spawn tabs", err)
	} else if err != nil && !tmux.IsGone(err) {
		return "", err
	}
	// This marks the session as cuemux's, and tells it from the one of the project's tasks.
	project := filepath.Join(b.config.Project, workersFolder)
	window := append([]string{"-d", "-P", "-F", "#{pane_id}", "-n", tmux.Literal(label), "--"}, argv...)
	var pane string
	err = tmux.ErrNoServer
	if at := slices.IndexFunc(panes, func(p tmux.Pane) bool { return p.Project == project }); at >= 0 {
		pane, err = server.Run(ctx, append(tmux.Command{"new-window", "-t", panes[at].SessionID + ":"}, window...))
	}
	if err != nil { // there is no session, or its last worker has just closed
		name := b.sessionName(panes)
		pane, err = server.Run(ctx, append(tmux.Command{"new-session", "-s", name, "-x", workerColumns, "-y", workerRows}, window...),
			tmux.Command{"set-option", "-t", "=" + name + ":", "destroy-unattached", "off"},
			tmux.Command{"set-option", "-t", "=" + name + ":", "@cuemux_project", project})
	}
	if err != nil {
		return "", err
	}
	// The pane keeps a worker's last words, and no shell takes the worker's place.
	pane = strings.TrimSpace(pane)
	_, err = server.Run(ctx, tmux.Command{"set-option", "-w", "-t", pane, "remain-on-exit", "on"},
		tmux.Command{"set-option", "-w", "-t", pane, "allow-rename", "off"})
	return pane, err
}

func (b tmuxBackend) sessionName(panes []tmux.Pane) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, cmp.Or(b.config.Session, "cuemux-"+filepath.Base(b.config.Project))) + "-workers"
	return unused(name, func(name string) bool {
		return slices.ContainsFunc(panes, func(p tmux.Pane) bool { return p.SessionName == name })
	})
}

// unused returns name, or the first of name-2, name-3 and so on that is not taken.
func unused(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = fmt.Sprintf("%s-%d", name, n)
	}
	return free
}
