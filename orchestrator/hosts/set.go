package hosts

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cuemux/cmd/cuemux/internal/app"
)

// Options describes the process that uses a Set.
type Options struct {
	Version string
	// Groups names the groups of tools that a server offers; none means all.
	Groups []string
	// Events brings the hosts' events and notices to this process.
	Events bool
}

// Set is the hosts that the settings file names now. A host is contacted only
// when it is first used.
type Set struct {
	app     *app.App
	options Options
	// life ends with Close.
	life context.Context
	end  context.CancelFunc

	mu    sync.Mutex // guards hosts
	hosts map[string]*Host
}

// NewSet touches neither disk nor network.
func NewSet(a *app.App, options Options) *Set {
	s := &Set{app: a, options: options, hosts: map[string]*Host{}}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Names returns the hosts' names, sorted.
func (s *Set) Names() ([]string, error) {
	settings, err := s.app.Config.Settings()
	return slices.Sorted(maps.Keys(settings.Hosts)), err
}

// States returns each host's state, by name.
func (s *Set) States() map[string]State {
	states := map[string]State{}
	names, _ := s.Names()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range names {
		states[name] = Unused
		if h := s.hosts[name]; h != nil {
			states[name] = h.State()
		}
	}
	return states
}

// Get returns a host that is set up, and refuses any other name.
func (s *Set) Get(name string) (*Host, error) {
	settings, err := s.app.Config.Settings()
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

// certainID matches what cannot be a label or a title: a task's id or a pane's.
var certainID = lazyRegexp(`^(%\d+|[0-9a-fA-F]{8})$`)

// lazyRegexp keeps the work of compiling out of the program's start.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// SplitID takes a task's "ID@host" apart. The host is "" for a local id.
func SplitID(address string) (id, host string) {
	at := strings.LastIndexByte(address, '@')
	if at < 0 || strings.TrimSpace(address[at+1:]) == "" {
		return address, ""
	}
	return strings.TrimSpace(address[:at]), strings.TrimSpace(address[at+1:])
}

// SplitTarget is SplitID for a terminal. A tab's label may hold an "@" of its own,
// as in "me@laptop", so only a host that is set up counts, except after an id.
func (s *Set) SplitTarget(address string) (local, host string) {
	if local, host = SplitID(address); host == "" {
		return address, ""
	}
	settings, _ := s.app.Config.Settings() // Get reports a mistake
	_, known := settings.Hosts[host]
	tmuxWindow := local == "" || strings.HasSuffix(local, ":") // @3, or work:@3
	if known && !tmuxWindow || certainID().MatchString(local) {
		return local, host
	}
	return address, ""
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
