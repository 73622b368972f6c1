package tasks

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/store"
)

// searchTime bounds one search of a log.
const searchTime = 20 * time.Second

// page is a [api.Page] whose pattern is compiled.
type page struct {
	api.Page
	grep *Pattern
}

// Read carries out [api.ReadLog].
func (ts *Tasks) Read(ctx context.Context, call api.Call, request api.ReadLog) (string, error) {
	grep, err := compilePattern("grep", request.Grep)
	if err != nil {
		return "", err
	}
	t, err := ts.FindShown(ctx, request.Task)
	if err != nil {
		return "", err
	}
	page := page{request.Page, grep}
	status, err := t.Status(ctx, noWait)
	if err != nil {
		return "", err
	}
	log := t.readable(status)
	total := log.total
	if page.From < 0 {
		page.From += total + 1
	}
	page.From = max(1, page.From)
	out := pageWriter{page: page, most: pageBytes(call.Caller)}
	limited, cancel := context.WithTimeout(ctx, t.tasks.config.LimitWait(searchTime))
	defer cancel()
	next := out.write(limited, log.lines(page.From, page.Offset))
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	summary := fmt.Sprintf("lines %d-%d of %d", out.first, out.last, total)
	switch {
	case page.grep != nil:
		summary = fmt.Sprintf("%d matching lines shown, of %d lines", out.matches, total)
	case out.first == 0:
		summary = fmt.Sprintf("no lines there; the log has %d", total)
	}
	if next != nil && limited.Err() != nil {
		summary += "; the search ran out of time, and a simpler regex would be faster"
	}
	if next != nil {
		summary += advice.Say(ctx, "; go on with %s", advice.FromLine(next.number, next.offset))
	}
	return out.String() + "[" + summary + "; task " + string(stateOf(status)) + "]", nil
}

// line is a line of a log without its newline, or a piece of a huge one.
type line struct {
	number, offset int64
	// text is valid until the next line is read.
	text []byte
	// lost is how many bytes are missing before it.
	lost int64
}

// lines reads a log from a line on, less so many bytes of that line.
func lines(log *store.Log, from, offset int64) iter.Seq[line] {
	start := log.Start(from)
	if offset > 0 {
		offset = max(0, min(offset, log.Start(from+1).Offset-start.Offset-1))
	}
	return linesBetween(log, line{number: start.Line + 1, offset: offset}, start.Offset+offset, log.Size())
}

// linesBetween reads between two offsets of a log. first is the place of the first in its line.
func linesBetween(log *store.Log, first line, from, to int64) iter.Seq[line] {
	const longest = 1 << 20
	return func(yield func(line) bool) {
		current := first
		for chunk := range log.Chunks(from, to) {
			if chunk.Lost > 0 {
				if len(current.text) > 0 && !yield(current) {
					return
				}
				current = line{number: chunk.Line + 1, lost: chunk.Lost}
			}
			for piece := range bytes.Lines(chunk.Text) {
				piece, ends := bytes.CutSuffix(piece, []byte("\n"))
				current.text = append(current.text, piece...)
				if last, _ := utf8.DecodeLastRune(current.text); !ends && (len(current.text) < longest || last == utf8.RuneError && len(current.text) < 2*longest) {
					break
				}
				if !yield(current) {
					return
				}
				current.offset += int64(len(current.text))
				if current.text, current.lost = current.text[:0], 0; ends {
					current.number, current.offset = current.number+1, 0
				}
			}
		}
		if len(current.text) > 0 {
			yield(current)
		}
	}
}

// pageWriter prints lines as grep -n does, within the page's and a reply's limits.
type pageWriter struct {
	page
	strings.Builder
	first, last    int64
	shown, matches int
	// most is how many bytes it may hold.
	most int
}

// write returns the line at which it had to stop, or nil at the log's end.
func (w *pageWriter) write(ctx context.Context, source iter.Seq[line]) *line {
	const maxContext = 200
	var before []line
	after := 0
	for l := range source {
		if l.lost > 0 {
			w.WriteString("[" + gapNotice(l.lost) + "]\n")
			before = nil
		}
		match := -1
		if w.grep != nil {
			match = w.grep.find(ctx, l.text)
		}
		switch {
		case ctx.Err() != nil:
			return new(l)
		case w.grep == nil:
			if rest, fits := w.print(l, ':'); !fits {
				return new(rest)
			}
		case match >= 0:
			for _, earlier := range before {
				w.print(earlier, '-')
			}
			if _, fits := w.print(clip(l, match), ':'); !fits {
				return new(l)
			}
			before, after, w.matches = before[:0], w.Context, w.matches+1
		case after > 0:
			after--
			w.print(clip(l, 0), '-')
		case w.Context > 0:
			var reuse []byte // buffer of the line that was dropped last
			if len(before) >= min(w.Context, w.Lines/2+1, maxContext) {
				reuse, before = before[0].text[:0], slices.Delete(before, 0, 1)
			}
			l = clip(l, 0)
			l.text = append(reuse, l.text...)
			before = append(before, l)
		}
	}
	return nil
}

// clip keeps the part of a long line that lies round an index.
func clip(l line, at int) line {
	const most = 1000
	if len(l.text) > most {
		start := max(0, at-most/4)
		l.offset, l.text = l.offset+int64(start), append(slices.Clone(l.text[start:min(len(l.text), start+most)]), "…"...)
	}
	return l
}

// print returns what there was no room for, unless the line fits.
func (w *pageWriter) print(l line, separator byte) (rest line, fits bool) {
	room := w.most - w.Len()
	full := w.shown >= w.Lines && (separator == '-' || w.grep == nil || w.matches > 0)
	if full || len(l.text) > room && w.shown > 0 {
		return l, false
	}
	if fits = len(l.text) <= room; !fits {
		for room > 0 && !utf8.RuneStart(l.text[room]) {
			room--
		}
		l.text, rest = l.text[:room], line{number: l.number, offset: l.offset + int64(room)}
	}
	if w.Context > 0 && w.last > 0 && l.number > w.last+1 {
		w.WriteString("--\n")
	}
	if fmt.Fprint(w, l.number); l.offset > 0 {
		fmt.Fprint(w, "+", l.offset)
	}
	w.WriteByte(separator)
	w.Write(bytes.ToValidUTF8(l.text, nil))
	w.WriteByte('\n')
	if w.shown++; w.first == 0 {
		w.first = l.number
	}
	w.last = l.number
	return rest, fits
}
