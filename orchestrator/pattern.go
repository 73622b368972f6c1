package orchestrator

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"regexp/syntax"
	"time"

	"cuemux/panes/runner"
	"cuemux/store"
)

// Pattern is a regex for output, in which ^ and $ match at each line.
type Pattern struct {
	regex *regexp.Regexp
	// needs is text that every match holds. Ruling output out by it is a hundred
	// times faster than by the regex.
	needs []byte
}

// CompilePattern reads the argument of that name. For "" it returns nil.
func CompilePattern(argument, text string) (*Pattern, error) {
	if text == "" {
		return nil, nil
	}
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; escape special characters with a backslash (the syntax is RE2, without lookaround)", argument, err)
	}
	p := &Pattern{}
	if tree.Op == syntax.OpConcat {
		for _, piece := range tree.Sub {
			if piece.Op == syntax.OpLiteral && piece.Flags&syntax.FoldCase == 0 && len(piece.Rune) > len(p.needs) {
				p.needs = []byte(string(piece.Rune))
			}
		}
	}
	p.regex, err = regexp.Compile("(?m)" + text)
	return p, err
}

// find returns where the first match starts, or -1.
func (p *Pattern) find(text []byte) int {
	if bytes.Contains(text, p.needs) {
		if match := p.regex.FindIndex(text); match != nil {
			return match[0]
		}
	}
	return -1
}

// scan looks for the pattern from an offset on. It returns where the next scan
// must start: a line or so before the text that may still change.
func (p *Pattern) scan(ctx context.Context, log *store.Log, status runner.Status, from int64, deadline time.Time) (found bool, next int64) {
	const overlap = 4 << 10
	var window []byte
	next = from
	for chunk := range log.Chunks(from, log.Size()) {
		window = append(window, chunk.Text...)
		end := chunk.Offset + int64(len(chunk.Text))
		// A line cut by the chunk's end would match $ where it should not.
		whole := window
		if last := bytes.LastIndexByte(window, '\n'); end < log.Size() && last >= len(window)-overlap && last >= 0 {
			whole = window[:last]
		}
		if p.find(whole) >= 0 {
			return true, next
		}
		kept := window[max(0, len(window)-2*overlap):]
		if len(kept) == 2*overlap {
			kept = kept[bytes.IndexByte(kept[:overlap], '\n')+1:]
		}
		// In the same array: a new one for each chunk of a flood outruns the collector.
		window = append(window[:0], kept...)
		if start := end - int64(len(window)); status.Tail != nil && end <= status.Tail.Offset {
			next = start
		}
		// Only a backlog is given up on: a poll without a wait still scans a little.
		if ctx.Err() != nil || time.Since(deadline) > time.Second {
			break
		}
	}
	return false, next
}
