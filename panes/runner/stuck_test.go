package runner

import (
	"testing"
	"time"
)

func TestOnlyATaskWithNoSignOfLifeIsStuck(t *testing.T) {
	const never = -1
	start := time.Unix(1000, 0)
	at := func(minute int) time.Time { return start.Add(time.Duration(minute) * time.Minute) }
	for name, c := range map[string]struct {
		signs   func(minute int) signs
		spared  int
		stuckAt int
	}{
		"silent":            {signs: func(int) signs { return signs{processor: 7} }, stuckAt: 11},
		"prints":            {signs: func(m int) signs { return signs{activeAt: at(m - m%9), processor: 7} }, stuckAt: never},
		"prints, then not":  {signs: func(m int) signs { return signs{activeAt: at(min(m, 30)), processor: 7} }, stuckAt: 40},
		"computes":          {signs: func(m int) signs { return signs{processor: uint64(m)} }, stuckAt: never},
		"serves, then not":  {signs: func(m int) signs { return signs{mayIdle: m <= 50} }, stuckAt: 60},
		"asks":              {signs: func(int) signs { return signs{processor: 7, asks: true} }, stuckAt: 61},
		"a poll lengthened": {signs: func(int) signs { return signs{processor: 7} }, spared: 25, stuckAt: 25},
	} {
		idle := idleness{limit: 10 * time.Minute}
		idle.spare(at(c.spared))
		idle.spare(at(1))
		got := never
		for minute := 1; minute < 600 && got == never; minute++ {
			if idle.isStuck(at(minute), c.signs(minute)) {
				got = minute
			}
		}
		if got != c.stuckAt {
			t.Errorf("%s: stuck at minute %d, want %d", name, got, c.stuckAt)
		}
	}
}

func TestADeadlineIsNeverShortenedOrAdded(t *testing.T) {
	now := time.Unix(1000, 0)
	var c countdown
	if c.lengthen(now, time.Second); c.state(now).Set {
		t.Error("a deadline was added")
	}
	c.set(now, time.Minute)
	for _, step := range [][2]time.Duration{{time.Second, time.Minute}, {time.Hour, time.Hour}} {
		if c.lengthen(now, step[0]); c.state(now).Left != step[1] {
			t.Errorf("after %v, %v are left", step[0], c.state(now).Left)
		}
	}
}
