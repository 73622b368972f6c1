package repl

import (
	"context"
	"io"

	"cuemux/panes/probe"
	"cuemux/panes/tmux"
	"cuemux/prompts/kinds"
)

// pane is a terminal that belongs to a person.
type pane struct {
	server tmux.Server
	id     string
	tapped *tmux.Tap
}

func (p *pane) name() string { return "pane " + p.id }

func (p *pane) byHand() string {
	return "tabs_dispatch or tabs_send_keystroke with target " + p.id
}

func (p *pane) look(ctx context.Context, history int) (view, error) {
	seen, err := p.server.View(ctx, p.id, history)
	return paneView(seen), err
}

func (p *pane) write(ctx context.Context, keys string) error {
	return p.server.Write(ctx, tmux.WriteRequest{Pane: p.id, Text: keys})
}

func (p *pane) tap(ctx context.Context, keys string) (_ io.ReadCloser, err error) {
	if p.tapped, err = p.server.Tap(ctx, p.id, keys); err != nil {
		return nil, err
	}
	return p.tapped, nil
}

func (p *pane) untap(ctx context.Context) (view, error) {
	seen, err := p.tapped.Stop(ctx, recent)
	return paneView(seen), err
}

func paneView(seen tmux.View) view {
	p := seen.Pane
	return view{
		Screen:     kinds.Screen{Above: seen.Above, Line: seen.Line, Rest: seen.Rest, Keypad: p.Keypad},
		width:      p.Width,
		height:     p.Height,
		row:        p.History + p.CursorY,
		job:        probe.Target{Root: p.PID, IncludeRoot: true, TTY: p.TTY},
		fullscreen: p.Alternate, ended: p.Dead, deaf: p.InputOff, taken: p.Piped,
	}
}
