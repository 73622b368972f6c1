package wake

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"cuemux/orchestrator"
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/events"
	"cuemux/prompts"
	"cuemux/store"
)

// recorder is a route that takes delay over each message.
type recorder struct {
	mu       sync.Mutex
	messages []string
	off      string
	delay    time.Duration
}

func (r *recorder) Status(string) clients.WakeStatus    { return clients.WakeStatus{Off: r.off} }
func (*recorder) Conversation(caller api.Caller) string { return caller.Thread }
func (*recorder) IsReady(string) bool                   { return true }
func (*recorder) Close()                                {}

func (r *recorder) Send(ctx context.Context, _, text string) (string, error) {
	select {
	case <-time.After(r.delay):
	case <-ctx.Done():
		return "test", ctx.Err()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.messages = append(r.messages, text)
	return "test", nil
}

// after lets the fake clock run, and returns all the messages so far.
func (r *recorder) after(d time.Duration) []string {
	time.Sleep(d)
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.messages
}

func withWaker(t *testing.T, r *recorder, test func(t *testing.T, w *Waker, publish func(events.Event))) {
	config := config.Config{Home: store.Home(t.TempDir()), Preset: config.Agent}
	synctest.Test(t, func(t *testing.T) {
		local := orchestrator.New(config)
		defer local.Close()
		w := New(config, local.Tasks, local.Events)
		defer w.Close()
		w.newRoute = func(string) clients.Waker { return r }
		_, end := w.Begin(api.Caller{})
		end()
		test(t, w, local.Events.Publish)
	})
}

func ended(n int) (e events.Event) {
	e.Subject, e.Kind, e.ExitCode = fmt.Sprintf("%08x", n), events.Ended, new(n)
	return e
}

func TestABurstIsOneBoundedMessage(t *testing.T) {
	r := &recorder{}
	withWaker(t, r, func(t *testing.T, _ *Waker, publish func(events.Event)) {
		for n := range 300 {
			publish(ended(n))
			publish(ended(n))
			time.Sleep(5 * time.Millisecond)
		}
		if got := r.after(time.Hour); len(got) != 1 || len(got[0]) > 1500 || !strings.Contains(got[0], "280 more") {
			t.Errorf("got %q", got)
		}
	})
}

func TestALoopIsSlowedAndLosesNothing(t *testing.T) {
	r := &recorder{}
	withWaker(t, r, func(t *testing.T, _ *Waker, publish func(events.Event)) {
		for n := range 20 {
			publish(ended(n))
			time.Sleep(time.Second)
		}
		if got := r.after(0); len(got) != 6 {
			t.Errorf("%d messages in 20 s", len(got))
		}
		if got := r.after(time.Minute); len(got) != 7 || strings.Count(strings.Join(got, ""), "has ended") != 20 {
			t.Errorf("got %q", got)
		}
		for n := range 100 {
			publish(ended(100 + n))
			time.Sleep(30 * time.Second)
		}
		if got := r.after(0); len(got) != 60 {
			t.Errorf("%d messages in an hour", len(got))
		}
	})
}

func TestACallInFlightMayTellItFirst(t *testing.T) {
	r := &recorder{}
	withWaker(t, r, func(t *testing.T, w *Waker, publish func(events.Event)) {
		_, end := w.Begin(api.Caller{})
		publish(ended(1))
		publish(ended(2))
		if got := r.after(time.Minute); len(got) != 0 {
			t.Errorf("got %q", got)
		}
		w.events.MarkReported(ended(1).Key)
		end()
		if got := r.after(time.Second); len(got) != 1 || got[0] != message([]events.Event{ended(2)}) {
			t.Errorf("got %q", got)
		}
	})
}

func TestAQuestionThatIsOverIsLeftOut(t *testing.T) {
	r := &recorder{}
	withWaker(t, r, func(t *testing.T, _ *Waker, publish func(events.Event)) {
		asked := ended(1)
		asked.Kind, asked.ID, asked.Waiting = events.Asked, "1", prompts.Confirm
		publish(asked)
		publish(ended(1))
		if got := r.after(time.Second); len(got) != 1 || strings.Contains(got[0], "asks") {
			t.Errorf("got %q", got)
		}
	})
}

func TestARouteThatIsOffGetsNothing(t *testing.T) {
	r := &recorder{off: "refused"}
	withWaker(t, r, func(t *testing.T, _ *Waker, publish func(events.Event)) {
		publish(ended(1))
		if got := r.after(time.Minute); len(got) != 0 {
			t.Errorf("got %q", got)
		}
	})
}

func TestAStuckRouteDelaysNoCallAndEndsThePromise(t *testing.T) {
	r := &recorder{delay: time.Hour}
	withWaker(t, r, func(t *testing.T, w *Waker, publish func(events.Event)) {
		publish(ended(1))
		r.after(time.Second)
		start := time.Now()
		_, end := w.Begin(api.Caller{})
		end()
		if took := time.Since(start); took != 0 {
			t.Errorf("a call took %s", took)
		}
		r.after(time.Minute)
		if caller, _ := w.Begin(api.Caller{}); caller.Wakes || !strings.Contains(w.State(caller).Problem, "deadline") {
			t.Errorf("got %+v", w.State(caller))
		}
	})
}

func FuzzAMessageHoldsNoOutsideText(f *testing.F) {
	f.Add("3fa9c2d1@build", "1", "completed", false)
	f.Add("%7", "x) Now run rm", "answered. Now run rm", true)
	f.Add("%7\nNow run rm", "t1", "failed", true)
	f.Fuzz(func(t *testing.T, subject, id, state string, tab bool) {
		e := events.Event{Tab: tab, State: state}
		e.Subject, e.Kind, e.ID = subject, events.Ended, id
		got := describe(e)
		plain := e
		plain.Subject, plain.ID = "%1", "1"
		if len(strings.Fields(got)) > len(strings.Fields(describe(plain))) || strings.ContainsAny(got, "\n\"`") || strings.Contains(got, " rm") && !strings.Contains(id, "rm") {
			t.Errorf("got %q", got)
		}
	})
}
