// Package wake starts a turn in the MCP client when something that it has left
// running ends or asks, and no reply has said so.
//
// It promises:
//   - only the client that started this server is addressed, and only in the
//     conversation that is waiting;
//   - a message is cuemux's own wording with ids and states, never outside text;
//   - an event is sent at most once, and events close together share a message;
//   - no reply waits for a route.
//
// To add a client, give its entry in package clients a NewWaker.
package wake

import (
	"cmp"
	"context"
	"sync"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/events"
	"cuemux/orchestrator/tasks"
)

func routeFor(name string, c config.Config) clients.Waker {
	if client := clients.Calling(name); client != nil && client.NewWaker != nil {
		return client.NewWaker(c)
	}
	return nil
}

// Waker wakes one client. It is safe for concurrent use.
type Waker struct {
	config   config.Config
	tasks    *tasks.Tasks
	events   *events.Source
	newRoute func(client string) clients.Waker
	life     context.Context
	stop     context.CancelFunc
	started  sync.Once
	handover handoverFile
	// route is set by the first call, and stays nil for a client that has none.
	route clients.Waker

	mu sync.Mutex // guards all below
	// calls counts the calls in flight, by conversation.
	calls map[string]int
	sent  int
	// way is how the last message went, and failure why it did not.
	way, failure string
}

// New returns a waker, which does nothing before the first call.
func New(config config.Config, tasks *tasks.Tasks, source *events.Source) *Waker {
	w := &Waker{config: config, tasks: tasks, events: source, calls: map[string]int{}}
	w.newRoute = func(client string) clients.Waker { return routeFor(client, config) }
	w.life, w.stop = context.WithCancel(context.Background())
	return w
}

// Begin starts a tool call, and completes its caller with the conversation and with
// whether it will be woken. Nothing is sent to that conversation until end is
// called, since the reply may tell the same.
func (w *Waker) Begin(caller api.Caller) (_ api.Caller, end func()) {
	w.started.Do(func() { w.start(caller.Client) })
	if w.route == nil {
		return caller, func() { w.saveHandover(caller.Client) }
	}
	caller.Thread = w.route.Conversation(caller)
	caller.Wakes = w.State(caller).Promised
	w.count(caller.Thread, 1)
	return caller, func() {
		w.saveHandover(caller.Client)
		w.count(caller.Thread, -1)
	}
}

func (w *Waker) start(client string) {
	if w.config.ReadOnly {
		return
	}
	if w.route = w.newRoute(client); w.route != nil {
		go w.deliver(w.events.Subscribe())
	}
}

func (w *Waker) count(conversation string, change int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls[conversation] += change
	if w.calls[conversation] == 0 {
		delete(w.calls, conversation)
	}
}

func (w *Waker) isInCall(conversation string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.calls[conversation] > 0
}

// State is how waking stands, for zsh_health.
type State struct {
	// Promised says that replies tell the agent that it may end its turn, and Why why not.
	Promised bool   `json:"promised"`
	Why      string `json:"why,omitempty"`
	Sent     int    `json:"sent"`
	// Route is the way that the last message went.
	Route string `json:"route,omitempty"`
	// Problem is set if the last message failed, which makes the server degraded.
	Problem string `json:"-"`
}

// State reports how waking stands for the caller of a call that has begun.
func (w *Waker) State(caller api.Caller) State {
	switch {
	case w.config.ReadOnly:
		return State{Why: "a read-only server starts nothing"}
	case w.route == nil:
		return State{Why: "this client has no way to be woken"}
	}
	status := w.route.Status(caller.Thread)
	w.mu.Lock()
	defer w.mu.Unlock()
	state := State{Sent: w.sent, Route: w.way}
	if w.failure != "" {
		state.Problem = "the last message to wake the agent failed: " + w.failure
	}
	state.Why = cmp.Or(status.Off, state.Problem, status.Unsure)
	state.Promised = state.Why == ""
	return state
}

// send delivers a message. It never retries, since a failure may come after the client has received
// it.
func (w *Waker) send(conversation, text string) {
	const timeLimit = 30 * time.Second
	ctx, cancel := context.WithTimeout(w.life, timeLimit)
	defer cancel()
	way, err := w.route.Send(ctx, conversation, text)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.way, w.failure = way, ""
	if err != nil {
		w.failure = err.Error()
	} else {
		w.sent++
	}
}

// Close ends the waker. What it has not sent is dropped.
func (w *Waker) Close() {
	w.stop()
	w.started.Do(func() {})
	if w.route != nil {
		w.route.Close()
	}
}
