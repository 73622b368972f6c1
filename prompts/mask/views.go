package mask

import (
	"bytes"
	"sort"
	"unicode/utf8"
)

// view is a text with some stretches removed, such as colour codes or line breaks.
type view struct {
	text []byte
	// pieces says where each stretch that is left starts, in the view and in the original.
	pieces []piece
}

type piece struct{ start, original int }

// newView leaves out of text[from:] each stretch that gap returns for the rest of the text.
func newView(text []byte, from int, gap func(rest []byte) (start, end int)) view {
	v := view{text: make([]byte, 0, len(text)-from), pieces: make([]piece, 0, 1+bytes.Count(text[from:], []byte("\n")))}
	for at := from; at < len(text); {
		start, end := gap(text[at:])
		if start > 0 {
			v.pieces, v.text = append(v.pieces, piece{len(v.text), at}), append(v.text, text[at:at+start]...)
		}
		at += end
	}
	return v
}

// restore appends the stretches of the original that a match in the view stands for.
func (v view) restore(found []match, one match) []match {
	for i := sort.Search(len(v.pieces), func(i int) bool { return v.pieces[i].start > one.start }) - 1; one.start < one.end; i++ {
		part, shift := one, v.pieces[i].original-v.pieces[i].start
		if i+1 < len(v.pieces) {
			part.end = min(part.end, v.pieces[i+1].start)
		}
		one.start, one.source = part.end, ""
		part.start, part.end = part.start+shift, part.end+shift
		found = append(found, part)
	}
	return found
}

// pieceEnd returns where the piece that holds an offset ends.
func (v view) pieceEnd(at int) int {
	if i := sort.Search(len(v.pieces), func(i int) bool { return v.pieces[i].start > at }); i < len(v.pieces) {
		return v.pieces[i].start
	}
	return len(v.text)
}

// colour returns the first escape sequence of the form that colours have.
func colour(text []byte) (start, end int) {
	if start = bytes.Index(text, []byte("\x1b[")); start < 0 {
		return len(text), len(text)
	}
	for end = start + 2; end < len(text) && text[end] >= ' ' && text[end] < '@'; {
		end++
	}
	return start, min(end+1, len(text))
}

// margin is what stands beside a wrapped line: padding, and the border of a box.
const margin = " \t\r│┃║"

// lineBreak returns the first newline with the margins on both its sides.
func lineBreak(text []byte) (start, end int) {
	at := bytes.IndexByte(text, '\n')
	if at < 0 {
		return len(text), len(text)
	}
	isASCIIWord := func(i int) bool { return i >= 0 && i < len(text) && text[i] > ' ' && text[i] < utf8.RuneSelf }
	if isASCIIWord(at-1) && isASCIIWord(at+1) { // no margins, which are slow to look for
		return at, at + 1
	}
	return len(bytes.TrimRight(text[:at], margin)), len(text) - len(bytes.TrimLeft(text[at+1:], margin))
}

// findInViews appends the secrets that colours or line breaks have cut in parts.
func (m *Masker) findInViews(found []match, text []byte, from int, acrossLines bool) []match {
	if bytes.IndexByte(text[from:], '\x1b') >= 0 {
		plain := newView(text, from, colour)
		inner := findShapes(m.values.find(nil, plain.text, 0, true), plain.text, 0)
		if acrossLines {
			inner = m.findWrapped(inner, plain.text, 0)
		}
		for _, one := range inner {
			found = plain.restore(found, one)
		}
	} else if acrossLines {
		found = m.findWrapped(found, text, from)
	}
	return found
}

func (m *Masker) findWrapped(found []match, text []byte, from int) []match {
	if bytes.IndexByte(text[from:], '\n') < 0 {
		return found
	}
	joined := newView(text, from, lineBreak)
	for _, one := range m.values.find(nil, joined.text, 0, false) {
		if joined.pieceEnd(one.start) < one.end {
			found = joined.restore(found, one)
		}
	}
	// A token has no end marker, so it is continued on the next line only if it would be too short
	// otherwise.
	for i, p := range joined.pieces {
		lineEnd := len(joined.text)
		if i+1 < len(joined.pieces) {
			lineEnd = joined.pieces[i+1].start
		}
		if lineEnd-p.start < shortestToken {
			continue
		}
		for at := dotted.start(joined.text, lineEnd, max(p.start, lineEnd-100)); at < lineEnd; at++ {
			if len(tokensByStart[joined.text[at]]) == 0 {
				continue
			}
			one, shape := tokenAt(joined.text[p.start:min(len(joined.text), at+500)], at-p.start)
			if shape == nil {
				continue
			}
			if least := at + len(shape.prefix) + shape.body; least > lineEnd {
				one.start, one.end = at, min(one.end+p.start, joined.pieceEnd(least-1))
				if one.value = string(joined.text[at:one.end]); shape.allowed == capitals || LooksRandom(one.value) {
					found = joined.restore(found, one)
				}
			}
			break
		}
	}
	return found
}
