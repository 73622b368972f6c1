package tasks

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"regexp"
	"regexp/syntax"
	"slices"
	"time"
	"unicode/utf8"

	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// Pattern is a regex for output, in which ^ and $ match at each line.
type Pattern struct {
	regex *regexp.Regexp
	// literals are texts of which every match holds one. Ruling output out by them
	// is a hundred times faster than by the regex.
	literals [][]byte
	// steps is the most work that the regex does for one byte.
	steps int
	// digest names the pattern on disk, where its text might show a secret.
	digest string
}

// compilePattern reads the argument of that name. For "" it returns nil.
func compilePattern(argument, text string) (*Pattern, error) {
	const longest = 64 << 10
	if text == "" {
		return nil, nil
	} else if len(text) > longest {
		return nil, fmt.Errorf("%s is above the limit of %d KB; give a shorter regex", argument, longest>>10)
	}
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("%s: %s; escape special characters with a backslash (the syntax is RE2, without lookaround)",
			argument, prompts.Printable(err.Error(), 200))
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", argument, err)
	}
	p := &Pattern{literals: requiredLiterals(tree), steps: len(program.Inst), digest: fmt.Sprintf("%.8x", sha256.Sum256([]byte(text)))}
	p.regex, err = regexp.Compile("(?m)" + text)
	return p, err
}

// requiredLiterals returns texts of which every match holds one, or nil if it finds none.
func requiredLiterals(tree *syntax.Regexp) (literals [][]byte) {
	shortest := func(texts [][]byte) int {
		return len(slices.MinFunc(texts, func(a, b []byte) int { return len(a) - len(b) }))
	}
	switch tree.Op {
	case syntax.OpLiteral:
		if tree.Flags&syntax.FoldCase == 0 {
			return [][]byte{[]byte(string(tree.Rune))}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return requiredLiterals(tree.Sub[0])
	case syntax.OpConcat:
		for _, piece := range tree.Sub {
			if found := requiredLiterals(piece); found != nil && (literals == nil || shortest(found) > shortest(literals)) {
				literals = found
			}
		}
	case syntax.OpAlternate:
		for _, branch := range tree.Sub {
			found := requiredLiterals(branch)
			if found == nil {
				return nil
			}
			literals = append(literals, found...)
		}
	}
	return literals
}

// find returns where the first match starts, or -1, as it also does once ctx has ended.
func (p *Pattern) find(ctx context.Context, text []byte) int {
	if p.literals != nil && !slices.ContainsFunc(p.literals, func(literal []byte) bool { return bytes.Contains(text, literal) }) {
		return -1
	}
	var match []int
	if p.isQuickOn(text) {
		match = p.regex.FindIndex(text)
	} else if match = p.regex.FindReaderIndex(&cancellableRunes{ctx, text}); ctx.Err() != nil {
		return -1
	}
	if match == nil {
		return -1
	}
	return match[0]
}

// isQuickOn reports whether a search of the text is short enough to run to its end.
func (p *Pattern) isQuickOn(text []byte) bool {
	const mostSteps = 10_000_000 // about 0.1 s
	return len(text)*p.steps <= mostSteps
}

// cancellableRunes ends early when its context does. Nothing else stops a regex.
type cancellableRunes struct {
	ctx  context.Context
	rest []byte
}

func (r *cancellableRunes) ReadRune() (rune, int, error) {
	if len(r.rest) == 0 || r.ctx.Err() != nil {
		return 0, 0, io.EOF
	}
	next, size := utf8.DecodeRune(r.rest)
	r.rest = r.rest[size:]
	return next, size, nil
}

// scan looks for the pattern from an offset on, until the deadline. It returns where
// the next scan must start: a line or so before the text that may still change.
func (p *Pattern) scan(ctx context.Context, log *store.Log, status runner.Status, from int64, deadline time.Time) (found bool, next int64) {
	const overlap = 4 << 10
	// A chunk that was begun may run over, or a slow regex would start it again in every poll.
	const overrun = 5 * time.Second
	ctx, cancel := context.WithDeadline(ctx, deadline.Add(overrun))
	defer cancel()
	var window []byte
	next = from
	for chunk := range log.Chunks(from, log.Size()) {
		window = append(window, chunk.Text...)
		end := chunk.Offset + int64(len(chunk.Text))
		// A line cut by the chunk's end would match $ where it should not.
		whole := window
		if last := bytes.LastIndexByte(window, '\n'); end < log.Size() && last >= max(0, len(window)-overlap) {
			whole = window[:last]
		}
		if p.find(ctx, whole) >= 0 {
			return true, next
		} else if cutShort := ctx.Err() != nil && !p.isQuickOn(whole); cutShort {
			break
		}
		kept := window[max(0, len(window)-2*overlap):]
		if len(kept) == 2*overlap {
			kept = kept[bytes.IndexByte(kept[:overlap], '\n')+1:]
		}
		// Reuse the array: a new one for each chunk of a flood outruns the garbage collector.
		window = append(window[:0], kept...)
		if final := status.Tail == nil || end <= status.Tail.Offset; final {
			next = end - int64(len(window))
		}
		if ctx.Err() != nil || next > from && time.Now().After(deadline) {
			break
		}
	}
	return false, next
}
