package runner

import (
	"errors"
	"os"

	"golang.org/x/term"

	"cuemux/panes/tmux"
)

var errWindowClosed = errors.New("its tmux window was closed, or tmux ended")

// pane is the runner's own tmux pane, on standard input and output.
type pane struct{ viewer *viewer }

func openPane(r *runner) *pane {
	p := &pane{newViewer(func(text []byte) error {
		_, err := os.Stdout.Write(text)
		return err
	})}
	_, _ = term.MakeRaw(0)
	p.viewer.say(dim + "This window is kept ready for the next command." + plain)
	go func() {
		keys := make([]byte, 4096)
		for {
			n, err := os.Stdin.Read(keys)
			if err != nil {
				r.dismiss(errWindowClosed)
				return
			}
			if t := r.task.Load(); t != nil {
				t.typed(keys[:n], true)
			}
		}
	}()
	return p
}

// size fails once the pane has closed. Without a pane it is the default.
func (p *pane) size() (size Size, err error) {
	if p != nil {
		size.Columns, size.Rows, err = term.GetSize(0)
	}
	if size.Columns <= 0 || size.Rows <= 0 {
		size = Size{tmux.Columns, tmux.Rows}
	}
	return size, err
}
