package excerpt

import (
	"iter"
	"slices"
	"strings"
)

const hashStart, hashFactor = 14695981039346656037, 1099511628211 // FNV-1a

func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
func isUpper(b byte) bool  { return 'A' <= b && b <= 'Z' }
func isHex(b byte) bool    { return isDigit(b) || 'a' <= b && b <= 'f' }

// shapeOf is the same for lines that differ only in numbers, hashes and spacing.
func shapeOf(text string) uint64 { return digest(text, func(string, string) bool { return true }) }

// withoutNames removes the quoted words by which one compiler error differs from the next.
func withoutNames(text string) string {
	words := strings.Fields(text)
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return strings.IndexAny(word, "'`‘") == 0 }), " ")
}

// digest hashes a line, ignoring spaces and each number for which varies is true. varies is given
// the number and the text after it.
func digest(text string, varies func(number, after string) bool) uint64 {
	const shortestHash = 7
	hash := uint64(hashStart)
	for i := 0; i < len(text); {
		end, digits := i, 0
		for ; end < len(text) && isHex(text[end]); end++ {
			if isDigit(text[end]) {
				digits++
			}
		}
		if digits > 0 && end-i < shortestHash { // a number at most, or letters before one
			for end = i + 1; end < len(text) && isDigit(text[end]) == isDigit(text[i]) && isHex(text[end]); {
				end++
			}
			digits = 0
			if isDigit(text[i]) {
				for digits = 1; end+1 < len(text) && (text[end] == '.' || text[end] == ':' || isDigit(text[end])) && (isDigit(text[end]) || isDigit(text[end+1])); {
					end++
				}
			}
		}
		if digits > 0 && varies(text[i:end], text[end:]) {
			hash, i = (hash^'0')*hashFactor, end
			continue
		}
		for end = max(end, i+1); i < end; i++ {
			if text[i] != ' ' {
				hash = (hash ^ uint64(text[i])) * hashFactor
			}
		}
	}
	return hash
}

// Baseline is the set of lines that a passing run printed.
type Baseline map[uint64]struct{}

// NewBaseline reads a passing run's log, or as much of it as bounded memory holds.
func NewBaseline(log iter.Seq[Line]) Baseline {
	const mostLines = 200_000
	known, read := Baseline{}, 0
	for line := range log {
		known[digest(string(line.Text), variesByRun)] = struct{}{}
		if read++; read == mostLines {
			break
		}
	}
	return known
}

func (b Baseline) has(text string) bool {
	if len(b) == 0 {
		return false
	}
	_, found := b[digest(text, variesByRun)]
	return found
}

// variesByRun is true of times, ids and hashes. A small count is part of what the
// line says: "0 failed" is not "3 failed".
func variesByRun(number, after string) bool {
	const longestCount = 3
	if len(after) > 0 && after[0] == ' ' {
		after = after[1:]
	}
	unit := 0
	for unit < len(after) && isLetter(after[unit]) {
		unit++
	}
	for i := range len(number) {
		if !isDigit(number[i]) {
			return true
		}
	}
	return len(number) > longestCount || after[:unit] == "s" || after[:unit] == "ms"
}
