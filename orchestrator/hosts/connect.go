package hosts

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator"
	"cuemux/panes/proc"
)

// attempt is one try at connecting, which all callers share.
type attempt struct {
	done chan struct{}
	link *link
	err  error
	// afterFailure means that the attempt before it failed, or its link dropped.
	afterFailure bool
}

// State is what is known of a host without asking it.
type State string

// The states. Down means that the host was last seen dead, and has not answered since.
const (
	Unused     State = "not connected"
	Connecting State = "connecting"
	Connected  State = "connected"
	Down       State = "down"
)

// State never waits.
func (h *Host) State() State {
	h.mu.Lock()
	defer h.mu.Unlock()
	a := h.attempt
	if a == nil {
		return Unused
	}
	select {
	case <-a.done:
		if a.isUsable() {
			return Connected
		}
	default:
		if !a.afterFailure {
			return Connecting
		}
	}
	return Down
}

// isUsable reports whether it is still under way, or gave a link that is up.
func (a *attempt) isUsable() bool {
	select {
	case <-a.done:
		return a.err == nil && a.link.isUp()
	default:
		return true
	}
}

// failure returns why an attempt that is not usable failed, or lost its link.
func (a *attempt) failure() error {
	if a.err != nil {
		return a.err
	}
	return a.link.cause
}

func (a *attempt) close() {
	if <-a.done; a.err == nil {
		a.link.close()
	}
}

func newHost(s *Set, name string) *Host {
	return &Host{
		Name: name, set: s, client: rand.Text(), follower: newFollower(),
		settling: make(chan struct{}, 1), signingIn: make(chan struct{}, 1),
	}
}

// configure takes the host's current settings. A change ends the link.
func (h *Host) configure(settings orchestrator.HostSettings) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if reflect.DeepEqual(settings, h.settings) {
		return
	}
	if h.attempt != nil {
		go h.attempt.close()
	}
	h.settings, h.attempt = settings, nil
}

// Settings returns the host's entry in the settings file.
func (h *Host) Settings() orchestrator.HostSettings {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.settings
}

func (h *Host) disconnect() {
	h.mu.Lock()
	a := h.attempt
	h.attempt = nil
	h.mu.Unlock()
	if a != nil {
		a.close()
	}
}

// connect returns the link, and makes one if there is none. It asks nobody
// anything. When ctx ends first, the attempt goes on for later callers.
func (h *Host) connect(ctx context.Context) (*link, error) {
	h.mu.Lock()
	a := h.attempt
	if a == nil || !a.isUsable() {
		afterSilence := a != nil && errors.Is(a.failure(), errSilent)
		a = &attempt{done: make(chan struct{}), afterFailure: a != nil}
		h.attempt = a
		go func(settings orchestrator.HostSettings) {
			defer close(a.done)
			if a.link, a.err = h.dial(settings, afterSilence); a.err != nil {
				a.err = fmt.Errorf("host %s cannot be used: %w", h.Name, a.err)
			}
		}(h.settings)
	}
	h.mu.Unlock()
	select {
	case <-a.done:
		return a.link, a.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// dial makes a link. A ControlMaster takes longer than we do to notice that its
// connection is dead, so after a silence the host is tried without one first.
func (h *Host) dial(settings orchestrator.HostSettings, afterSilence bool) (*link, error) {
	timeout, err := silenceLimit()
	if err != nil {
		return nil, err
	}
	options, config := h.set.options, h.set.app.Config
	origin, _ := proc.Self() // without it, the far side just finds no such process
	greeting := hello{
		Protocol: protocol, Version: options.Version, Client: h.client, Dir: settings.Dir, Heartbeat: timeout / heartbeats, Events: options.Events,
		Peer: Peer{
			Host: h.Name, Origin: origin, Groups: options.Groups,
			Preset: config.Preset, MaxWait: config.MaxWait, ReadOnly: config.ReadOnly,
		},
	}
	open := func(argv []string) (*link, error) { return dial(h.set.life, argv, greeting, timeout, h.receive) }
	if settings.SSH == "" {
		return open(slices.Concat(settings.Command, []string{"sh"}))
	}
	batch := []string{"-T", "-o", "BatchMode=yes", "-o", "ControlMaster=no"}
	if afterSilence {
		l, err := open(sshCommand(settings, append(batch, "-S", "none"), "sh"))
		if !errors.Is(err, errNeedsSignIn) {
			return l, err
		}
	}
	return open(sshCommand(settings, append(batch, h.viaSignIn(settings)...), "sh"))
}

const timeoutVariable, defaultTimeout = "CUEMUX_HOST_TIMEOUT", 15 * time.Second

// heartbeats is how many the host sends within the timeout.
const heartbeats = 3

// silenceLimit returns how long a host may send nothing before it counts as dead.
func silenceLimit() (time.Duration, error) {
	text := strings.TrimSpace(os.Getenv(timeoutVariable))
	if text == "" {
		return defaultTimeout, nil
	}
	timeout, err := orchestrator.ParseSeconds(text)
	if err != nil || timeout < time.Second {
		return 0, fmt.Errorf("%s is %.40q; give 1 or more seconds", timeoutVariable, text)
	}
	return timeout, nil
}
