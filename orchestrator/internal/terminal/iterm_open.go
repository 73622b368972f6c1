package terminal

import (
	"context"
	"errors"
	"slices"
	"strings"
	"syscall"

	"cuemux/iterm"
	"cuemux/panes/probe"
)

const endedLine = "[cuemux: the program has exited with status "

// keepOpen runs a worker, and then holds its tab open with a last line at the
// bottom. iTerm2 would close the tab, and the worker's last words with it.
const keepOpen = `trap : INT QUIT; "$@"; printf '\033[r\033[999B\r\n` + endedLine + `%s]' $?; exec /bin/sleep 2000000000`

func hasEnded(s iterm.Session) bool {
	for _, line := range slices.Backward(s.Lines) {
		if line != "" {
			return s.Label != "" && strings.HasPrefix(line, endedLine)
		}
	}
	return false
}

func (p *itermProgram) open(ctx context.Context, label string, argv []string) (target string, err error) {
	err = p.movingFocus(ctx, func() error {
		command := append([]string{"/bin/sh", "-c", keepOpen, "cuemux"}, argv...)
		session, err := p.bridge.Open(ctx, iterm.OpenRequest{Command: command, Label: label, Background: true})
		if err == nil {
			target = itermPrefix + session.ID
		}
		return err
	})
	return target, err
}

// close closes a session, and sends SIGHUP to its processes. iTerm2 would wait with that for as
// long as the closing can be undone. It gives no answer while it asks whether to close a pinned tab.
func (p *itermProgram) close(ctx context.Context, target string) error {
	sessions, err := p.bridge.List(ctx, 0, sessionID(target))
	if err != nil || len(sessions) == 0 {
		return translate(err)
	}
	tree := newProcessTable(1).of(probe.Target{IncludeRoot: true, TTY: sessions[0].TTY})
	if err := p.bridge.Close(ctx, sessionID(target)); err != nil && !errors.Is(err, iterm.ErrNoAnswer) {
		return translate(err)
	}
	for _, process := range tree {
		if process.TTY == tree[0].TTY {
			_ = process.Identity().Signal(syscall.SIGHUP)
		}
	}
	return nil
}
