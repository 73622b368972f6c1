package main

import (
	"errors"
	"os"
	"regexp"
	"time"
)

func replInPane() comparison {
	return pythonSum("Python `1+1` in a person's pane", false)
}

func replInTask() comparison {
	return pythonSum("Python `1+1` in a task", true)
}

func pythonSum(work string, asTask bool) comparison {
	return comparison{
		work: work, against: "`tmux capture-pane`", limit: 4.5, aim: 3, rounds: 60, gap: 20 * time.Millisecond,
		prepare: func(l *lab) (work, floor step, err error) {
			// A version manager's shim would need the real HOME.
			l.Setenv("PATH", "/usr/bin:"+os.Getenv("PATH"))
			pane, err := l.TryTmux("new-session", "-d", "-P", "-F", "#{pane_id}", "python3")
			if err != nil {
				return nil, nil, err
			}
			client, err := l.serve()
			if err != nil {
				return nil, nil, err
			}
			target := pane
			if asTask {
				var reply string
				reply, err = callText(client, "zsh", args{"command": "python3", "pty": true, "background": true}, "task_id=")
				target = regexp.MustCompile(`(?s).*task_id=(\w+).*`).ReplaceAllString(reply, "$1")
			}
			_, unready := callText(client, "is_repl_ready", args{"pane": target, "wait": 30}, `"is_ready":true`)
			return calling(client, "execute_command", args{"pane": target, "kind": "python", "command": "1+1"}, `"status":"ok"`, `"output":"2"`),
				l.running(">>>", "tmux", "-S", l.Socket, "capture-pane", "-p", "-t", pane), errors.Join(err, unready)
		},
	}
}
