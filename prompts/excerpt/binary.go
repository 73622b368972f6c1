package excerpt

import (
	"bytes"
	"fmt"
	"iter"
	"math/bits"
	"unicode/utf8"
)

// In clean text each control byte is a picture such as ␀, and each byte that is not valid UTF-8 is
// U+FFFD. Binary data is a stretch that is dense with these marks.

const (
	// longestText is the most text between two marks of the same binary data.
	longestText = 1 << 10
	// trialSize is how far data may go before it has to prove binary.
	trialSize  = 16 << 10
	sampleSize = 32
	binaryNote = "[binary output: "
)

// MayBeBinary is a quick test: if it is false, [Choose] finds no binary data in text.
func MayBeBinary(text []byte) bool {
	return bytes.Contains(text, []byte("␀")[:2]) || bytes.Contains(text, []byte("\uFFFD"))
}

// stretch is a run of output that starts at a mark, and may prove to be binary.
type stretch struct {
	// start is the line of the first mark, up to that mark.
	start  Line
	sample []byte
	// size counts the program's bytes up to the last mark, and since those after it.
	size, since int64
	marks, nuls int64
	// kinds has a bit for each mark that was seen.
	kinds uint64
	// held is the lines from start on or, once it is binary, from the last mark on.
	held     []Line
	heldSize int
	binary   bool
}

// withoutBinary replaces binary data with a line that names it.
func withoutBinary(log iter.Seq[Line]) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		var s *stretch
		for line := range log {
			if s == nil && !MayBeBinary(line.Text) {
				if !yield(line) {
					return
				}
				continue
			}
			if s == nil {
				s = &stretch{}
			}
			if s.add(line); s.marks == 0 || s.since > longestText || !s.binary && s.heldSize > trialSize {
				if !s.end(yield) {
					return
				}
				s = nil
			}
		}
		if s != nil {
			s.end(yield)
		}
	}
}

func (s *stretch) add(line Line) {
	const replacementKind = 63
	afterMark := -1
	if line.Offset == 0 && s.marks > 0 {
		s.since++ // the newline
	}
	for at := 0; at < len(line.Text); {
		r, size := utf8.DecodeRune(line.Text[at:])
		kind, isPicture := r-'␀', '␀' <= r && r <= '␡'
		if r == utf8.RuneError {
			kind = replacementKind
		}
		switch {
		case r == '␍' || r == '␛': // text has these too
			s.since++
		case !isPicture && r != utf8.RuneError:
			s.since += int64(size)
		default:
			if s.marks == 0 {
				s.start, s.since = Line{line.Number, line.Offset, bytes.Clone(line.Text[:at])}, 0
				s.sample = firstRunes(line.Text[at:], sampleSize)
			}
			if r == '␀' {
				s.nuls++
			}
			s.size, s.since, s.marks, s.kinds, afterMark = s.size+s.since+1, 0, s.marks+1, s.kinds|1<<kind, at+size
		}
		at += size
	}
	if s.binary = s.binary || s.looksBinary(); s.binary && afterMark >= 0 {
		s.held, s.heldSize = s.held[:0], 0
		if line.Offset, line.Text = line.Offset+int64(afterMark), line.Text[afterMark:]; len(line.Text) == 0 {
			return
		}
	}
	line.Text = bytes.Clone(line.Text)
	s.held, s.heldSize = append(s.held, line), s.heldSize+len(line.Text)+1
}

// looksBinary needs several kinds of mark, which rules out NUL-separated names and text in another
// encoding. Runs of zeroes and UTF-16 are recognised by their share of NULs instead.
func (s *stretch) looksBinary() bool {
	const leastSize, leastKinds = 128, 6
	return s.size >= leastSize && (bits.OnesCount64(s.kinds) >= leastKinds && 8*s.marks >= s.size || 9*s.nuls >= 4*s.size)
}

func (s *stretch) end(yield func(Line) bool) bool {
	if s.binary {
		s.start.Text = fmt.Appendf(s.start.Text, "%s%d bytes, starting %s…]", binaryNote, s.size, s.sample)
		if !yield(s.start) {
			return false
		}
	}
	for _, line := range s.held {
		if !yield(line) {
			return false
		}
	}
	return true
}

func firstRunes(text []byte, count int) []byte {
	at := 0
	for ; count > 0 && at < len(text); count-- {
		_, size := utf8.DecodeRune(text[at:])
		at += size
	}
	return bytes.Clone(text[:at])
}
