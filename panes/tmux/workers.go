package tmux

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"cuemux/panes/shell"
)

// The size of a worker's window until a person attaches. It is tall because an
// agent on the alternate screen has no scrollback: its answer must fit.
const workerColumns, workerRows = "160", "150"

// workersSuffix ends the name of a project's session for workers.
const workersSuffix = "-workers"

// workerOption holds, for a worker's window, the id of the worker's own pane.
const workerOption = "@cuemux_worker"

// WorkerRequest is a window for an agent that works for a project.
type WorkerRequest struct {
	// Project, Session and WorkersStatus are as in [SessionRequest].
	Project, Session, WorkersStatus string
	Label                           string
	Program                         []string
}

// OpenWorker opens a window, without selecting it, and returns its pane. The pane
// stays after its program has exited, so that its last output can be read.
//
// Workers have a session of their own. There they renumber neither the person's
// windows nor each other as tasks come and go, and it ends with its last worker.
func (s Server) OpenWorker(ctx context.Context, request WorkerRequest) (pane string, err error) {
	panes, err := s.Panes(ctx)
	if err != nil && !IsGone(err) {
		return "", err
	}
	// The final slash tells this session from the one for the project's tasks.
	mark := projectMark(request.Project) + "/"
	window := append([]string{"-d", "-P", "-F", "#{pane_id}", "-n", Literal(request.Label), "--"}, request.Program...)
	if at := slices.IndexFunc(panes, func(p Pane) bool { return p.Project == mark }); at >= 0 {
		pane, _ = s.Run(ctx, append(Command{"new-window", "-t", panes[at].SessionID + ":"}, window...))
	}
	if pane == "" { // there is no session, or its last worker has just closed
		name := sessionName(cmp.Or(request.Session, sessionPrefix+filepath.Base(request.Project))) + workersSuffix
		for slices.ContainsFunc(panes, func(p Pane) bool { return p.SessionName == name }) {
			name += "_"
		}
		target := Session{s, name}.Target()
		pane, err = s.Run(ctx, append([]Command{append(Command{"new-session", "-s", name, "-x", workerColumns, "-y", workerRows}, window...),
			{"set-option", "-t", target, "destroy-unattached", "off"},
			{"set-option", "-t", target, "status-left-length", "40"},
			{"set-option", "-t", target, "@cuemux_project", mark},
			{"set-hook", "-t", target, "client-session-changed", restoreSizeHook()},
			{"set-option", "-t", target, "status-style", statusStyle},
			{"set-option", "-t", target, "status-right-length", "200"},
			{"set-option", "-t", target, "status-right", workersFormat},
		}, Session{s, name}.workersStatusCommands(request.WorkersStatus)...)...)
	}
	if pane = strings.TrimSpace(pane); err == nil {
		_, err = s.Run(ctx, Command{"set-option", "-w", "-t", pane, "remain-on-exit", "on"}, closeInputAtDeath("-w", pane),
			Command{"set-option", "-w", "-t", pane, "allow-rename", "off"},
			Command{"set-option", "-w", "-t", pane, workerOption, pane}, keepPID(pane),
			Command{"rename-window", "-t", pane, "--", Literal(request.Label)}) // a person's hook may have renamed it
	}
	return pane, err
}

// WorkerMarks is what tmux knows of a pane's part in a project's workers.
type WorkerMarks struct {
	// IsWorker says that the pane is a worker's own.
	IsWorker bool
	session  string
}

// WorkerMarks returns the pane's marks.
func (p Pane) WorkerMarks() WorkerMarks { return WorkerMarks{p.workerPane == p.ID, p.Project} }

// AmongWorkersOf reports whether the pane is in the session of this project's workers.
func (m WorkerMarks) AmongWorkersOf(project string) bool {
	return m.session == projectMark(project)+"/"
}

// BorrowsWorkersName reports whether the pane has a worker's window name without
// being that worker. It is then a sidebar or another split of the worker's window,
// or a bare shell with which tmux-resurrect has restored the workers' session.
func (p Pane) BorrowsWorkersName() bool {
	if p.workerPane != "" {
		return p.workerPane != p.ID
	}
	name := strings.TrimRight(p.SessionName, "_")
	return p.Project == "" && strings.HasPrefix(name, sessionPrefix) && strings.HasSuffix(name, workersSuffix)
}

// restoreSizeScript waits until nobody is attached to the session $s, and then
// gives its windows the workers' size again. resize-window also fixes the size,
// which is undone so that the next person's terminal counts.
const restoreSizeScript = `while n=$("$t" display-message -p -t "$s" '#{session_attached}') && [ "${n:-0}" != 0 ]; do sleep 1; done; ` +
	`for w in $("$t" list-windows -t "$s" -f '#{==:#{window_active_clients},0}' -F '#{window_id}'); do ` +
	`"$t" resize-window -t "$w" -x ` + workerColumns + ` -y ` + workerRows + ` \; set-option -wu -t "$w" window-size; done`

// restoreSizeHook is run when a person comes to the workers' session. tmux keeps
// a window at its last client's size, and has no hook for the session that a
// client leaves.
func restoreSizeHook() string {
	program, _ := Program()
	script := "exec >/dev/null 2>&1; s='#{session_id}'; " + Literal("t="+shell.Quote(program)+"; "+restoreSizeScript+"; true")
	return Command{"run-shell", "-b", script}.quoted()
}
