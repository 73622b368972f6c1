package follow

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/internal/clock"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts/kinds"
)

// poller follows a terminal by its snapshots: an iTerm2 session, or a pane in
// which a tap would replace its owner's pipe-pane.
type poller struct {
	terminal Terminal
	keyboard Keyboard
	input    kinds.Input
	// before is the whole pane when the input was typed.
	before, entered, now terminal.Snapshot
}

func (p *poller) Begin(ctx context.Context, input kinds.Input, _ kinds.Screen) (err error) {
	depth := terminal.AllHistory
	if input.Inner {
		depth = Context
	}
	if p.before, err = p.terminal.Snapshot(ctx, depth); err != nil {
		return err
	}
	p.input, p.now = input, p.before
	return nil
}

func (p *poller) Write(ctx context.Context, keys string) error {
	return p.keyboard.Write(ctx, keys, terminal.Typed)
}

func (p *poller) Enter(ctx context.Context, keys string) error {
	p.entered = p.now
	return p.Write(ctx, keys)
}

func (p *poller) Wait(ctx context.Context, pause time.Duration) (printed bool, err error) {
	if err := clock.Sleep(ctx, max(pause, 2*time.Millisecond)); err != nil {
		return false, err
	}
	now, err := p.terminal.Snapshot(ctx, Context)
	if now.Closed || err != nil && ctx.Err() == nil {
		err = io.EOF
	}
	if err != nil {
		return false, err
	}
	printed, p.now = Fingerprint(now.Screen) != Fingerprint(p.now.Screen) || now.Row() != p.now.Row(), now
	return printed, nil
}

func (p *poller) Progress() Progress {
	now := p.now
	return Progress{
		Screen:   now.Screen,
		Display:  DisplayOf(now),
		Answered: now.Row() != p.entered.Row() || now.Before() != p.entered.Before(),
	}
}

func (p *poller) Stop(ctx context.Context) (terminal.Snapshot, error) {
	_, err := p.Wait(ctx, 0)
	return p.now, err
}

func (p *poller) Output(ctx context.Context, exchange kinds.Exchange) (result Output) {
	whole, err := p.terminal.Snapshot(ctx, terminal.AllHistory)
	if err != nil || whole.Closed {
		whole = p.now
	}
	lines := whole.Lines()
	kept, found := p.typedAt(lines)
	result.LostStart = !found
	exchange.Input, exchange.Echoed, exchange.Screen = p.input, found, whole.Screen
	result.Text = exchange.FromLines(exchange.At.Kind.Unmarked(lines[kept:]))
	return result
}

// typedAt finds the line on which the input was typed, by the lines that stood above it then. Those
// are still above it, except for the oldest, which the scrollback may have dropped or cut. If they
// match in several places, it picks the line that shows the input's first word.
func (p *poller) typedAt(now []string) (index int, found bool) {
	same := func(a, b string) bool { return strings.TrimRight(a, " ") == strings.TrimRight(b, " ") }
	word, _, _ := strings.Cut(strings.Join(strings.Fields(p.input.Text), " "), " ")
	for old := p.before.Above; ; old = old[1:] {
		at := len(old)
		if at == 0 && !found && strings.HasPrefix(now[0], p.before.Line) && strings.Contains(now[0], word) {
			return 0, true
		} else if at == 0 {
			return index, found
		}
		if at < len(now) && strings.HasSuffix(old[0], now[0]) && slices.EqualFunc(old[1:], now[1:at], same) {
			if strings.Contains(now[at], word) {
				return at, true
			} else if !found && at == len(p.before.Above) {
				index, found = at, true
			}
		}
	}
}
