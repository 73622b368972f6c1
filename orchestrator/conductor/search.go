package conductor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"

	"cuemux/orchestrator/api"
)

// searchLimit ends a pattern that backtracks without end.
const searchLimit = 2 * time.Second

// Search finds lines in a tab. Its result has what is known even on failure.
func (c *Conductor) Search(ctx context.Context, caller api.Caller, request api.Search) (api.Searched, []string, error) {
	const longestMatch, framing = 2000, 30
	isEnough := func(lines []string) bool { return request.TailLines > 0 && len(lines) >= request.TailLines }
	text, err := c.readText(ctx, request.Address, isEnough)
	searched, notes := tail(text.lines, request.TailLines), text.notes
	if !isEnough(text.lines) && (text.unread > 0 || text.snapshot.Truncated) {
		notes = append(notes, fmt.Sprintf("only the last %d lines were searched; the text before them is out of reach", len(searched)))
	}
	result := api.Searched{Label: c.labelOf(text.Terminal), Matches: []api.Match{}, LineCount: text.lineCount(), SearchedLineCount: len(searched)}
	matches := func(line string) (bool, error) { return strings.Contains(line, request.Pattern), nil }
	if err == nil && request.Regex {
		matches, err = compilePattern(request.Pattern)
	}
	size, deadline := 0, time.Now().Add(searchLimit)
	for i := 0; i < len(searched) && err == nil; i++ {
		var found bool
		if found, err = matches(searched[i]); err == nil && request.Regex && time.Now().After(deadline) {
			err = errSlowPattern
		}
		err = cmp.Or(err, ctx.Err())
		if found {
			match := api.Match{LineNumber: result.LineCount - len(searched) + i + 1, Text: clip(c.maskIfOver(searched[i], longestMatch), longestMatch)}
			result.Matches, size = append(result.Matches, match), size+len(match.Text)+framing
		}
		for ; size > limitFor(caller); result.OmittedMatches++ {
			result.Matches, size = result.Matches[1:], size-len(result.Matches[0].Text)-framing
		}
	}
	if err != nil {
		result.Error = err.Error()
	}
	return result, notes, err
}

var errSlowPattern = errors.New("the pattern ran past the time limit of 2 s; simplify it, or search fewer lines")

// compilePattern reads a JavaScript regular expression, whose ^ and $ match at each line.
func compilePattern(pattern string) (func(text string) (bool, error), error) {
	const longest = 64 << 10 // the parser takes 400 bytes for each
	if len(pattern) > longest {
		return nil, fmt.Errorf("the regex is above the limit of %d KB; give a shorter one", longest>>10)
	}
	re, err := regexp2.Compile(pattern, regexp2.ECMAScript|regexp2.Multiline)
	if err != nil {
		return nil, fmt.Errorf("invalid regex: %.300s", err.Error())
	}
	re.MatchTimeout = searchLimit
	return func(text string) (bool, error) {
		found, err := re.MatchString(text)
		if err != nil {
			return false, errSlowPattern
		}
		return found, nil
	}, nil
}
