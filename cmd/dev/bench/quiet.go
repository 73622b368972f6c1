package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

// quietWait measures a wait on tabs in which nothing happens, and how soon it sees
// a line in one of them.
func quietWait(l *lab) ([]figure, error) {
	const tabs, rounds, warmUp, measured = 20, 9, 2 * time.Second, 3 * time.Second
	tmux, err := exec.LookPath("tmux")
	if err != nil {
		return nil, err
	}
	counter, counting := l.Root+"/starts", l.Root+"/counting-tmux"
	if err := os.WriteFile(counting, fmt.Appendf(nil, "#!/bin/sh\nprintf . >>%s\nexec %s \"$@\"\n", counter, tmux), 0o755); err != nil {
		return nil, err
	}
	starts := func() int {
		dots, _ := os.ReadFile(counter)
		return len(dots)
	}
	var panes []string
	for range tabs {
		pane, err := l.TryTmux("new-session", "-d", "-P", "-F", "#{pane_id}", "cat")
		if err != nil {
			return nil, err
		}
		panes = append(panes, pane)
	}
	l.Setenv("CUEMUX_TMUX", counting)
	client, err := l.serve()
	if err != nil {
		return nil, err
	}
	var started int
	var delays []time.Duration
	for round := range rounds {
		word, returned := fmt.Sprint("change-", round), make(chan error)
		go func() {
			_, err := callText(client, "tabs_wait", args{"targets": panes, "until": "pattern", "pattern": word}, `"timedOut":false`)
			returned <- err
		}()
		time.Sleep(warmUp + time.Duration(round)*11*time.Millisecond) // at another point between two samples
		before := starts()
		time.Sleep(measured)
		started += starts() - before
		if _, err := l.TryTmux("send-keys", "-t", panes[round], word); err != nil {
			return nil, err
		}
		changed := time.Now()
		if err := <-returned; err != nil {
			return nil, err
		}
		delays = append(delays, time.Since(changed))
	}
	return []figure{
		{"tmux processes of a wait on 20 quiet tabs", float64(started) / (rounds * measured.Seconds()), "a second", 1},
		{"the longest that it took to see a change", slices.Max(delays).Seconds() * 1000, "ms", 300},
	}, nil
}
