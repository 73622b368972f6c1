package main

import (
	"cmp"
	"fmt"

	"cuemux/cmd/internal/mcpclient"
)

const finishedTasks, liveTasks = 10000, 100

func echoInACrowd() comparison {
	return comparison{
		work: "`echo hi` with 10,000 finished and 100 live tasks", against: "the same with none", limit: 1.5, aim: 1.1,
		rounds: 60, gap: settle, prepare: crowded(func(c *mcpclient.Client, _ int) step { return echoing(c) }),
	}
}

func listInACrowd() comparison {
	return comparison{
		work: "`zsh_tasks` with 10,000 finished and 100 live tasks", against: "the same with none", limit: 5, aim: 2,
		rounds: 60, gap: settle, prepare: crowded(func(c *mcpclient.Client, live int) step {
			return calling(c, "zsh_tasks", nil, fmt.Sprintf(`"count":%d}`, live))
		}),
	}
}

// crowded compares a step in a busy project with the same step in a new one.
func crowded(doing func(c *mcpclient.Client, live int) step) func(*lab) (work, floor step, err error) {
	return func(l *lab) (work, floor step, err error) {
		other, err := l.twin()
		if err != nil {
			return nil, nil, err
		}
		busy, err := l.serve()
		quiet, quietErr := other.serve()
		err = cmp.Or(err, quietErr)
		for i := 0; i < finishedTasks && err == nil; i++ {
			_, err = echoing(busy)()
		}
		if err == nil {
			err = startIdleTasks(busy)
		}
		return doing(busy, liveTasks), doing(quiet, 0), err
	}
}

func startIdleTasks(client *mcpclient.Client) (err error) {
	for i := 0; i < liveTasks && err == nil; i++ {
		_, err = callText(client, "zsh", args{"command": "echo up; sleep 3600", "background": true, "wait_for": "up"}, "up\n[RUNNING")
	}
	return err
}
