package prompts

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

const (
	bel = 0x07
	esc = 0x1b
	del = 0x7f
	// maxSequence is how much of an escape sequence is kept; the rest is skipped.
	maxSequence = 4096
)

// sink receives a terminal's byte stream in whole pieces.
type sink interface {
	// print gets valid UTF-8 whose only control characters are tab and newline.
	print(text []byte)
	control(b byte)
	// undecodable gets a byte that is no UTF-8, as utf8.RuneError, or a C1 control.
	undecodable(r rune)
	// escapeIsData reports whether an ESC at this point is a character of the text.
	escapeIsData() bool
	// unfinished gets what began as an escape sequence but turned out not to be one.
	unfinished(raw []byte)
	// sequence gets an escape sequence; of a string (OSC, DCS), its start only.
	sequence(raw []byte)
}

type scanState byte

const (
	inText scanState = iota
	inEscape
	inCSI
	inString
)

// scanner splits a byte stream for a sink, the same way wherever the stream was
// cut. x/ansi's parser cannot serve: it takes a byte at a time, and ends a
// string at the 0x9C inside a UTF-8 character.
type scanner struct {
	state scanState
	// held is the unfinished sequence or, in text, the unfinished character.
	held []byte
}

func (s *scanner) feed(p []byte, to sink) {
	for len(p) > 0 {
		switch {
		case s.state != inText:
			if s.extendSequence(p[0], to) {
				p = p[1:]
			}
		case len(s.held) > 0:
			if utf8.RuneStart(p[0]) {
				s.flush(to)
				continue
			}
			held := slices.Concat(s.held, p[:1])
			s.held, p = nil, p[1:]
			s.feed(held, to)
		default:
			p = p[s.scanText(p, to):]
		}
	}
}

// flush gives up on an unfinished character or sequence.
func (s *scanner) flush(to sink) {
	if s.state != inText {
		to.unfinished(s.held)
	} else {
		for range s.held {
			to.undecodable(utf8.RuneError)
		}
	}
	s.state, s.held = inText, s.held[:0]
}

func (s *scanner) scanText(p []byte, to sink) (used int) {
	if n := printable(p); n > 0 {
		to.print(p[:n])
		return n
	}
	switch r, size := utf8.DecodeRune(p); {
	case r == esc && !to.escapeIsData():
		s.state, s.held = inEscape, append(s.held[:0], esc)
	case r < utf8.RuneSelf:
		to.control(p[0])
	case !utf8.FullRune(p):
		s.held = bytes.Clone(p)
		return len(p)
	default:
		to.undecodable(r)
		return size
	}
	return 1
}

// extendSequence reports whether b belongs to the sequence. A newline ends any,
// so that a stray ESC in binary output swallows one line at most.
func (s *scanner) extendSequence(b byte, to sink) bool {
	if s.state == inString && (b == bel || b == esc) { // the ESC \ that may follow is a sequence of its own
		s.finish(to)
		return b == bel
	}
	if b == '\n' || s.state != inString && (b < ' ' || b >= del) {
		s.flush(to)
		return false
	}
	if len(s.held) < maxSequence {
		s.held = append(s.held, b)
	}
	switch opening := s.state == inEscape && len(s.held) == 2; {
	case opening && b == '[':
		s.state = inCSI
	case opening && bytes.IndexByte([]byte("]P_^Xk"), b) >= 0:
		s.state = inString
	case s.state == inEscape && b >= '0', s.state == inCSI && b >= '@':
		s.held[len(s.held)-1] = b
		s.finish(to)
	}
	return true
}

func (s *scanner) finish(to sink) {
	to.sequence(s.held)
	s.state, s.held = inText, s.held[:0]
}

// printable returns how many leading bytes sink.print can take. A flood spends
// its time here, so ASCII is tested eight bytes at once.
func printable(p []byte) int {
	const each, high = 0x0101010101010101, 0x8080808080808080
	n := 0
	for n < len(p) {
		for ; n+8 <= len(p); n += 8 {
			// Adding 0x80-k sets a byte's high bit when it is at least k.
			w := binary.LittleEndian.Uint64(p[n:])
			visible := (w + each*(0x80-' ')) &^ (w + each*(0x80-del))
			spacing := (w + each*(0x80-'\t')) &^ (w + each*(0x80-'\n'-1))
			if (visible|spacing)&^w&high != high {
				break
			}
		}
		for stop := min(n+8, len(p)); n < stop; {
			r, size := rune(p[n]), 1
			if r >= utf8.RuneSelf {
				r, size = utf8.DecodeRune(p[n:])
			}
			if r < ' ' && r != '\t' && r != '\n' || del <= r && r < 0xa0 || r == utf8.RuneError && size == 1 {
				return n
			}
			n += size
		}
	}
	return n
}
