package mask

import "slices"

// Only the first thoroughFor bytes of an output are searched for secrets that wrap across lines,
// since that search is slow.
const thoroughFor = 1 << 20

// Log masks a text whose end may still be rewritten, as a terminal's is.
//
// Each call of Next is given the text that follows what was settled earlier. In it, text[changed:]
// is new and text[:settled] will never change. Next returns the masked text with the same two
// offsets. What may be the start of a secret is held back until more output decides.
type Log struct {
	// Masker may be replaced between calls.
	Masker *Masker
	// found holds the matches in the text that is not settled, and shown how much of that text has been returned.
	found []match
	shown int
	// skip is how much of the next text belongs to a mask that has been settled.
	skip   int
	total  int64
	buffer []byte
	// base is the offset of the next text in the whole, and maskedBase that of its masked form.
	base, maskedBase int64
}

// Next returns the masked text, which is valid until the next call. Set final after the last
// output, so that nothing is held back.
func (l *Log) Next(text []byte, changed, settled int, final bool) (masked []byte, maskedChanged, maskedSettled int) {
	if l.Masker == nil {
		return text, changed, settled
	}
	l.skip = min(l.skip, len(text))
	changed = max(l.skip, min(changed, l.shown))
	l.total += int64(len(text) - changed)
	holds, from := l.Masker.rescan(changed, l.found)
	kept, keptEnd := 0, l.skip
	for ; kept < len(l.found) && l.found[kept].end <= holds; kept++ {
		keptEnd = l.found[kept].end
	}
	former := slices.Clone(l.found[kept:])
	fresh := l.Masker.find(text, min(from, len(text)), l.total < thoroughFor)
	l.found = append(l.found[:kept], slices.DeleteFunc(fresh, func(one match) bool { return one.start < keptEnd })...)
	changed = firstDifference(former, l.found[kept:], changed)

	if l.shown = len(text); !final {
		l.shown = max(l.Masker.undecided(text, l.found), settled, l.skip)
	}
	for len(l.found) > 0 && l.found[len(l.found)-1].end > l.shown {
		l.shown = max(min(l.shown, l.found[len(l.found)-1].start), l.skip)
		l.found = l.found[:len(l.found)-1]
	}
	if masked = text[l.skip:l.shown]; len(l.found) > 0 {
		l.buffer = apply(l.buffer[:0], text[:l.shown], l.skip, l.found)
		masked = l.buffer
	}
	maskedChanged, _ = l.locate(min(changed, l.shown), false)
	maskedSettled, through := l.locate(min(max(settled, l.skip), l.shown), true)

	l.found = slices.DeleteFunc(l.found, func(one match) bool { return one.end <= through })
	for i := range l.found {
		l.found[i].start -= settled
		l.found[i].end -= settled
	}
	l.base, l.maskedBase = l.base+int64(settled), l.maskedBase+int64(maskedSettled)
	l.skip, l.shown = max(through-settled, 0), max(l.shown-settled, 0)
	return masked, maskedChanged, maskedSettled
}

// Offset returns where an offset of the whole text is in the whole masked text. For settled text that is an estimate.
func (l *Log) Offset(at int64) int64 {
	masked, _ := l.locate(int(at-l.base), false)
	return max(0, l.maskedBase+int64(masked))
}

// firstDifference lowers changed to the first match that is not as it was.
func firstDifference(former, now []match, changed int) int {
	for i := range max(len(former), len(now)) {
		if i < len(former) && i < len(now) && former[i] == now[i] {
			continue
		}
		for _, list := range [][]match{former, now} {
			if i < len(list) {
				changed = min(changed, list[i].start)
			}
		}
		break
	}
	return changed
}

// locate converts an offset in the text to one in the masked text. An offset inside a secret first
// moves to the secret's start or, with forward, to its end. moved is the offset in the text after
// that.
func (l *Log) locate(at int, forward bool) (masked, moved int) {
	shift := -l.skip
	for _, one := range l.found {
		if at <= one.start {
			break
		} else if at < one.end && !forward {
			at = one.start
			break
		}
		at = max(at, one.end)
		shift += len(one.mask()) - (one.end - one.start)
	}
	return at + shift, at
}
