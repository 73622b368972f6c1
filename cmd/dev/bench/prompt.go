package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"cuemux/cmd/internal/mcpclient"
)

// promptBudget is how soon after it appears a prompt must be reported.
const promptBudget = 150 * time.Millisecond

// Each script works quietly, so that looks have grown rare, and then prints the
// time just before it asks.
const (
	stamp = `zmodload zsh/datetime; sleep 0.3; `
	// The kernel shows this one as blocked on a read.
	plainPrompt = stamp + `print $EPOCHREALTIME; printf 'Name: '; read name`
	// This one prints nothing to wake the runner; its time comes after the answer.
	silentPrompt = stamp + `asked=$EPOCHREALTIME; read name; print $asked`
)

func promptShown() comparison { return promptLatency("a prompt is reported", plainPrompt) }
func promptSilent() comparison {
	return promptLatency("a `read` with no prompt is reported", silentPrompt)
}

func promptLatency(work, script string) comparison {
	return comparison{
		work: work, against: "its budget", limit: 1, aim: 0.5, rounds: 15,
		prepare: func(l *lab) (work, floor step, err error) {
			client, err := l.serve()
			work = func() (time.Duration, error) { return timeToReport(client, script) }
			return work, func() (time.Duration, error) { return promptBudget, nil }, err
		},
	}
}

// timeToReport is the time from the script's own stamp to the reply.
func timeToReport(client *mcpclient.Client, script string) (time.Duration, error) {
	text, err := callText(client, "zsh", args{"command": script, "yield_after": 10}, "waiting=input")
	reported := time.Now()
	if err != nil {
		return 0, err
	}
	id := mcpclient.ParseReply(text).ID
	if _, err := callText(client, "zsh_send", args{"task_id": id, "input": "Ada"}, `"success":true`); err != nil {
		return 0, err
	}
	if text, err = callText(client, "zsh_poll", args{"task_id": id, "wait": 10, "full_output": true}, "exit=0"); err != nil {
		return 0, err
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(text, "Ada\n"), "\n") // the terminal echoes the answer
	seconds, err := strconv.ParseFloat(first, 64)
	if err != nil {
		return 0, fmt.Errorf("no time in %q", text)
	}
	return reported.Sub(time.UnixMicro(int64(seconds * 1e6))), nil
}
