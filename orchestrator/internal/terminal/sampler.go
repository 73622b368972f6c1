package terminal

import (
	"sync"
	"time"

	"cuemux/panes/tmux"
)

const (
	sampleInterval = 100 * time.Millisecond
	// samplesPerProcess makes one tmux process last two seconds.
	samplesPerProcess = 20
	// sampleLife is how long the sampler may be silent before panes are captured without it.
	sampleLife = time.Second
)

// sampler tells all watches of a process which panes have had output. It runs
// only while one of them asks.
type sampler struct {
	mu      sync.Mutex // guards all below
	running bool
	sample  tmux.Sample
	// heard is when the sampler last started or reported, and failed when it last failed.
	heard, failed time.Time
}

// latest returns the newest sample, and whether samples are coming.
func (s *sampler) latest(server tmux.Server) (tmux.Sample, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.failed) < sampleLife {
		return tmux.Sample{}, false
	}
	if !s.running {
		s.running, s.heard = true, time.Now()
		go s.run(server)
	}
	return s.sample, time.Since(s.heard) < sampleLife
}

func (s *sampler) run(server tmux.Server) {
	err := server.SampleActivity(samplesPerProcess, sampleInterval, func(sample tmux.Sample) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.sample, s.heard = sample, time.Now()
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running = false
	if err != nil {
		s.failed = time.Now()
	}
}

// showsNoChange reports whether a sample agrees with a pane's snapshot. tmux
// times output in whole seconds, so output in the snapshot's second counts as new.
func showsNoChange(sample tmux.Sample, t Terminal, s Snapshot) bool {
	pane, listed := sample.Panes[t.Target]
	if !listed || !t.mayBe(pane.PID) || pane.Dead != s.Ended {
		return sample.Taken.Before(s.Taken) // an older sample proves nothing
	}
	return pane.Output.Unix() < s.Taken.Unix()
}
