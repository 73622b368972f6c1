package tasks

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/guard"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/events"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/memory"
	"cuemux/orchestrator/userenv"
	"cuemux/panes/pool"
	"cuemux/panes/shell"
	"cuemux/store"
)

// recentTasks is how many ended tasks stay in memory. On a full disk that is the
// only place where they are.
const recentTasks = 32

// Parts is what tasks share with the rest of the process.
type Parts struct {
	Guard     *guard.Guard
	Terminals *terminal.Set
	Events    *events.Source
	User      *userenv.Source
}

// Tasks runs a project's commands, and reaches any task of the state folder.
type Tasks struct {
	config    config.Config
	defaults  config.Defaults
	guard     *guard.Guard
	terminals *terminal.Set
	events    *events.Source
	user      *userenv.Source
	pool      *pool.Pool
	history   *history
	news      news
	sweeper   sweeper
	shell     func() (shell.Shell, error)
	umask     int
	once      advice.Once
	// movedProject is where the project's folder is after a rename.
	movedProject atomic.Pointer[string]
	// folderMoves holds, by task, those of the latest commands.
	folderMoves *lru.Cache[string, folderMove]
	// ownPositions is set in a read-only process, whose polls must not move the shared positions.
	ownPositions *lru.Cache[string, store.Position]
	// life ends with Close.
	life context.Context
	end  context.CancelFunc

	mu     sync.Mutex // guards all below
	live   map[string]*Task
	recent *lru.Cache[string, *Task]
	// starting holds the ids of commands that are admitted but not yet in live.
	starting map[string]bool
}

// New waits for neither disk nor tmux. A server keeps a spare runner, which a
// process that runs one command has no use for.
func New(c config.Config, parts Parts) *Tasks {
	// The umask can be read only by setting it. It is put back before anything can start a process.
	umask := syscall.Umask(0o077)
	syscall.Umask(umask)
	ts := &Tasks{
		config: c, defaults: c.Defaults(), history: newHistory(c), umask: umask,
		guard: parts.Guard, terminals: parts.Terminals, events: parts.Events, user: parts.User,
		live: map[string]*Task{}, starting: map[string]bool{}, recent: newCache[*Task](recentTasks), folderMoves: newCache[folderMove](512),
		shell: sync.OnceValues(func() (shell.Shell, error) { return shell.Find(c.Shell) }),
		pool: pool.New(pool.Options{
			Home: c.Home, Tmux: c.Tmux, Session: c.TmuxSession(),
			UseTmux: c.Backend != config.PTY, UsePTY: c.Backend != config.Tmux, Spare: c.Server, SettingsPath: c.SettingsPath,
			Notices: c.Notices, Standby: standbyFor(c),
		}),
	}
	if c.ReadOnly {
		ts.ownPositions = newCache[store.Position](512)
	}
	ts.life, ts.end = context.WithCancel(context.Background())
	if c.Server {
		go ts.sweepOnTime()
	}
	return ts
}

func newCache[V any](size int) *lru.Cache[string, V] {
	cache, _ := lru.New[string, V](size) // fails only for a size below 1
	return cache
}

// Memory returns NEVERHANG and A.L.A.N., with every ended task counted.
func (ts *Tasks) Memory() *memory.Memory {
	ts.history.flush()
	return ts.history.memory
}

// Close lets go of everything. Tasks carry on.
func (ts *Tasks) Close() {
	defer ts.end()
	var closing sync.WaitGroup
	closing.Go(ts.sweepIfDue)
	closing.Go(ts.pool.Close)
	if !ts.pool.HasLender() {
		closing.Go(ts.history.close)
	}
	closing.Wait()
}

// errNoTask means that an id names no task.
var errNoTask = errors.New("unknown task")

// Find returns the task with this id, or the one whose id starts so.
func (ts *Tasks) Find(id string) (*Task, error) {
	id = strings.ToLower(strings.TrimSpace(id))
	if id == "" {
		return nil, advice.Errorf("%w: the id is empty", errNoTask).Next("%s lists the ids", advice.ListTasks)
	}
	if t := ts.known(id); t != nil && !t.wasRemoved() {
		return t, nil
	}
	switch found := ts.config.Home.Find(id); len(found) {
	case 0:
		if unlisted := ts.adoptUnlisted(id); len(unlisted) == 1 {
			return unlisted[0], nil
		}
		return nil, advice.Errorf("%w %.40q", errNoTask, id).Next("%s lists the ids", advice.ListTasks)
	case 1:
		return ts.load(found[0])
	default:
		return nil, fmt.Errorf("%q starts the ids of %d tasks, such as %s and %s; give more of it", id, len(found), ts.ref(found[0].ID), ts.ref(found[1].ID))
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
		if unlisted := ts.adoptUnlisted(folder.ID); len(unlisted) == 1 {
			return unlisted[0], nil
		}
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

func (ts *Tasks) ref(id string) api.Ref { return api.RefTo(id, ts.config.Host) }
