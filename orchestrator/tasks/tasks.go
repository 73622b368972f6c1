package tasks

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/events"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/memory"
	"cuemux/panes/pool"
	"cuemux/panes/shell"
	"cuemux/panes/tmux"
	"cuemux/store"
)

// FirstWindowMode is the argument that makes the binary the first window of a
// project's tmux session.
const FirstWindowMode = "__first-window"

// recentTasks is how many ended tasks stay in memory. On a full disk that is the
// only place where they are.
const recentTasks = 32

// Tasks runs a project's commands, and reaches any task of the state folder.
type Tasks struct {
	config   Config
	defaults Defaults
	// server is false in a process that runs at most one command.
	server    bool
	pool      *pool.Pool
	history   *history
	sweeper   sweeper
	shell     func() (shell.Shell, error)
	umask     int
	events    events.Source
	terminals *terminal.Set
	user      userEnvironment
	// movedProject is where the project's folder is after a rename.
	movedProject atomic.Pointer[string]
	// saidOnce holds the notes that a process gives only once.
	saidOnce *lru.Cache[string, struct{}]
	// ownPositions is set in a read-only process, whose polls must not move the shared positions.
	ownPositions *lru.Cache[string, store.Position]
	// life ends with Close.
	life context.Context
	end  context.CancelFunc

	mu     sync.Mutex // guards all below
	live   map[string]*Task
	recent *lru.Cache[string, *Task]
	// tracked holds the tasks of which the client last heard that they run.
	tracked map[string]interest
	// starting holds the ids of commands that are admitted but not yet in live.
	starting map[string]bool
}

// NewTasks waits for neither disk nor tmux. A server keeps a spare runner, which
// a process that runs one command has no use for.
func NewTasks(config Config, server bool) *Tasks {
	ts := &Tasks{
		config: config, defaults: config.Defaults(), server: server, history: newHistory(config), umask: syscall.Umask(0o077),
		live: map[string]*Task{}, tracked: map[string]interest{}, starting: map[string]bool{},
		recent: newCache[*Task](recentTasks), saidOnce: newCache[struct{}](64),
		shell: sync.OnceValues(func() (shell.Shell, error) { return shell.Find(config.Shell) }),
		pool: pool.New(pool.Options{
			Home: config.Home, Tmux: config.Tmux, Session: config.TmuxSession(),
			UseTmux: config.Backend != PTY, UsePTY: config.Backend != Tmux, Spare: server, SettingsPath: config.SettingsPath,
		}),
	}
	syscall.Umask(ts.umask)
	ts.terminals = ts.newTerminals()
	if config.ReadOnly {
		ts.ownPositions = newCache[store.Position](512)
	}
	ts.life, ts.end = context.WithCancel(context.Background())
	ts.user.loaded = make(chan struct{})
	if server {
		time.AfterFunc(loginDelay, ts.preloadLogin)
	}
	return ts
}

func newCache[V any](size int) *lru.Cache[string, V] {
	cache, _ := lru.New[string, V](size) // fails only for a size below 1
	return cache
}

// TmuxSession describes the project's tmux session.
func (c Config) TmuxSession() tmux.SessionRequest {
	window := []string{
		"/usr/bin/env", "CUEMUX_HOME=" + string(c.Home), "ALAN_DB_PATH=" + c.Database,
		"CUEMUX_SESSION=" + c.Session, "CUEMUX_IDLE_SESSION=" + c.Limits.IdleSession.String(),
		"CUEMUX_ITERM=" + strconv.FormatBool(!c.NoITerm), "CUEMUX_AGENTS=" + getenv("CUEMUX_AGENTS"), "CUEMUX_CONFIG=" + c.SettingsPath,
	}
	// The shell is there because env would take a path with "=" in it for a variable.
	window = append(window, "/bin/sh", "-c", `exec "$0" "$@"`, thisProgram(), FirstWindowMode)
	return tmux.SessionRequest{Project: c.Project, Name: c.Session, FirstWindow: window}
}

// Events returns the process's one source of events, for tasks and tabs alike.
func (ts *Tasks) Events() *events.Source { return &ts.events }

// Memory returns NEVERHANG and A.L.A.N., with every ended task counted.
func (ts *Tasks) Memory() *memory.Memory {
	ts.history.flush()
	return ts.history.memory
}

// Close lets go of everything. Tasks carry on.
func (ts *Tasks) Close() {
	defer ts.closeLogin()
	defer ts.end()
	var closing sync.WaitGroup
	closing.Go(ts.finishSweep)
	closing.Go(ts.pool.Close)
	closing.Go(ts.history.close)
	closing.Wait()
}

// ErrNoTask means that an id names no task.
var ErrNoTask = errors.New("unknown task")

// Find returns the task with this id, or the one whose id starts so.
func (ts *Tasks) Find(id string) (*Task, error) {
	id = strings.ToLower(strings.TrimSpace(id))
	if id == "" {
		return nil, advice.Errorf("%w: the id is empty", ErrNoTask).Next("%s lists the ids", advice.ListTasks)
	}
	if t := ts.known(id); t != nil && !t.wasRemoved() {
		return t, nil
	}
	switch found := ts.config.Home.Find(id); len(found) {
	case 0:
		return nil, advice.Errorf("%w %.40q", ErrNoTask, id).Next("%s lists the ids", advice.ListTasks)
	case 1:
		return ts.load(found[0])
	default:
		return nil, fmt.Errorf("%q starts the ids of %d tasks, such as %s and %s; give more of it", id, len(found), found[0].ID, found[1].ID)
	}
}

func (ts *Tasks) known(id string) *Task {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if t := ts.live[id]; t != nil {
		return t
	}
	t, _ := ts.recent.Get(id)
	return t
}

// load makes a task of a folder. With a damaged record, its result and output
// can still be read.
func (ts *Tasks) load(folder store.Task) (*Task, error) {
	if t := ts.known(folder.ID); t != nil {
		return t, nil
	}
	record, err := folder.Record()
	if errors.Is(err, store.ErrNewer) || store.Exhausted(err) {
		return nil, err
	} else if err != nil {
		record = store.Record{Command: "(the record is damaged)"}
	}
	record.ID = folder.ID
	return newTask(ts, folder, record), nil
}

// retire moves an ended task of this process's from live to recent.
func (ts *Tasks) retire(t *Task) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	delete(ts.live, t.record.ID)
	ts.recent.Add(t.record.ID, t)
}
