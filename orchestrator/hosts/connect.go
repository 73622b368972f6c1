package hosts

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"cuemux/orchestrator/config"
	"cuemux/panes/proc"
	"cuemux/store"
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

func (h *Host) end(a *attempt) {
	if <-a.done; a.err == nil {
		a.link.close(h.takeReceived())
	}
}

func newHost(s *Set, name string) *Host {
	return &Host{
		Name: name, set: s, client: rand.Text(), follower: newFollower(),
		settling: make(chan struct{}, 1), signingIn: make(chan struct{}, 1),
	}
}

// configure takes the host's current settings. A change ends the link.
func (h *Host) configure(settings config.HostSettings) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if reflect.DeepEqual(settings, h.settings) {
		return
	}
	if h.attempt != nil {
		go h.end(h.attempt)
	}
	h.settings, h.attempt = settings, nil
}

// Settings returns the host's entry in the settings file.
func (h *Host) Settings() config.HostSettings {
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
		h.end(a)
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
		go func(settings config.HostSettings) {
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
func (h *Host) dial(settings config.HostSettings, afterSilence bool) (*link, error) {
	options, config := h.set.options, h.set.local.Config
	timeout := config.HostTimeout
	origin, _ := proc.Self() // without it, the far side just finds no such process
	greeting := hello{
		Protocol: protocol, Version: options.Version, Client: h.client, Dir: settings.Dir, Heartbeat: timeout / heartbeats, Events: options.Events,
		peer: peer{
			Host: h.Name, Origin: origin, Machine: store.ThisMachine(),
			Preset: config.Preset, MaxWait: config.MaxWait, ReadOnly: config.ReadOnly,
		},
	}
	open := func(argv []string) (*link, error) {
		l, err := dial(h.set.life, argv, greeting, timeout, h.receive)
		if err == nil {
			err = h.abandonOthers(l)
		}
		return l, err
	}
	if settings.SSH == "" {
		return open(slices.Concat(settings.Command, []string{"sh"}))
	}
	// With ControlPersist, ssh would discard what a jump host says about a refusal.
	batch := []string{"-T", "-o", "BatchMode=yes", "-o", "ControlMaster=no", "-o", "ControlPersist=no"}
	if afterSilence {
		l, err := open(sshCommand(settings, append(batch, "-S", "none"), "sh"))
		if !errors.Is(err, errNeedsSignIn) {
			return l, err
		}
	}
	// A connection takes only so many sessions (sshd's MaxSessions), so there may be several.
	masters, _, _ := h.signIns(settings)
	for _, socket := range masters {
		if l, err := open(sshCommand(settings, append(batch, via(socket)...), "sh")); !errors.Is(err, errNeedsSignIn) {
			return l, err
		}
	}
	return open(sshCommand(settings, batch, "sh")) // through the person's own ControlMaster, if any
}

// heartbeats is how many heartbeats the host sends within one timeout.
const heartbeats = 3
