package tmux

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Role says what cuemux uses a pane for.
type Role string

// The roles. A pane that cuemux did not open for itself is Foreign.
const (
	Foreign   Role = ""
	Dashboard Role = "dashboard"
	// Runner is a task's pane, or a spare while Pane.Task is empty.
	Runner Role = "runner"
)

// Pane describes a pane, with its window and session.
type Pane struct {
	ID, WindowID, SessionID   string // %7, @3, $1
	Index, WindowIndex        int
	SessionName, WindowName   string
	Title, TTY, Path          string
	PID                       int
	Width, Height             int
	CursorX, CursorY, History int
	Dead, Alternate           bool
	Piped, WindowActive       bool
	Attached                  int // clients that show the session
	// Keypad says that the program has asked for application cursor keys, and
	// InputOff that tmux drops what is typed.
	Keypad, InputOff bool
	// Used is when the session was last used, in Unix time.
	Used int
	// Project is set in cuemux's own sessions: the folder that they serve.
	Project string
	Role    Role
	// Following says that the view moves on from this pane when a new task starts.
	Following bool
	// HistoryLimit is how many lines of History tmux keeps at most.
	HistoryLimit int
	// activity is when the window last had output, in Unix seconds.
	activity int
	// rolePID is the process with which cuemux opened the pane, and workerPane the pane
	// for which a worker's window was opened. The first release set neither.
	rolePID    int
	workerPane string
	// version is the server's.
	version string
}

// field ties a tmux format variable to where its value goes.
type field struct {
	variable string
	into     any // *string, *int or *bool
}

func (p *Pane) fields() []field {
	return []field{
		{"pane_id", &p.ID}, {"window_id", &p.WindowID}, {"session_id", &p.SessionID},
		{"pane_index", &p.Index}, {"window_index", &p.WindowIndex},
		{"session_name", &p.SessionName}, {"window_name", &p.WindowName},
		{"pane_title", &p.Title}, {"pane_tty", &p.TTY}, {"pane_current_path", &p.Path},
		{pidVariable, &p.PID}, {"pane_width", &p.Width}, {"pane_height", &p.Height},
		{"cursor_x", &p.CursorX}, {"cursor_y", &p.CursorY}, {"history_size", &p.History},
		{"pane_dead", &p.Dead}, {"alternate_on", &p.Alternate},
		{"pane_pipe", &p.Piped}, {"window_active", &p.WindowActive},
		{"session_attached", &p.Attached},
		{"keypad_cursor_flag", &p.Keypad}, {"pane_input_off", &p.InputOff}, {timeOf("session"), &p.Used},
		{"@cuemux_project", &p.Project}, {"@cuemux_role", (*string)(&p.Role)},
		{timeOf("window"), &p.activity}, {followingFormat, &p.Following},
		{"history_limit", &p.HistoryLimit}, {"@cuemux_pid", &p.rolePID}, {workerOption, &p.workerPane},
		{"version", &p.version},
	}
}

// pidVariable is a pane's process. tmux 3.8 forgets that of a dead pane, so
// cuemux's own panes keep a copy in an option. For any other it is then empty.
const pidVariable = "?pane_pid,#{pane_pid},#{@cuemux_pid}"

// keepPID sets that option.
func keepPID(pane string) Command {
	return Command{"set-option", "-pF", "-t", pane, "@cuemux_pid", "#{pane_pid}"}
}

// timeOf is the time of a session's or window's last activity. Asked for it
// without the guard when the target does not exist, a tmux 3.2a server crashes.
func timeOf(what string) string { return "?" + what + "_id,#{" + what + "_activity}," }

// Shown reports whether a client shows the pane's window.
func (p Pane) Shown() bool { return p.WindowActive && p.Attached > 0 }

// StirredSince reports whether the pane's window may have had output since then.
func (p Pane) StirredSince(then time.Time) bool { return int64(p.activity) >= then.Unix() }

// The name of a task's window starts with one of these marks.
const (
	RunningMark = "●"
	WaitingMark = "?"
	PassedMark  = "✓"
	FailedMark  = "✗"
)

const titleStart, titleEnded, titleAsks, titleTakenOver = "task ", ", ended", ", asks", ", taken over"

// TaskTitle is the title by which a runner says which task its pane shows,
// whether that asks a question, and whether a person has typed there. A title
// costs the runner no tmux call.
func TaskTitle(id string, ended, asks, takenOver bool) string {
	title := titleStart + id
	if ended {
		title += titleEnded
	}
	if asks {
		title += titleAsks
	}
	if takenOver {
		title += titleTakenOver
	}
	return title
}

// Task returns the id of the task that the pane shows, or "", and whether
// nothing of that task runs any more.
func (p Pane) Task() (id string, ended bool) {
	rest, titled := strings.CutPrefix(p.Title, titleStart)
	if p.Role != Runner || !titled {
		return "", p.Dead
	}
	id, _, _ = strings.Cut(rest, ",")
	return id, p.Dead || strings.Contains(rest, titleEnded)
}

// separator ends each value in a reply. Names and folders may hold any
// character, so it is one that nobody can guess.
var separator = "|" + rand.Text()[:8] + "|"

var paneFormat = sync.OnceValue(func() string {
	var format strings.Builder
	for _, f := range new(Pane).fields() {
		format.WriteString("#{" + f.variable + "}" + separator)
	}
	return format.String()
})

// nameEscapes undoes what rename-window does to a worker's label.
var nameEscapes = strings.NewReplacer(`\\`, `\`, `\$`, `$`)

// cutPane reads one row of paneFormat from the front of a reply.
func cutPane(reply string) (pane Pane, rest string, err error) {
	rest = reply
	for _, f := range pane.fields() {
		value, after, found := strings.Cut(rest, separator)
		if !found {
			return Pane{}, "", fmt.Errorf("tmux left %s out of its reply %.80q", f.variable, reply)
		}
		switch into := f.into.(type) {
		case *string:
			*into = value
		case *int:
			*into, _ = strconv.Atoi(value)
		case *bool:
			*into = value != "" && value != "0"
		}
		rest = after
	}
	if respawned := pane.rolePID != 0 && pane.PID != 0 && pane.PID != pane.rolePID; respawned {
		pane.Role = Foreign
	}
	if pane.workerPane != "" {
		pane.WindowName = nameEscapes.Replace(pane.WindowName)
	}
	return pane, strings.TrimPrefix(rest, "\n"), nil
}

// Panes lists the panes of every session.
func (s Server) Panes(ctx context.Context) ([]Pane, error) {
	return s.listPanes(ctx, "-a")
}

func (s Server) listPanes(ctx context.Context, scope ...string) ([]Pane, error) {
	reply, err := s.Run(ctx, append(Command{"list-panes", "-F", paneFormat()}, scope...))
	var panes []Pane
	for err == nil && reply != "" {
		var pane Pane
		if pane, reply, err = cutPane(reply); err == nil {
			panes = append(panes, pane)
		}
	}
	return panes, err
}
