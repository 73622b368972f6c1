package conductor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/guard"
	"cuemux/orchestrator/internal/events"
	"cuemux/orchestrator/internal/roster"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/repl"
	"cuemux/orchestrator/userenv"
	"cuemux/prompts/agents"
	"cuemux/store/textfile"
)

// Conductor reads and drives tabs. Its methods may run at once, also in several
// processes, which share their records through the state folder.
type Conductor struct {
	config    config.Config
	guard     *guard.Guard
	events    *events.Source
	repls     *repl.Driver
	roster    *roster.Roster
	user      *userenv.Source
	mask      func(string) string
	terminals *terminal.Set

	mu        sync.Mutex // guards all below
	loaded    loadedProfiles
	followers map[string]*follower
	// holds counts, by tab, the calls in progress that may report its events themselves.
	holds map[string]int
}

type loadedProfiles struct {
	source   []byte
	profiles agents.Profiles
	mistake  error
}

// Parts is what the conductor shares with the rest of the process.
type Parts struct {
	Guard     *guard.Guard
	Terminals *terminal.Set
	Events    *events.Source
	REPLs     *repl.Driver
	Roster    *roster.Roster
	User      *userenv.Source
	// Mask hides the secrets in what is to be stored.
	Mask func(string) string
}

// New returns a conductor. It touches nothing until it is used.
func New(c config.Config, parts Parts) *Conductor {
	return &Conductor{
		config: c, guard: parts.Guard, terminals: parts.Terminals, events: parts.Events, repls: parts.REPLs, mask: parts.Mask,
		roster: parts.Roster, user: parts.User, followers: map[string]*follower{}, holds: map[string]int{},
	}
}

// find returns the one tab that an address names.
func (c *Conductor) find(ctx context.Context, a api.Address) (terminal.Terminal, error) {
	return c.terminals.Listing().Find(ctx, a)
}

// Profiles reads the user's file on every call, so that an edit applies at once.
// If the file has a mistake, the built-in profiles come with the error.
func (c *Conductor) Profiles() (agents.Profiles, error) {
	path := c.config.AgentsPath
	source, err := textfile.Read(path)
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
