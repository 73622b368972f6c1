package mask

// Stream masks raw output, which cannot be taken back once it is passed on. The start of a secret
// is held back, unless it is too short to reveal anything.
type Stream struct {
	// Masker may be replaced between calls.
	Masker *Masker
	// text is the end of the output, of which text[:passed] has been passed on.
	text   []byte
	passed int
	// inMask means that the last thing passed on was a mask.
	inMask bool
	total  int64
}

// Next takes more output, and returns what can be passed on. Set final with the last output, so
// that nothing is held back.
func (s *Stream) Next(output []byte, final bool) (masked []byte) {
	if s.Masker == nil {
		return output
	}
	s.text, s.total = append(s.text, output...), s.total+int64(len(output))
	found := s.Masker.find(s.text, 0, s.total < thoroughFor)
	end := len(s.text)
	if !final {
		end = s.Masker.undecided(s.text, found)
	}
	for _, one := range found {
		if one.end <= s.passed || one.start >= end {
			continue
		}
		if one.start >= s.passed || !s.inMask {
			masked = append(append(masked, s.text[s.passed:max(one.start, s.passed)]...), one.mask()...)
		}
		s.passed, s.inMask = one.end, true
	}
	if end > s.passed {
		masked, s.passed, s.inMask = append(masked, s.text[s.passed:end]...), end, false
	}
	const mostKept = 32 << 10
	_, drop := s.Masker.rescan(s.passed, found)
	drop = max(drop, s.passed-mostKept)
	s.text, s.passed = s.text[:copy(s.text, s.text[drop:])], s.passed-drop
	return masked
}
