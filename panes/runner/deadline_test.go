package runner

import (
	"errors"
	"strings"
	"testing"
	"time"

	"cuemux/store"
)

func TestCountdownPausesAtAPromptForALimitedTime(t *testing.T) {
	start := time.Unix(1000, 0)
	at := func(minutes time.Duration) time.Time { return start.Add(minutes * time.Minute) }
	c := countdown{fullAllowance: time.Hour}
	expect := func(minutes, left time.Duration, paused bool) {
		t.Helper()
		if got, want := c.state(at(minutes)), (Deadline{Set: true, Left: left * time.Minute, Paused: paused}); got != want {
			t.Errorf("after %d minutes: %+v, want %+v", minutes, got, want)
		}
	}
	c.set(start, 10*time.Minute)
	c.pause(at(2), true)
	expect(40, 8, true)
	// A prompt that gives way to another by itself uses the same hour.
	c.pause(at(42), false)
	c.pause(at(43), true)
	expect(62, 7, true)
	expect(65, 5, false)
	c.renew(at(66))
	expect(100, 4, true)
	c.set(at(100), 30*time.Minute)
	c.pause(at(110), false)
	expect(120, 20, false)
	expect(200, 0, false)
	if c.set(at(200), 0); c.state(at(201)).Set {
		t.Error("the deadline was not removed")
	}
}

func TestAnOlderRunnerIsNamedAsTheCause(t *testing.T) {
	const refusal = `{"v":1,"error":"the runner does not know the request \"deadline\""}`
	if _, err := answer(t.Context(), newWire(&recording{heard: strings.NewReader(refusal)})); !errors.Is(err, ErrUnsupported) {
		t.Errorf("got %v", err)
	}
	record := store.Record{Started: time.Now().Add(-time.Hour), Timeout: 3 * time.Hour}
	if left, ok := (Status{Live: true}).TimeLeft(record); !ok || left.Round(time.Hour) != 2*time.Hour {
		t.Errorf("left: %v, %v", left, ok)
	}
}
