package conductor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"cuemux/orchestrator"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/internal/textfile"
	"cuemux/prompts/agents"
)

// Address names a tab, by its Target or else by its Window and Tab numbers.
type Address = terminal.Address

// Backend names a terminal program that has tabs.
type Backend = terminal.Backend

// The backends.
const (
	Tmux  = terminal.Tmux
	ITerm = terminal.ITerm
)

// Conductor reads and drives tabs. Its methods may run at once, also in several
// processes, which share their records through the state folder.
type Conductor struct {
	config    orchestrator.Config
	tasks     *orchestrator.Tasks
	terminals *terminal.Set

	loading sync.Mutex
	loaded  loadedProfiles // guarded by loading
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
	return &Conductor{config: config, tasks: tasks, terminals: tasks.Terminals()}
}

// find returns the one tab that an address names.
func (c *Conductor) find(ctx context.Context, a Address) (terminal.Terminal, error) {
	return c.terminals.Listing().Find(ctx, a)
}

// profiles reads the user's file on every call, so that an edit applies at once.
// If the file has a mistake, the built-in profiles come with the error.
func (c *Conductor) profiles() (agents.Profiles, error) {
	path, err := orchestrator.EnvPath("CUEMUX_AGENTS", "~/.config/cuemux/agents.toml")
	var source []byte
	if err == nil {
		source, err = textfile.Read(path)
	}
	c.loading.Lock()
	defer c.loading.Unlock()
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
