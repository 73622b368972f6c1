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
	send(ctx context.Context, input kinds.Input) error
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
	dropped int // lines let go from the start of raw
}

func newStream(t terminal, v view, piped bool) *stream {
	return &stream{terminal: t, width: v.width, piped: piped, before: v.Screen}
}

func (s *stream) send(ctx context.Context, input kinds.Input) (err error) {
	if s.live != nil {
		s.before = s.progress().screen
	}
	if s.piped { // Without an echo, prompts pile up on one line.
		s.before.Line = ""
	}
	s.input, s.live, s.raw, s.dropped = input, kinds.Resume(s.before, s.width), []byte{}, 0
	if s.source != nil {
		return s.terminal.write(ctx, input.Keys)
	}
	if s.source, err = s.terminal.tap(ctx, input.Keys); err != nil {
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
	s.input, s.before, s.raw = kinds.Input{}, kinds.Screen{}, append(s.raw[:0], s.raw[cut:]...)
}

func (s *stream) progress() progress {
	display := s.live.Display()
	// Some editors go down a line without printing a newline.
	answered := s.piped && len(s.raw) > 0 || bytes.IndexByte(s.raw, '\n') >= 0 ||
		bytes.Contains(s.raw, []byte("\x1b[1B")) || bytes.Contains(s.raw, []byte("\x1b[1S"))
	return progress{screen: screenOf(s.live.Text(), display, recent), display: display, answered: answered, raw: s.raw}
}

// screenOf finds the cursor in clean text, and keeps so many lines above it.
func screenOf(text string, display prompts.Display, history int) kinds.Screen {
	screen := kinds.Screen{Line: display.Line, Keypad: display.AppCursor}
	start := strings.LastIndexByte(text, '\n') + 1
	if shown := strings.TrimRight(display.Line, " "); shown != "" {
		if at := strings.LastIndex("\n"+text, "\n"+shown); at >= 0 && len(text)-at < prompts.Reach {
			line, _, _ := strings.Cut(text[at:], "\n")
			start, screen.Rest = at, line[min(len(line), len(display.Line)):]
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
	return Result{Output: exchange.FromBytes(s.before, s.raw, s.width), OmittedLines: s.dropped}
}
