package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"cuemux/panes/proc"
)

var errReleased = errors.New("its daemons were released")

// Release ends a task of which only daemons are left, such as ssh-agent, and
// leaves them running. A daemon has left the task's terminal and closed its
// output. If anything else runs, Release fails and changes nothing.
func (c Client) Release(ctx context.Context) error {
	_, err := c.call(ctx, message{Op: opRelease}, answerTime)
	return err
}

func (t *task) release() error {
	select {
	case <-t.ended:
	default:
		return errors.New("the command is still running")
	}
	outcome := make(chan error, 1)
	select {
	case t.releases <- outcome:
		if err := <-outcome; err != nil {
			return err
		}
		<-t.done
	case <-t.done:
	}
	return nil
}

// checkOnlyDaemons fails if a child of the task would notice the runner's exit.
func (t *task) checkOnlyDaemons() error {
	if t.spec.Sandbox != nil {
		return errors.New("its sandbox lasts only as long as the task")
	}
	members := t.family.Members()
	for _, p := range members {
		if p.TTY == t.terminal.device {
			return fmt.Errorf("%s still runs on its terminal", describe([]proc.Process{p})[0])
		}
	}
	for _, p := range t.pumps {
		if p.isPipe && !p.atEOF.Load() {
			return fmt.Errorf("its output is still open in %s", strings.Join(describe(members), " or "))
		}
	}
	return nil
}
