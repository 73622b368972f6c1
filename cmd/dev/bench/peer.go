package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"cuemux/cmd/internal/mcpclient"
)

// driver runs shell commands through one server, as a model would at best: it
// asks again at once until it has the result, and counts what that cost.
type driver struct {
	client *mcpclient.Client
	// toolsBytes is the size of tools/list.
	toolsBytes, calls, replyBytes int
	// pane is set for a server that types into a tmux pane of the caller's.
	pane string
}

// drive starts a server, which must have zsh-tool's `zsh` and `zsh_poll`, or
// tmux-mcp's `execute-command` and `get-command-result`.
func (l *lab) drive(commandLine string) (*driver, error) {
	// A peer knows only the default tmux server, which TMUX_TMPDIR makes private.
	client, err := mcpclient.Start(context.Background(), l.Command("sh", "-c", "exec "+commandLine))
	if err != nil {
		return nil, err
	}
	tools, err := client.Request(context.Background(), "tools/list", args{})
	d := &driver{client: client, toolsBytes: len(tools)}
	if err != nil || strings.Contains(string(tools), `"zsh_poll"`) {
		return d, err
	}
	if !strings.Contains(string(tools), `"execute-command"`) {
		return nil, errors.New("the peer has neither a zsh nor an execute-command tool")
	}
	pane, err := l.Command("tmux", "new-session", "-d", "-x", "120", "-y", "40", "-P", "-F", "#{pane_id}", "bash --norc").Output()
	d.pane = strings.TrimSpace(string(pane))
	return d, err
}

func (d *driver) call(tool string, arguments args) (string, error) {
	text, err := callText(d.client, tool, arguments)
	d.calls, d.replyBytes = d.calls+1, d.replyBytes+len(text)
	return text, err
}

var (
	taskID    = regexp.MustCompile(`\[RUNNING task_id=(\w+)`)
	commandID = regexp.MustCompile(`tmux://command/([\w-]+)/result`)
)

// run returns all the replies, and gives up after half a minute.
func (d *driver) run(command string) (replies string, err error) {
	deadline := time.Now().Add(30 * time.Second)
	if d.pane != "" {
		replies, err = d.call("execute-command", args{"paneId": d.pane, "command": command})
		id := commandID.FindStringSubmatch(replies)
		for id != nil && err == nil && !strings.Contains(replies, "Exit code:") && time.Now().Before(deadline) {
			replies, err = d.call("get-command-result", args{"commandId": id[1]})
		}
		return replies, err
	}
	reply, err := d.call("zsh", args{"command": command})
	for replies = reply; err == nil && taskID.MatchString(reply) && time.Now().Before(deadline); replies += reply {
		reply, err = d.call("zsh_poll", args{"task_id": taskID.FindStringSubmatch(reply)[1]})
	}
	return replies, err
}

// besidePeers runs the same work through cuemux and each peer, in turns. A peer
// that gives a wrong result is reported as that, and not timed.
func besidePeers(l *lab, peers []string) error {
	var drivers []*driver
	for _, commandLine := range append([]string{l.binary + " serve"}, peers...) {
		own, err := l.twin()
		if err != nil {
			return err
		}
		d, err := own.drive(commandLine)
		if err != nil {
			return fmt.Errorf("%s: %w", commandLine, err)
		}
		drivers = append(drivers, d)
	}
	fmt.Printf("\n| Work | cuemux | %s |\n|---|%s\n| tools/list |", strings.Join(peers, " | "), strings.Repeat("---|", len(drivers)))
	for _, d := range drivers {
		fmt.Printf(" %d bytes |", d.toolsBytes)
	}
	for _, work := range []struct {
		command, want string
		rounds        int
	}{{"echo hi", `(?m)^hi$`, 20}, {"seq 1 500", `(?ms)^1$.*^500$`, 10}, {"seq 1 100000", `(?ms)^1$.*^100000$`, 3}} {
		fmt.Printf("\n| `%s` | %s |", work.command, strings.Join(race(drivers, work.command, regexp.MustCompile(work.want), work.rounds), " | "))
	}
	fmt.Println()
	return nil
}

func race(drivers []*driver, command string, want *regexp.Regexp, rounds int) []string {
	cells := make([]string, len(drivers))
	var steps []step
	for i, d := range drivers {
		d.calls, d.replyBytes = 0, 0
		steps = append(steps, timed(func() error {
			if cells[i] == "" {
				if replies, err := d.run(command); err != nil || !want.MatchString(replies) {
					cells[i] = "no result with its first and last line"
				}
			}
			return nil
		}))
	}
	medians, _ := comparison{rounds: rounds, gap: settle}.interleave(steps...)
	for i, d := range drivers {
		if cells[i] == "" {
			runs := rounds + 1
			cells[i] = fmt.Sprintf("%.2f ms, %.1f calls, %d bytes", milliseconds(medians[i]), float64(d.calls)/float64(runs), d.replyBytes/runs)
		}
	}
	return cells
}
