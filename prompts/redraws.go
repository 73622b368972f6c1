package prompts

import (
	"bytes"
	"cmp"
	"slices"

	"cuemux/prompts/lazy"
)

// progressSigns matches text that is typical of a progress display.
var progressSigns = lazy.Regexp(
	`\d ?%|(^|[\s(\[])\d+ ?(/|of) ?\d+($|[\s)\]:,])|\d ?[kKMG]?i?B ?(/|\|)|(it|B)/s|\bETA\b|--:--|\d:\d\d:\d\d +\S*\d:\d\d` + // amounts
		`|[█▉▊▋▌▍▎▏░▒▓━\x{2800}-\x{28ff}◐◓◑◒]|\[[=#>.\- ]{4,}\]|={2,}>|#{4,} *$` + // bars
		`|^\s*[|/\\-]\s*$|^[|/\\] | [|/\\-]\s*$|(\.\.\.|…)\s*$`) // spinners

// counterLabel matches the start of a frame that counts work.
var counterLabel = lazy.Regexp(`^\W*(?i:step|epoch|iter|progress|attempt|frame|\w{3,}(ing|ed)\b)`)

func showsProgress(frame []byte) bool { return len(frame) <= maxFrame && progressSigns().Match(frame) }

// wipes reports whether a frame of spaces blanks the one before it.
func wipes(frames [][]byte) bool {
	for i, frame := range frames[1:] {
		if before := bytes.TrimSpace(frames[i]); len(before) > 0 && len(frame) >= len(before) && len(bytes.TrimSpace(frame)) == 0 {
			return true
		}
	}
	return false
}

// joinsFields recognises values that kept the CR of their line's end, and were
// then printed with a separator or a closing mark after each.
func joinsFields(frames [][]byte) bool {
	if len(frames[0]) == 0 || len(frames[1]) == 0 {
		return false
	}
	separator := frames[1][0]
	return bytes.IndexByte([]byte(" \t,;:|\"')]}>/=.-_"), separator) >= 0 && frames[0][0] != separator && len(bytes.TrimSpace(frames[0])) > 0 &&
		!slices.ContainsFunc(frames[2:], func(frame []byte) bool { return len(frame) > 0 && frame[0] != separator }) &&
		(len(frames) > 2 || !showsProgress(frames[1]) || separator != ' ')
}

// isTable recognises rows of separated values.
func isTable(frames [][]byte) bool {
	return slices.ContainsFunc([]string{",", "\t", ";"}, func(separator string) bool {
		count := func(frame []byte) int {
			return bytes.Count(frame, []byte(separator)) - bytes.Count(frame, []byte(separator+" "))
		}
		return count(frames[0]) > 0 && !slices.ContainsFunc(frames[1:max(2, len(frames)-1)], func(frame []byte) bool { return count(frame) != count(frames[0]) })
	})
}

// onlyCounts reports whether the frames are one text in which a number keeps
// rising or keeps falling, or one that only grows.
func onlyCounts(frames [][]byte) bool {
	direction := 0
	for i, frame := range frames[1:] {
		before, now := bytes.TrimSpace(frames[i]), bytes.TrimSpace(frame)
		if len(before) == 0 || len(now) == 0 || bytes.HasPrefix(now, before) {
			continue
		}
		words, numbers := splitNumbers(now)
		wordsBefore, numbersBefore := splitNumbers(before)
		step := slices.Compare(numbers, numbersBefore)
		if !bytes.Equal(words, wordsBefore) || step*direction < 0 || len(words) == 0 && len(frames) == 2 {
			return false
		}
		direction = cmp.Or(step, direction)
	}
	return true
}

// namesDiffer recognises three or more rows that each have other letters than the one before. A
// progress display keeps its label.
func namesDiffer(frames [][]byte) bool {
	var before []byte
	for _, frame := range frames {
		letters := slices.DeleteFunc(bytes.Clone(frame), func(b byte) bool { return !isLetter(b) })
		if len(letters) == 0 || bytes.Equal(letters, before) {
			return false
		}
		before = letters
	}
	return len(frames) >= 3
}

// splitNumbers returns a frame without its numbers and spaces, and the numbers.
func splitNumbers(frame []byte) (words []byte, numbers []uint64) {
	for i, b := range frame {
		switch {
		case b == ' ':
		case !isDigit(b):
			words = append(words, b)
		case i > 0 && isDigit(frame[i-1]):
			numbers[len(numbers)-1] = numbers[len(numbers)-1]*10 + uint64(b-'0')
		default:
			numbers = append(numbers, uint64(b-'0'))
		}
	}
	return words, numbers
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

// overhang returns what another writer appended to a frame, as when curl's progress meter and its
// download share a pipe. A meter is recognised by having no words and a constant width. A frame
// too long for a redraw is returned whole.
func overhang(frame, next []byte) []byte {
	const narrowestMeter = 40
	isMeter := func(text []byte) bool {
		for i, b := range text {
			if b > del || i > 0 && isLetter(b) && isLetter(text[i-1]) {
				return false
			}
		}
		return bytes.ContainsAny(text, "0123456789")
	}
	if width := len(next); width >= narrowestMeter && len(frame) > width && isMeter(next) && isMeter(frame[:width]) {
		return bytes.TrimRight(frame[width:], " ")
	}
	if len(frame) > maxFrame {
		return frame
	}
	return nil
}
