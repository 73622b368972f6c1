package hosts

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"cuemux/cmd/cuemux/internal/notice"
	"cuemux/orchestrator"
)

// forwarded holds the events that the near side has been sent, and of which no
// reply has told the client yet.
type forwarded struct {
	mu     sync.Mutex // guards events
	events []orchestrator.Event
}

// forwardEvents sends the near side what may wake its client or concern its
// person. It subscribes at once, and works in the background until ctx ends.
func (f *far) forwardEvents(ctx context.Context) {
	// A call that is waiting reports an event within this time, so that it need not be sent.
	const replyTime = 100 * time.Millisecond
	subscription := f.app.Tasks.Events().Subscribe()
	ctx = notice.WithSender(ctx, func(n notice.Notice) { f.respond(response{Notice: &n}) })
	notice.ForWorkers(ctx, f.app)
	go func() {
		defer subscription.Close()
		for {
			events, err := subscription.Next(ctx)
			if err != nil {
				return
			}
			time.Sleep(replyTime)
			for _, e := range events {
				if f.addUnlessReported(e) {
					f.respond(response{Event: &e})
				}
				if e.Kind == orchestrator.Asked && !e.Tab {
					f.announceLater(ctx, e)
				}
			}
		}
	}()
}

func (f *far) addUnlessReported(e orchestrator.Event) bool {
	const most = 1024
	f.forwarded.mu.Lock()
	defer f.forwarded.mu.Unlock()
	if f.app.Tasks.Events().Reported(e.Key) {
		return false
	}
	events := f.forwarded.events
	events = append(events[max(0, len(events)+1-most):], e)
	f.forwarded.events = events
	return true
}

// takeReported returns the forwarded events that a reply has now told of.
func (f *far) takeReported() (reported []orchestrator.Event) {
	f.forwarded.mu.Lock()
	defer f.forwarded.mu.Unlock()
	f.forwarded.events = slices.DeleteFunc(f.forwarded.events, func(e orchestrator.Event) bool {
		isReported := f.app.Tasks.Events().Reported(e.Key)
		if isReported {
			reported = append(reported, e)
		}
		return isReported
	})
	return reported
}

// announceLater sends a notice if a task's prompt stays open. The task's runner
// announces it too, but only on this machine.
func (f *far) announceLater(ctx context.Context, e orchestrator.Event) {
	delay, needed := notice.Delay(e.Waiting)
	prompt, err := strconv.ParseUint(e.ID, 10, 64)
	if !needed || err != nil {
		return
	}
	time.AfterFunc(delay, func() {
		if task, err := f.app.Tasks.Find(e.Subject); err == nil {
			_ = notice.ForTask(ctx, f.app.Config, task, prompt) // it fails only if the task or the link has ended
		}
	})
}

// divideByTracking separates the tasks that the client last saw running from the others.
func (f *far) divideByTracking(ids []string) (open, done []string) {
	for _, id := range ids {
		if f.app.Tasks.IsTracked(id) {
			open = append(open, id)
		} else if id != "" {
			done = append(done, id)
		}
	}
	return open, done
}

// follow takes over the subjects of earlier links, and returns those that are over.
func (f *far) follow(ctx context.Context, subjects map[string]subject) (done []string) {
	for name, s := range subjects {
		if s.Tab && f.app.Conductor.Follow(ctx, name) != nil || !s.Tab && !f.track(name, s.Thread) {
			done = append(done, name)
		}
	}
	return done
}

func (f *far) track(id, thread string) (stillOpen bool) {
	task, err := f.app.Tasks.Find(id)
	return err == nil && task.Track(thread)
}
