package memory

import (
	"cmp"
	"hash/maphash"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/store"
	"cuemux/store/history"
)

// Run is a command that is about to start, or has.
type Run struct {
	TaskID, Project, Command string
	// Timeout is 0 for a background task.
	Timeout time.Duration
	// WhenStuck says that Timeout counts only time without a sign of life.
	WhenStuck bool
	// TimeoutChosen says that Timeout is no default, and LongestTimeout is the most
	// that a caller can choose, or 0. Only Admit reads them.
	TimeoutChosen  bool
	LongestTimeout time.Duration
}

// Outcome is how a run ended.
type Outcome struct {
	Run
	Started  time.Time
	Duration time.Duration
	ExitCode int
	// WasWaiting says that the command was waiting for input when it timed out.
	TimedOut, Killed, WasWaiting bool
}

// Memory is one process's view of the shared history. It is safe for
// concurrent use.
type Memory struct {
	db      history.DB
	project history.Digest
	now     func() time.Time
	// shapes is keyed by hash, so that it keeps no 8 MB command alive.
	shapes *lru.Cache[uint64, shape]
	seed   maphash.Seed
	// loading counts the reads in the background. Nothing but a test waits for them.
	loading sync.WaitGroup

	mu    sync.Mutex // guards the rest of this group; never held while waiting for a file
	watch history.Watch
	// own holds what this process has seen of circuits, recorded or not.
	own []history.Circuit
	// trials is used when the trials that all processes share cannot be written.
	trials []history.Trial
	recent *lru.Cache[history.Key, *recentRuns]
	told   *lru.Cache[toldNote, struct{}]
	// recordErr is the failure of the last Record, whose outcomes still wait.
	recordErr error

	importing   sync.Mutex // guards the rest of this group, and is held during an import
	importTried time.Time
	importErr   error
}

// New returns the memory as one project sees it, and touches no file. database
// is the value of ALAN_DB_PATH; empty means a file in home.
func New(home store.Home, project, database string) *Memory {
	db := history.DB(cmp.Or(database, home.Path("alan.db")))
	return &Memory{
		db:      db,
		project: history.DigestOf(project),
		now:     time.Now,
		shapes:  newCache[uint64, shape](),
		seed:    maphash.MakeSeed(),
		watch:   history.Watch{DB: db},
		recent:  newCache[history.Key, *recentRuns](),
		told:    newCache[toldNote, struct{}](),
	}
}

func newCache[K comparable, V any]() *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](1024) // fails only for a size below 1
	return cache
}

// shape is all that the memory keeps of a command.
type shape struct {
	pattern, command history.Digest
	// text is the start of the pattern.
	text string
}

func shapeOf(command string) shape {
	const longest, shown = 4096, 120
	pattern := shellcmd.Pattern(command)
	s := shape{pattern: history.DigestOf(pattern), text: clip(pattern, shown)}
	// The command is redacted before it is hashed, since a weak password could be guessed from its
	// digest. A long command is mostly code, which its pattern keeps, so the pattern's digest serves.
	if s.command = s.pattern; len(command) <= longest {
		s.command = history.DigestOf(shellcmd.Redact(command))
	}
	return s
}

func (m *Memory) shape(command string) shape {
	hash := maphash.String(m.seed, command)
	s, cached := m.shapes.Get(hash)
	if !cached {
		s = shapeOf(command)
		m.shapes.Add(hash, s)
	}
	return s
}

func (m *Memory) key(run Run) history.Key {
	return history.Key{Project: history.DigestOf(run.Project), Pattern: m.shape(run.Command).pattern}
}

func keyOf(run history.Run) history.Key {
	return history.Key{Project: run.Project, Pattern: run.Pattern}
}

// stored returns an outcome in the database's terms, and its pattern's text.
func (m *Memory) stored(o Outcome) (run history.Run, text string) {
	s := m.shape(o.Command)
	run = history.Run{
		Task: o.TaskID, Project: history.DigestOf(o.Project), Pattern: s.pattern, Command: s.command,
		// Round drops the monotonic reading, which stands still while a laptop sleeps.
		Ended: o.Started.Add(o.Duration).Round(0), Duration: o.Duration,
		ExitCode: o.ExitCode, Background: o.Timeout == 0,
	}
	switch {
	case o.Killed, o.TimedOut && run.Background:
		run.Ending = history.Killed
	case o.TimedOut && o.WasWaiting:
		run.Ending = history.Unanswered
	case o.TimedOut:
		run.Ending = history.TimedOut
	}
	return run, s.text
}

func clip(text string, runes int) string {
	for i := range text {
		if runes--; runes < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
