package wake

import (
	"context"
	"slices"
	"strconv"
	"time"

	"cuemux/orchestrator/internal/events"
	"cuemux/panes/runner"
	"cuemux/prompts"
)

const (
	// A message waits until no event has come for burstGap, but no longer than longestBurst.
	burstGap, longestBurst = 200 * time.Millisecond, 2 * time.Second
	// recheck is how often a message that is held back is considered again.
	recheck = 250 * time.Millisecond
	// mostHeld bounds the events that wait. The oldest go first.
	mostHeld = 1024
)

// rateLimits stop a loop in which each turn starts something that ends at once.
// A message over a limit is delayed, not dropped.
var rateLimits = []struct {
	messages int
	per      time.Duration
}{{6, time.Minute}, {60, time.Hour}}

type subscription interface {
	Next(ctx context.Context) ([]events.Event, error)
	Close()
}

// deliver turns events into messages until the waker is closed.
func (w *Waker) deliver(incoming subscription) {
	defer incoming.Close()
	var held []events.Event
	var sentAt []time.Time
	for w.life.Err() == nil {
		held = append(held, w.gather(incoming, len(held) > 0)...)
		held = w.stillNews(held[max(0, len(held)-mostHeld):])
		for _, conversation := range conversationsOf(held) {
			isForIt := func(e events.Event) bool { return e.Thread == conversation }
			if w.route.Status(conversation).Off == "" {
				if isOverRate(sentAt) || !w.route.IsReady(conversation) || w.isInCall(conversation) {
					continue
				}
				// A call may have ended, and told some of it, since the check above.
				news := slices.DeleteFunc(w.stillNews(held), func(e events.Event) bool { return !isForIt(e) })
				if len(news) > 0 {
					w.send(conversation, message(news))
					sentAt = append(sentAt[max(0, len(sentAt)-rateLimits[len(rateLimits)-1].messages):], time.Now())
				}
			}
			held = slices.DeleteFunc(held, isForIt)
		}
	}
}

// gather waits for a burst of events. If some are held already, it waits only briefly.
func (w *Waker) gather(incoming subscription, holding bool) (burst []events.Event) {
	next := func(wait time.Duration) []events.Event {
		ctx, cancel := context.WithTimeout(w.life, wait)
		defer cancel()
		more, _ := incoming.Next(ctx)
		return more
	}
	if holding {
		burst = next(recheck)
	} else {
		burst, _ = incoming.Next(w.life)
	}
	for more, start := burst, time.Now(); len(more) > 0 && time.Since(start) < longestBurst; {
		more = next(burstGap)
		burst = append(burst, more...)
	}
	return burst
}

// stillNews returns the events that deserve a turn now, in a new slice.
func (w *Waker) stillNews(list []events.Event) (news []events.Event) {
	latest := map[string]int{}
	for i, e := range list {
		latest[e.Subject] = i
	}
	for i, e := range list {
		questionIsOver := e.Kind == events.Asked && (latest[e.Subject] > i || w.hasMovedOn(e))
		if !questionIsOver && !e.NoWake && describe(e) != "" && w.events.IsNews(e.Key) {
			news = append(news, e)
		}
	}
	return news
}

// hasMovedOn reports whether a task of this machine has left the prompt of an
// event, as when a person has answered it.
func (w *Waker) hasMovedOn(e events.Event) bool {
	if e.Tab {
		return false
	}
	task, err := w.tasks.Find(e.Subject)
	if err != nil {
		return false
	}
	status, err := task.Status(w.life, runner.Wait{})
	return err == nil && (status.Waiting == prompts.Working || strconv.FormatUint(status.Prompt, 10) != e.ID)
}

func conversationsOf(list []events.Event) (conversations []string) {
	for _, e := range list {
		if !slices.Contains(conversations, e.Thread) {
			conversations = append(conversations, e.Thread)
		}
	}
	return conversations
}

func isOverRate(sentAt []time.Time) bool {
	for _, limit := range rateLimits {
		if len(sentAt) >= limit.messages && time.Since(sentAt[len(sentAt)-limit.messages]) < limit.per {
			return true
		}
	}
	return false
}
