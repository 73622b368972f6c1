package follow

import (
	"bytes"
	"context"
	"io"
	"time"

	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts"
	"cuemux/prompts/kinds"
)

// stream follows a copy of the terminal's bytes.
type stream struct {
	terminal Terminal
	keyboard Keyboard
	width    int
	// piped says that input is not echoed.
	piped  bool
	tap    terminal.Tap
	chunks chan []byte

	// These start anew with each input.
	before  kinds.Screen
	input   kinds.Input
	live    *prompts.Cleaner
	raw     []byte
	entered int // the length of raw when Return was pressed
	dropped int // lines dropped from the start of raw
}

func (s *stream) Begin(_ context.Context, input kinds.Input, screen kinds.Screen) error {
	s.before = screen
	if s.piped { // Without an echo, prompts pile up on one line.
		s.before.Line = ""
	}
	s.input, s.live, s.raw, s.entered, s.dropped = input, kinds.Resume(s.before, s.width), []byte{}, 0, 0
	return nil
}

func (s *stream) Enter(ctx context.Context, keys string) error {
	s.entered = len(s.raw)
	return s.Write(ctx, keys)
}

func (s *stream) Write(ctx context.Context, keys string) (err error) {
	if s.tap != nil {
		return s.tap.Write(ctx, keys)
	}
	if s.tap, err = s.keyboard.Tap(ctx, keys); err != nil {
		return err
	}
	s.chunks = make(chan []byte, 64)
	go func() {
		defer close(s.chunks)
		for buffer := make([]byte, 64<<10); ; {
			n, err := s.tap.Read(buffer)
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

func (s *stream) Wait(ctx context.Context, pause time.Duration) (printed bool, err error) {
	select {
	case <-ctx.Done():
		return false, ctx.Err()
	case <-time.After(pause):
	case chunk, open := <-s.chunks:
		if !open {
			return false, io.EOF
		}
		s.take(chunk)
		printed = true
	}
	for range len(s.chunks) {
		s.take(<-s.chunks)
		printed = true
	}
	return printed, nil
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

func (s *stream) Progress() Progress {
	display := s.live.Display()
	// Some editors go down a line without printing a newline.
	since := s.raw[s.entered:]
	answered := s.piped && len(since) > 0 || bytes.IndexByte(since, '\n') >= 0 ||
		bytes.Contains(since, []byte("\x1b[1B")) || bytes.Contains(since, []byte("\x1b[1S"))
	return Progress{Screen: terminal.ScreenOf(s.live.Text(), display, Context), Display: display, Answered: answered, Raw: s.raw}
}

func (s *stream) Stop(ctx context.Context) (terminal.Snapshot, error) {
	if s.tap == nil {
		return s.terminal.Snapshot(ctx, Context)
	}
	final, err := s.tap.Stop(ctx, Context)
	defer s.tap.Close()
	for limit := time.After(time.Second); ; {
		select {
		case chunk, open := <-s.chunks:
			if !open {
				return final, err
			}
			s.take(chunk)
		case <-limit: // tmux keeps the pipe of a dead pane open.
			go func() {
				for range s.chunks { //nolint:revive // lets the reader end
				}
			}()
			return final, err
		}
	}
}

func (s *stream) Output(_ context.Context, exchange kinds.Exchange) Output {
	exchange.Input, exchange.Echoed = s.input, !s.piped && s.input.Keys != ""
	ran, _ := exchange.Rewritten(s.before, s.raw, s.width)
	return Output{Rewritten: ran, Text: exchange.FromBytes(s.before, s.raw, s.width), OmittedLines: s.dropped}
}
