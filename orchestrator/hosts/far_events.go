package hosts

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"cuemux/orchestrator/internal/events"
	"cuemux/orchestrator/notify/notice"
)

// forwarded holds the events that the near side has been sent, and of which no
// reply has told the client yet.
type forwarded struct {
	mu     sync.Mutex // guards events
	events []events.Event
}

// forwardEvents sends the near side what may wake its client or concern its
// person. It subscribes at once, and works in the background until ctx ends.
func (f *far) forwardEvents(ctx context.Context) {
	// A call that is waiting reports an event within this time, so that it need not be sent.
	const replyTime = 100 * time.Millisecond
	subscription := f.local.Events.Subscribe()
	notice.ForWorkers(ctx, f.sendNotice, f.local)
	go func() {
		defer subscription.Close()
		for {
			news, err := subscription.Next(ctx)
			if err != nil {
				return
			}
			time.Sleep(replyTime)
			for _, e := range news {
				if f.addUnlessReported(e) {
					f.respond(response{Event: &e})
				}
				if e.Kind == events.Asked && !e.Tab {
					f.announceLater(ctx, e)
				}
			}
		}
	}()
}

// sendNotice hands a notice to the near side, where the person is.
func (f *far) sendNotice(_ context.Context, n notice.Notice) error {
	f.respond(response{Notice: &n})
	return nil
}

func (f *far) addUnlessReported(e events.Event) bool {
	const most = 1024
	f.forwarded.mu.Lock()
	defer f.forwarded.mu.Unlock()
	if !f.local.Events.IsNews(e.Key) {
		return false
	}
	f.forwarded.events = append(f.forwarded.events[max(0, len(f.forwarded.events)+1-most):], e)
	return true
}

// takeReported returns the forwarded events that a reply has now told of.
func (f *far) takeReported() (reported []events.Event) {
	f.forwarded.mu.Lock()
	defer f.forwarded.mu.Unlock()
	f.forwarded.events = slices.DeleteFunc(f.forwarded.events, func(e events.Event) bool {
		isReported := !f.local.Events.IsNews(e.Key)
		if isReported {
			reported = append(reported, e)
		}
		return isReported
	})
	return reported
}

// announceLater sends a notice if a task's prompt stays open. The task's runner
// announces it too, but only on this machine.
func (f *far) announceLater(ctx context.Context, e events.Event) {
	delay, needed := notice.Delay(f.local.Config, e.Waiting)
	prompt, err := strconv.ParseUint(e.ID, 10, 64)
	if !needed || err != nil {
		return
	}
	time.AfterFunc(delay, func() {
		if task, err := f.local.Tasks.Find(e.Subject); err == nil {
			_ = notice.ForTask(ctx, f.sendNotice, task, prompt) // it fails only if the task or the link has ended
		}
	})
}

// divideByTracking separates the tasks that the client last saw running from the others.
func (f *far) divideByTracking(ids []string) (open, done []string) {
	for _, id := range ids {
		if _, tracked := f.local.Events.Tracked(id); tracked {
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
		if s.Tab && !f.local.Conductor.Follow(ctx, name) || !s.Tab && !f.track(name, s.Thread) {
			done = append(done, name)
		}
	}
	return done
}

func (f *far) track(id, thread string) (stillOpen bool) {
	task, err := f.local.Tasks.Find(id)
	return err == nil && task.Track(thread)
}
