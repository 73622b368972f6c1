package tmux

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// The size of a worker's window until a person attaches. It is tall because an
// agent on the alternate screen has no scrollback: its answer must fit.
const workerColumns, workerRows = "160", "150"

// WorkerRequest is a window for an agent that works for a project.
type WorkerRequest struct {
	// Project and Session are as in [SessionRequest].
	Project, Session string
	Label            string
	Program          []string
}

// OpenWorker opens a window, without selecting it, and returns its pane. The pane
// outlives its program, whose last words it keeps.
//
// Workers have a session of their own. There they renumber neither the person's
// windows nor each other as tasks come and go, and it ends with its last worker.
func (s Server) OpenWorker(ctx context.Context, request WorkerRequest) (pane string, err error) {
	panes, err := s.Panes(ctx)
	if err != nil && !IsGone(err) {
		return "", err
	}
	// The mark makes the session cuemux's, and is no folder's: those end in a name.
	mark := projectMark(request.Project) + "/"
	window := append([]string{"-d", "-P", "-F", "#{pane_id}", "-n", Literal(request.Label), "--"}, request.Program...)
	if at := slices.IndexFunc(panes, func(p Pane) bool { return p.Project == mark }); at >= 0 {
		pane, _ = s.Run(ctx, append(Command{"new-window", "-t", panes[at].SessionID + ":"}, window...))
	}
	if pane == "" { // there is no session, or its last worker has just closed
		name := sessionName(cmp.Or(request.Session, "cuemux-"+filepath.Base(request.Project))) + "-workers"
		for slices.ContainsFunc(panes, func(p Pane) bool { return p.SessionName == name }) {
			name += "_"
		}
		target := Session{s, name}.Target()
		pane, err = s.Run(ctx, append(Command{"new-session", "-s", name, "-x", workerColumns, "-y", workerRows}, window...),
			Command{"set-option", "-t", target, "destroy-unattached", "off"},
			Command{"set-option", "-t", target, "status-left-length", "40"},
			Command{"set-option", "-t", target, "@cuemux_project", mark})
	}
	if pane = strings.TrimSpace(pane); err == nil {
		_, err = s.Run(ctx, Command{"set-option", "-w", "-t", pane, "remain-on-exit", "on"},
			Command{"set-option", "-w", "-t", pane, "allow-rename", "off"})
	}
	return pane, err
}
