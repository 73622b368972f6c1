package repl

import (
	"bytes"
	"context"
	"io"
	"strings"
	"time"

	"cuemux/prompts"
	"cuemux/prompts/kinds"
)

// follower types inputs, and follows what each one brings.
type follower interface {
	// begin starts the record of an input that is about to be typed on this screen.
	begin(ctx context.Context, input kinds.Input, screen kinds.Screen) error
	write(ctx context.Context, keys string) error
	// enter writes the keys that end the input.
	enter(ctx context.Context, keys string) error
	// wait returns at new output, or after pause. io.EOF means that no more can come.
	wait(ctx context.Context, pause time.Duration) (news bool, err error)
	progress() progress
	// stop takes in the rest of the output, and looks at the terminal.
	stop(ctx context.Context) (view, error)
	// output returns what the last input has printed.
	output(ctx context.Context, exchange kinds.Exchange) Result
}

// progress is what the last input has brought so far.
type progress struct {
	screen  kinds.Screen
	display prompts.Display
	// answered says that the cursor has left the line that was typed on.
	answered bool
	// raw holds the latest bytes, and is nil where only the screen is known.
	raw []byte
}

// stream follows a copy of the terminal's bytes.
type stream struct {
	terminal terminal
	width    int
	// piped says that input is not echoed.
	piped  bool
	source io.ReadCloser
	chunks chan []byte

	// These start anew with each input.
	before  kinds.Screen
	input   kinds.Input
	live    *prompts.Cleaner
	raw     []byte
	entered int // the length of raw when Return was pressed
	dropped int // lines let go from the start of raw
}

func newStream(t terminal, v view, piped bool) *stream {
	return &stream{terminal: t, width: v.width, piped: piped, before: v.Screen}
}

func (s *stream) begin(_ context.Context, input kinds.Input, screen kinds.Screen) error {
	if s.before = screen; s.piped { // Without an echo, prompts pile up on one line.
		s.before.Line = ""
	}
	s.input, s.live, s.raw, s.entered, s.dropped = input, kinds.Resume(s.before, s.width), []byte{}, 0, 0
	return nil
}

func (s *stream) enter(ctx context.Context, keys string) error {
	s.entered = len(s.raw)
	return s.write(ctx, keys)
}

func (s *stream) write(ctx context.Context, keys string) (err error) {
	if s.source != nil {
		return s.terminal.write(ctx, keys)
	}
	if s.source, err = s.terminal.tap(ctx, keys); err != nil {
		return err
	}
	s.chunks = make(chan []byte, 64)
	go func() {
		defer close(s.chunks)
		for buffer := make([]byte, 64<<10); ; {
			n, err := s.source.Read(buffer)
			if n > 0 {
				s.chunks <- bytes.Clone(buffer[:n])
			}
			if err != nil {
				return
			}
		}
	}()
	return nil
}

func (s *stream) wait(ctx context.Context, pause time.Duration) (news bool, err error) {
	select {
	case <-ctx.Done():
		return false, ctx.Err()
	case <-time.After(pause):
	case chunk, open := <-s.chunks:
		if !open {
			return false, io.EOF
		}
		s.take(chunk)
		news = true
	}
	for range len(s.chunks) {
		s.take(<-s.chunks)
		news = true
	}
	return news, nil
}

func (s *stream) take(chunk []byte) {
	const most = 16 << 20
	_, _ = s.live.Write(chunk)
	s.live.Settle(func([]byte, int, int) {})
	if s.raw = append(s.raw, chunk...); len(s.raw) <= most {
		return
	}
	from, cut := 0, most/2+bytes.IndexByte(s.raw[most/2:], '\n')+1
	if s.input.Keys != "" { // The echo goes too, and is no output.
		from = max(kinds.Submitted(s.raw[:cut], s.input), bytes.IndexByte(s.raw[:cut], '\n')+1)
	}
	s.dropped += bytes.Count(s.raw[from:cut], []byte("\n"))
	s.input, s.before, s.entered, s.raw = kinds.Input{}, kinds.Screen{}, 0, append(s.raw[:0], s.raw[cut:]...)
}

func (s *stream) progress() progress {
	display := s.live.Display()
	// Some editors go down a line without printing a newline.
	since := s.raw[s.entered:]
	answered := s.piped && len(since) > 0 || bytes.IndexByte(since, '\n') >= 0 ||
		bytes.Contains(since, []byte("\x1b[1B")) || bytes.Contains(since, []byte("\x1b[1S"))
	return progress{screen: screenOf(s.live.Text(), display, recent), display: display, answered: answered, raw: s.raw}
}

// screenOf finds the cursor in clean text, and keeps so many lines above it.
func screenOf(text string, display prompts.Display, history int) kinds.Screen {
	screen := kinds.Screen{Line: display.Line, Keypad: display.AppCursor}
	start := strings.LastIndexByte(text, '\n') + 1
	if shown := strings.TrimRight(display.Line, " "); shown != "" {
		if at := strings.LastIndex("\n"+text, "\n"+shown); at >= 0 && len(text)-at < prompts.Reach {
			line, below, _ := strings.Cut(text[at:], "\n")
			start, screen.Rest, screen.Below = at, line[min(len(line), len(display.Line)):], below
		}
	}
	from := start
	for lines := 0; from > 0 && lines != history; lines++ {
		from = strings.LastIndexByte(text[:from-1], '\n') + 1
	}
	if from < start {
		screen.Above = strings.Split(text[from:start-1], "\n")
	}
	return screen
}

func (s *stream) stop(ctx context.Context) (view, error) {
	if s.source == nil {
		return s.terminal.look(ctx, recent)
	}
	v, err := s.terminal.untap(ctx)
	defer s.source.Close()
	for limit := time.After(time.Second); ; {
		select {
		case chunk, open := <-s.chunks:
			if !open {
				return v, err
			}
			s.take(chunk)
		case <-limit: // tmux keeps the pipe of a dead pane open.
			go func() {
				for range s.chunks { //nolint:revive // lets the reader end
				}
			}()
			return v, err
		}
	}
}

func (s *stream) output(_ context.Context, exchange kinds.Exchange) Result {
	exchange.Input, exchange.Echoed = s.input, !s.piped && s.input.Keys != ""
	ran, _ := exchange.Rewritten(s.before, s.raw, s.width)
	return Result{Command: ran, Output: exchange.FromBytes(s.before, s.raw, s.width), OmittedLines: s.dropped}
}
