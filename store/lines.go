package store

import "bytes"

// Lines are found by counting from the nearer end of their segment, so the cost
// does not grow with the log.

// around returns the last part for which beyond is false, and so the one that holds what the
// caller seeks. end is the mark at that part's end, or nil if a gap or nothing follows.
func (l *Log) around(beyond func(part) bool) (p part, end *Mark, found bool) {
	parts := l.from(-1)
	next := firstPart(parts, beyond)
	if next == 0 {
		return part{}, nil, false
	}
	if p = parts[next-1]; next < len(parts) && parts[next].Offset == p.end {
		end = &parts[next].Mark
	}
	return p, end, true
}

func (l *Log) newlines(from, to int64) (count int64) {
	for chunk := range l.Chunks(from, to) {
		count += int64(bytes.Count(chunk.Text, []byte{'\n'}))
	}
	return count
}

// Line returns the number, from 1, of the line that holds the offset. For an
// offset in a gap that is the first line after it.
func (l *Log) Line(offset int64) int64 {
	p, end, found := l.around(func(p part) bool { return p.Offset > offset })
	if later := l.from(offset); len(later) > 0 && (!found || offset >= p.end) {
		return later[0].Line + 1
	}
	if end != nil && end.Offset-offset < offset-p.Offset {
		return end.Line - l.newlines(offset, end.Offset) + 1
	}
	return p.Line + l.newlines(p.Offset, offset) + 1
}

// Lines returns how many lines the log has, an unfinished last one included.
func (l *Log) Lines() int64 {
	if l.Size() == 0 {
		return 0
	}
	return l.Line(l.Size() - 1)
}

// Start returns where the line with this number, from 1, starts. For a line in
// a gap it returns where the gap starts, and for one past the end, the end.
func (l *Log) Start(line int64) Mark {
	before := line - 1 // newlines
	p, end, found := l.around(func(p part) bool { return p.Line >= before })
	if !found {
		return Mark{}
	}
	mark := p.Mark
	if end != nil && end.Line-before < before-p.Line {
		for mark = *end; mark.Line >= before && mark.Offset > p.Offset; {
			from := max(p.Offset, mark.Offset-chunkSize)
			mark = Mark{from, mark.Line - l.newlines(from, mark.Offset)}
		}
	}
	for chunk := range l.Chunks(mark.Offset, p.end) {
		if next := mark.after(chunk.Text); next.Line < before {
			mark = next
			continue
		}
		for text := chunk.Text; mark.Line < before; {
			n := bytes.IndexByte(text, '\n') + 1
			mark, text = Mark{mark.Offset + int64(n), mark.Line + 1}, text[n:]
		}
		break
	}
	return mark
}
