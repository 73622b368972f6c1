package hosts

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/orchestrator"
)

// Options describes the process that uses a Set.
type Options struct {
	Version string
	// Events brings the hosts' events and notices to this process.
	Events bool
}

// Set is this machine and the hosts that the settings file names now. As an
// [api.Machine] it gives each request to the one that it names. A host is contacted
// only when it is first used.
type Set struct {
	local   *orchestrator.Local
	options Options
	// taskHosts maps the ids of recent remote tasks to their hosts, so that an id
	// also works without its "@host".
	taskHosts   *lru.Cache[string, string]
	undelivered undelivered
	// life ends with Close.
	life context.Context
	end  context.CancelFunc

	mu    sync.Mutex // guards hosts
	hosts map[string]*Host
}

// NewSet touches neither disk nor network.
func NewSet(local *orchestrator.Local, options Options) *Set {
	s := &Set{local: local, options: options, hosts: map[string]*Host{}}
	s.taskHosts, _ = lru.New[string, string](4096) // fails only for a size below 1
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Names returns the hosts' names, sorted.
func (s *Set) Names() ([]string, error) {
	settings, err := s.local.Config.Settings()
	return slices.Sorted(maps.Keys(settings.Hosts)), err
}

// states returns each host's state, by name.
func (s *Set) states() map[string]string {
	states := map[string]string{}
	names, _ := s.Names()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range names {
		states[name] = string(Unused)
		if h := s.hosts[name]; h != nil {
			states[name] = string(h.State())
		}
	}
	return states
}

// Get returns a host that is set up, and refuses any other name.
func (s *Set) Get(name string) (*Host, error) {
	settings, err := s.local.Config.Settings()
	if err != nil {
		return nil, err
	}
	wanted, found := settings.Hosts[name]
	s.mu.Lock()
	defer s.mu.Unlock()
	h := s.hosts[name]
	if !found {
		if h != nil {
			delete(s.hosts, name)
			go h.disconnect()
		}
		return nil, notSetUp(name, slices.Sorted(maps.Keys(settings.Hosts)))
	}
	if h == nil {
		h = newHost(s, name)
		s.hosts[name] = h
	}
	h.configure(wanted)
	return h, nil
}

var errNotSetUp = errors.New("is not set up")

func notSetUp(name string, names []string) error {
	const most = 20
	known := "none is"
	if len(names) > 0 {
		known = "the hosts are " + strings.Join(names[:min(len(names), most)], ", ")
	}
	if len(names) > most {
		known += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return fmt.Errorf("host %.64q %w (%s), so nothing was done; the person adds one with `cuemux host add`", name, errNotSetUp, known)
}

// Close ends all links. Tasks on the hosts carry on.
func (s *Set) Close() {
	s.end()
	s.mu.Lock()
	defer s.mu.Unlock()
	var closing sync.WaitGroup
	for _, h := range s.hosts {
		closing.Go(h.disconnect)
	}
	closing.Wait()
}
