package conductor

import (
	"context"
	"slices"
	"strings"
	"syscall"

	"cuemux/iterm"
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

func (b *itermBackend) open(ctx context.Context, label string, argv []string) (target string, err error) {
	err = b.movingFocus(ctx, func() error {
		command := append([]string{"/bin/sh", "-c", keepOpen, "cuemux"}, argv...)
		session, err := b.bridge.Open(ctx, iterm.OpenRequest{Command: command, Label: label, Background: true})
		if err == nil {
			target = itermPrefix + session.ID
		}
		return err
	})
	return target, err
}

// close hangs up itself: iTerm2 does so only once the closing cannot be undone.
func (b *itermBackend) close(ctx context.Context, target string) error {
	sessions, err := b.bridge.List(ctx, 0, sessionID(target))
	if err != nil || len(sessions) == 0 {
		return translate(err)
	}
	tree := processesFor(1).in(tab{tty: sessions[0].TTY})
	if err := b.bridge.Close(ctx, sessionID(target)); err != nil {
		return translate(err)
	}
	for _, p := range tree {
		if p.TTY == tree[0].TTY {
			_ = p.Identity().Signal(syscall.SIGHUP)
		}
	}
	return nil
}
