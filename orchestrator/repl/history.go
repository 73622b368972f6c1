package repl

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/internal/clock"
	"cuemux/prompts"
	"cuemux/prompts/kinds"
)

// history follows a pane by looking at it, where a tap would replace its
// owner's pipe-pane.
type history struct {
	terminal terminal
	input    kinds.Input
	// before is the whole pane when the input was typed.
	before, entered, now view
}

func (h *history) begin(ctx context.Context, input kinds.Input, _ kinds.Screen) (err error) {
	depth := everything
	if input.Inner {
		depth = recent
	}
	if h.before, err = h.terminal.look(ctx, depth); err != nil {
		return err
	}
	h.input, h.now = input, h.before
	return nil
}

func (h *history) write(ctx context.Context, keys string) error { return h.terminal.write(ctx, keys) }

func (h *history) enter(ctx context.Context, keys string) error {
	h.entered = h.now
	return h.write(ctx, keys)
}

func (h *history) wait(ctx context.Context, pause time.Duration) (news bool, err error) {
	if err := clock.Sleep(ctx, max(pause, 2*time.Millisecond)); err != nil {
		return false, err
	}
	now, err := h.terminal.look(ctx, recent)
	if err != nil && ctx.Err() == nil {
		err = io.EOF
	}
	if err != nil {
		return false, err
	}
	news, h.now = now.stamp() != h.now.stamp() || now.row != h.now.row, now
	return news, nil
}

func (h *history) progress() progress {
	now := h.now
	return progress{
		screen:   now.Screen,
		display:  prompts.Display{Line: now.Line, Tail: now.Line, AltScreen: now.fullscreen, AppCursor: now.Keypad},
		answered: now.row != h.entered.row || now.Before() != h.entered.Before(),
	}
}

func (h *history) stop(ctx context.Context) (view, error) {
	_, err := h.wait(ctx, 0)
	return h.now, err
}

func (h *history) output(ctx context.Context, exchange kinds.Exchange) (result Result) {
	whole, err := h.terminal.look(ctx, everything)
	if err != nil {
		whole = h.now
	}
	lines := whole.lines()
	kept, found := h.typedAt(lines)
	if !found {
		result.Reason = lostStart
	}
	exchange.Input, exchange.Echoed, exchange.Screen = h.input, found, whole.Screen
	result.Output = exchange.FromLines(exchange.At.Kind.Unmarked(lines[kept:]))
	return result
}

// typedAt finds the line on which the input was typed. The lines that stood
// above it still do, as far as the history has room, and the first may have lost
// rows. Where output repeats itself, the input's own text decides.
func (h *history) typedAt(now []string) (index int, found bool) {
	same := func(a, b string) bool { return strings.TrimRight(a, " ") == strings.TrimRight(b, " ") }
	word, _, _ := strings.Cut(strings.Join(strings.Fields(h.input.Text), " "), " ")
	for old := h.before.Above; ; old = old[1:] {
		at := len(old)
		if at == 0 && !found && strings.HasPrefix(now[0], h.before.Line) && strings.Contains(now[0], word) {
			return 0, true
		} else if at == 0 {
			return index, found
		}
		if at < len(now) && strings.HasSuffix(old[0], now[0]) && slices.EqualFunc(old[1:], now[1:at], same) {
			if strings.Contains(now[at], word) {
				return at, true
			} else if !found && at == len(h.before.Above) {
				index, found = at, true
			}
		}
	}
}
