package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"cuemux/cmd/internal/sandbox"
)

const listedPanes = 100

func listingTabs() comparison {
	return comparison{
		work: "`tabs_list`, 100 panes", against: "`tmux list-panes -a` and `ps`", limit: 3, aim: 2,
		rounds: 30, gap: settle, prepare: prepareTabs,
	}
}

// prepareTabs opens shells and stand-in agents in turn, each on a full screen.
func prepareTabs(l *lab) (work, floor step, err error) {
	standin, err := sandbox.Build("cmd/dev/standin-agent", l.Bin)
	if err != nil {
		return nil, nil, err
	}
	if err := os.Symlink(standin, filepath.Join(l.Bin, "claude")); err != nil {
		return nil, nil, err
	}
	how := []string{"new-session", "-d", "-x", "120", "-y", "40"}
	for i := range listedPanes {
		command := "seq -f 'line %g of what this pane has shown before' 50; exec " + []string{"sh", "claude"}[i%2]
		if _, err := l.TryTmux(append(how, command)...); err != nil {
			return nil, nil, err
		}
		how = []string{"new-window", "-d"}
	}
	client, err := l.serve()
	if err != nil {
		return nil, nil, err
	}
	work = timed(func() error {
		text, err := callText(client, "tabs_list", nil)
		if idle := strings.Count(text, `"state":"idle"`); err == nil && idle != listedPanes {
			err = fmt.Errorf("tabs_list found %d idle panes: %.300s", idle, text)
		}
		return err
	})
	for started := time.Now(); time.Since(started) < time.Minute; time.Sleep(settle) {
		if _, err = work(); err == nil {
			break
		}
	}
	panes, processes := l.running("%99", "tmux", "-S", l.Socket, "list-panes", "-a"), l.running("claude", "ps", "-ax", "-o", "pid,ppid,tty,args")
	return work, func() (time.Duration, error) {
		first, err := panes()
		second, err2 := processes()
		return first + second, errors.Join(err, err2)
	}, err
}
