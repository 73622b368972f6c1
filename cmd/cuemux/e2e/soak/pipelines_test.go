package soak

import (
	"sync"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAThousandPipelinesThirtyAtOnce(t *testing.T) {
	for _, backend := range []string{"tmux", "pty"} {
		t.Run(backend, func(t *testing.T) {
			c := rig.New(t).Serve("--backend", backend)
			var workers sync.WaitGroup
			for worker := range 30 {
				workers.Go(func() {
					for i := worker; i < 1000; i += 30 {
						if r := c.Zsh("echo OUT | cat"); r.Output != "OUT\n" || r.Fields["exit"] != "0" {
							t.Errorf("got %+v", r)
						}
					}
				})
			}
			workers.Wait()
		})
	}
}
