package excerpt

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const (
	// worthless is the score up to which a line is left out though there is room.
	worthless = 0.002
	gapMark   = "…\n"
	// A line of shortestCopy bytes or more is a copy if its text occurs twice. A shorter one, such
	// as "Expected: 1", is a copy only if its neighbours match too.
	shortestCopy = 40
)

// label is what stands before a line's text.
func (e *entry) label() string {
	if e.offset > 0 {
		return strconv.FormatInt(e.number, 10) + "+" + strconv.FormatInt(e.offset, 10) + ":"
	}
	return strconv.FormatInt(e.number, 10) + ":"
}

// pick chooses the best lines that fit.
func pick(lines []entry, budget int) {
	lowerCopies(lines)
	const mostMisses = 3 // Without a limit, short unrelated lines would fill the last bytes.
	room, misses := budget-len(gapMark), 0
	for _, i := range byScore(lines) {
		e := &lines[i]
		cost := len(e.label()) + len(e.text) + 1 + len(gapMark)
		if i > 0 && lines[i-1].chosen && e.follows(&lines[i-1]) {
			cost -= len(gapMark)
		}
		if i+1 < len(lines) && lines[i+1].chosen && lines[i+1].follows(e) {
			cost -= len(gapMark)
		}
		if cost <= room {
			e.chosen, room = true, room-cost
		} else if misses++; misses == mostMisses {
			return
		}
	}
}

// lowerCopies lowers the scores of lines with the same text, except for the best of them.
func lowerCopies(lines []entry) {
	seen := map[[3]string]bool{}
	for _, i := range byScore(lines) {
		e := &lines[i]
		key := [3]string{e.text}
		if len(e.text) < shortestCopy && i > 0 && i+1 < len(lines) {
			key[1], key[2] = lines[i-1].text, lines[i+1].text
		}
		if seen[key] && e.offset == 0 && e.cause > 0 && e.score < essential/2 {
			e.score *= copyShare
		}
		seen[key] = true
	}
}

// byScore returns the indexes of the lines that are worth anything, best first.
func byScore(lines []entry) (order []int) {
	for i := range lines {
		if lines[i].score > worthless {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(lines[b].score, lines[a].score), cmp.Compare(a, b)) })
	return order
}

// render adds the chosen lines and the count of the others to x.
func render(lines []entry, x Excerpt) Excerpt {
	var text strings.Builder
	var last, next, failure *entry
	inGap := false
	for i := range lines {
		e := &lines[i]
		if !e.chosen {
			x.count(e)
			if !inGap && (next == nil || e.cause > next.cause && e.cause > faintWorth) {
				next = e
			}
			inGap = true
			continue
		}
		joined := last != nil && e.follows(last) && !inGap
		if last != nil && (!joined || e.offset == 0) {
			text.WriteByte('\n')
		}
		if inGap || last != nil && !joined {
			text.WriteString(gapMark)
			if next == nil {
				next = &entry{number: last.number + 1}
			}
		}
		if !joined || e.offset == 0 {
			text.WriteString(e.label())
		}
		text.WriteString(e.text)
		if last, inGap = e, false; e.sign >= plain || e.cause > plainWorth {
			x.Causes = append(x.Causes, e.text)
		}
		if e.sign >= plain && (failure == nil || e.sign > failure.sign) {
			failure = e
		}
	}
	if last != nil {
		text.WriteByte('\n')
	}
	if failure != nil && (next == nil || next.cause <= faintWorth) {
		next = failure // All that is known to belong to it is shown.
	}
	if next != nil {
		x.Next = Line{Number: next.number, Offset: next.offset}
	}
	x.Text = text.String()
	return x
}

// whole returns all the lines as they were.
func whole(lines []entry) string {
	var text strings.Builder
	for i := range lines {
		if i > 0 && (lines[i].offset == 0 || !lines[i].follows(&lines[i-1])) {
			text.WriteByte('\n')
		}
		text.WriteString(lines[i].text)
	}
	if len(lines) > 0 {
		text.WriteByte('\n')
	}
	return text.String()
}
