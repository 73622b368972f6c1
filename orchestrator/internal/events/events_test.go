package events

import (
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestASubscriptionGetsEachEventOnce(t *testing.T) {
	var source Source
	subscription := source.Subscribe()
	ended, asked := Key{Subject: "a", Kind: Ended}, Key{"a", Asked, "1"}
	source.MarkReported(asked)
	for _, key := range []Key{asked, asked, ended, asked} {
		source.Publish(Event{Key: key})
	}
	got, _ := subscription.Next(t.Context())
	if len(got) != 2 || got[0].Key != asked || got[1].Key != ended || !source.Reported(asked) || source.Reported(ended) {
		t.Errorf("got %+v", got)
	}
	for i := range 3 * backlog {
		source.Publish(Event{Key: Key{"b", Asked, strconv.Itoa(i)}})
	}
	if got = subscription.Take(); len(got) != backlog || got[backlog-1].ID != strconv.Itoa(3*backlog-1) {
		t.Errorf("a reader that fell behind got %d events", len(got))
	}
	if subscription.Close(); source.Subscribed() {
		t.Error("a closed subscription still counts")
	}
}

func TestWaitEndsAtAnyAllOrTheTimeout(t *testing.T) {
	for _, c := range []struct {
		all           bool
		timeout, want time.Duration
		reached       bool
	}{{false, time.Minute, time.Second, true}, {true, time.Minute, 3 * time.Second, true}, {true, 2 * time.Second, 2 * time.Second, false}} {
		synctest.Test(t, func(t *testing.T) {
			var source Source
			var over [2]atomic.Bool
			subjects := []string{"a", "b"}
			for i, after := range []time.Duration{time.Second, 3 * time.Second} {
				defer time.AfterFunc(after, func() {
					over[i].Store(true)
					source.Publish(Event{Key: Key{Subject: subjects[i], Kind: Ended}})
				}).Stop()
			}
			start := time.Now()
			due, reached, err := source.Wait(t.Context(), Wait{
				Subjects: subjects, All: c.all, Timeout: c.timeout, Due: func(i int) (bool, error) { return over[i].Load(), nil },
			})
			if err != nil || reached != c.reached || !due[0] || time.Since(start) != c.want {
				t.Errorf("%+v: got %v, %v, %v after %s", c, due, reached, err, time.Since(start))
			}
		})
	}
}
