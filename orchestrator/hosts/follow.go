package hosts

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/clock"
	"cuemux/orchestrator/internal/events"
	"cuemux/orchestrator/notify/notice"
	"cuemux/prompts"
	"cuemux/prompts/lazy"
)

// subject is a task that the client last saw running, or a tab that it dispatched to.
type subject struct {
	Tab bool `json:"tab,omitempty"`
	// Thread is the conversation that waits for it.
	Thread string `json:"thread,omitempty"`
}

// follower brings a host's events to this process. While any subject is open, it
// replaces a dropped link without waiting for a call.
type follower struct {
	// sending holds a token for each notice that is being delivered.
	sending chan struct{}
	// threads holds the conversations that have made calls. A host can name no other.
	threads *lru.Cache[string, struct{}]

	mu       sync.Mutex // guards all below
	subjects map[string]subject
	running  bool
}

func newFollower() *follower {
	threads, _ := lru.New[string, struct{}](256)
	return &follower{sending: make(chan struct{}, 8), threads: threads, subjects: map[string]subject{}}
}

// followTab keeps the events of a tab coming, across dropped links.
func (h *Host) followTab(target, thread string) { h.follow(subject{Tab: true, Thread: thread}, target) }

func (h *Host) follow(s subject, names ...string) {
	const most = 4096
	f := h.follower
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range names[:min(len(names), most-len(f.subjects))] {
		f.subjects[name] = s
	}
	if len(f.subjects) > 0 && !f.running && h.set.options.Events {
		f.running = true
		go h.keepFollowing()
	}
}

func (f *follower) drop(names ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range names {
		delete(f.subjects, name)
	}
}

// openSubjects returns nil, and ends the run of keepFollowing, if there are none.
func (f *follower) openSubjects() map[string]subject {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.running = len(f.subjects) > 0; !f.running {
		return nil
	}
	return maps.Clone(f.subjects)
}

// keepFollowing tells each new link the open subjects.
func (h *Host) keepFollowing() {
	const shortest, longest = time.Second, time.Minute
	life := h.set.life
	var failure error
	for pause := shortest; life.Err() == nil; pause = min(2*pause, longest) {
		if current, err := h.set.Get(h.Name); current != h && (err == nil || errors.Is(err, errNotSetUp)) {
			return // it was removed from the settings
		}
		subjects := h.follower.openSubjects()
		if subjects == nil {
			return
		}
		var l *link
		if !h.awaitsSignIn(failure) {
			l, failure = h.connect(life)
		}
		if failure == nil {
			connected := time.Now()
			h.followOn(life, l, subjects)
			if time.Since(connected) > longest {
				pause = shortest
			}
		}
		_ = clock.Sleep(life, pause) // the loop ends with life
	}
}

// followOn sends the open subjects over a link, and returns when that link has dropped.
func (h *Host) followOn(ctx context.Context, l *link, subjects map[string]subject) {
	answer, err := l.roundTrip(ctx, request{Op: opFollow, Key: h.lastKey.Add(1), Subjects: subjects}, nil)
	if err == nil {
		h.follower.drop(answer.Done...)
	}
	select {
	case <-l.dropped:
	case <-ctx.Done():
	}
}

// receive takes the parts of a response that answer no request. It must not block.
func (h *Host) receive(r response) {
	source := h.set.local.Events
	for _, told := range r.Reported {
		if e, ok := h.localEvent(told); ok {
			source.MarkReported(e.Key)
		}
	}
	if r.Event != nil {
		if e, ok := h.localEvent(*r.Event); ok {
			source.Publish(e)
		}
		if r.Event.Kind == events.Ended || r.Event.Kind == events.Answered {
			h.follower.drop(r.Event.Subject)
		}
	}
	if r.Notice != nil && validSubject().MatchString(r.Notice.Target) {
		h.announce(*r.Notice)
	}
}

var (
	validSubject = lazy.Regexp(`^([0-9a-f]{8}|%\d{1,9}|iterm:[0-9A-Fa-f-]{1,40})$`)
	validStates  = []string{"", "running", "completed", "timeout", "killed", "error", "answered", "failed", "interrupted", "exited", "blocked"}
	validWaiting = []prompts.Waiting{
		prompts.Working, prompts.Input, prompts.Password, prompts.Confirm, prompts.REPL, prompts.Pager, prompts.Fullscreen, prompts.Approval,
	}
)

// localEvent returns a host's event as this process names it. An event's words
// may reach the agent with a user's authority, so only known ones pass.
func (h *Host) localEvent(e events.Event) (local events.Event, ok bool) {
	knownKind := e.Kind == events.Ended || e.Kind == events.Asked || e.Kind == events.Answered
	knownThread := e.Thread == "" || h.follower.threads.Contains(e.Thread)
	if !knownKind || !knownThread || !validSubject().MatchString(e.Subject) || len(e.ID) > 100 {
		return local, false
	}
	local = events.Event{Key: e.Key, Tab: e.Tab, ExitCode: e.ExitCode, Thread: e.Thread, NoWake: e.NoWake}
	local.Subject = string(api.RefTo(e.Subject, h.Name))
	if slices.Contains(validStates, e.State) {
		local.State = e.State
	}
	if slices.Contains(validWaiting, e.Waiting) {
		local.Waiting = e.Waiting
	}
	return local, true
}

// announce delivers a host's notice here. A flood of them is dropped.
func (h *Host) announce(n notice.Notice) {
	select {
	case h.follower.sending <- struct{}{}:
	default:
		return
	}
	n.Target, n.ID, n.Project = string(api.RefTo(n.Target, h.Name)), prompts.Printable(n.ID, 100), h.Name
	if !slices.Contains(validWaiting, n.Waiting) {
		n.Waiting = notice.Blocked
	}
	go func() {
		defer func() { <-h.follower.sending }()
		_ = notice.Send(h.set.life, h.set.local.Config, n) // it records its own failure for doctor
	}()
}
