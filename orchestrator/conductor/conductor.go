package conductor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/orchestrator"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/internal/textfile"
	"cuemux/prompts/agents"
)

// Conductor reads and drives tabs. Its methods may run at once, also in several
// processes, which share their records through the state folder.
type Conductor struct {
	config    orchestrator.Config
	tasks     *orchestrator.Tasks
	terminals *terminal.Set

	// shownQuestions holds, by tab, the id of the question that a reply last showed.
	shownQuestions *lru.Cache[string, string]
	// questions counts, by tab, the questions that this process has seen come and go.
	questions *lru.Cache[string, questionCount]
	// returned holds the turns whose answers a reply of this process has returned.
	returned *lru.Cache[string, struct{}]

	mu        sync.Mutex // guards all below
	loaded    loadedProfiles
	followers map[string]*follower
	// holds counts, by tab, the calls that may still report its events.
	holds map[string]int
}

type loadedProfiles struct {
	source   []byte
	profiles agents.Profiles
	mistake  error
}

// New returns a conductor for a process that runs no tasks of its own.
func New(config orchestrator.Config) *Conductor {
	return NewWithTasks(config, orchestrator.NewTasks(config, false))
}

// NewWithTasks returns a conductor that shares its terminals, rules and events
// with tasks. It touches nothing until it is used.
func NewWithTasks(config orchestrator.Config, tasks *orchestrator.Tasks) *Conductor {
	const remembered = 1024
	c := &Conductor{config: config, tasks: tasks, terminals: tasks.Terminals(), followers: map[string]*follower{}, holds: map[string]int{}}
	c.shownQuestions, _ = lru.New[string, string](remembered) // fails only for a size below 1
	c.questions, _ = lru.New[string, questionCount](remembered)
	c.returned, _ = lru.New[string, struct{}](remembered)
	return c
}

// find returns the one tab that an address names.
func (c *Conductor) find(ctx context.Context, a Address) (terminal.Terminal, error) {
	return c.terminals.Listing().Find(ctx, a.ofTerminal())
}

// profiles reads the user's file on every call, so that an edit applies at once.
// If the file has a mistake, the built-in profiles come with the error.
func (c *Conductor) profiles() (agents.Profiles, error) {
	path, err := orchestrator.EnvPath("CUEMUX_AGENTS", "~/.config/cuemux/agents.toml")
	var source []byte
	if err == nil {
		source, err = textfile.Read(path)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if l := &c.loaded; l.profiles == nil || !bytes.Equal(l.source, source) {
		l.source = source
		if l.profiles, l.mistake = agents.Load(source); l.mistake != nil {
			l.profiles, _ = agents.Load(nil)
		}
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = c.loaded.mistake
	}
	if err != nil {
		err = fmt.Errorf("%s: %w; until it is fixed, built-in profiles apply and nothing is dispatched", path, err)
	}
	return c.loaded.profiles, err
}
