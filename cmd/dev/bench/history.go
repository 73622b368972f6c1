package main

import (
	"fmt"
	"time"

	"cuemux/orchestrator/memory"
	"cuemux/store"
)

func fullHistory() comparison {
	return comparison{
		work: "`echo hi`, 10,000 runs in the history", against: "an empty history", limit: 1.1, aim: 1,
		rounds: 100, gap: 30 * time.Millisecond, batch: 8, prepare: prepareHistory,
	}
}

func prepareHistory(l *lab) (work, floor step, err error) {
	const runs = 10_000
	outcomes := make([]memory.Outcome, runs)
	for i := range outcomes {
		// Half are of the measured pattern, and the others each of their own.
		run := memory.Run{TaskID: fmt.Sprintf("%08x", i), Project: l.Work, Command: "echo hi", Timeout: time.Minute}
		if i%2 == 0 {
			run.Command = fmt.Sprint("make target", i)
		}
		outcomes[i] = memory.Outcome{Run: run, Started: time.Now().Add(-time.Duration(i) * time.Second), Duration: time.Millisecond}
	}
	if err := memory.New(store.Home(l.State), l.Work, "").Record(outcomes...); err != nil {
		return nil, nil, err
	}
	full, err := l.serve()
	if err != nil {
		return nil, nil, err
	}
	if _, err := callText(full, "zsh_alan_stats", nil, fmt.Sprintf(`"total_observations":%d,`, runs)); err != nil {
		return nil, nil, err
	}
	twin, err := l.twin()
	if err != nil {
		return nil, nil, err
	}
	empty, err := twin.serve()
	return echoing(full), echoing(empty), err
}
