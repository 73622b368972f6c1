package conductor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts/agents"
)

const (
	// outputLimit is the most characters of a tab's text in one result.
	outputLimit = 30_000
	// wholeHistory is the most scrollback that Peek and Search read.
	wholeHistory = 200_000
	// searchLimit ends a pattern that backtracks without end.
	searchLimit = 2 * time.Second
)

// Peeked is a tab's text.
type Peeked struct {
	Contents string `json:"contents"`
	// LineCount counts all of the tab's lines, returned or not.
	LineCount int          `json:"lineCount"`
	State     agents.State `json:"state,omitempty"`
	// OmittedLines counts the first lines asked for that the output limit cut.
	OmittedLines int    `json:"omittedLines,omitempty"`
	Error        string `json:"error,omitempty"`
}

// Peek returns the last lines of a tab, or with 0 all that fit the output limit.
func (c *Conductor) Peek(ctx context.Context, a Address, tailLines int) (Peeked, []string, error) {
	lines, state, notes, err := c.contents(ctx, a)
	if err != nil {
		return Peeked{}, nil, err
	}
	asked := tail(lines, tailLines)
	kept, size := 0, 0
	for ; kept < len(asked); kept++ {
		if size += utf8.RuneCountInString(asked[len(asked)-1-kept]) + 1; size > outputLimit && kept > 0 {
			break
		}
	}
	contents := clip(strings.Join(asked[len(asked)-kept:], "\n"), outputLimit)
	return Peeked{Contents: contents, LineCount: len(lines), State: state, OmittedLines: len(asked) - kept}, notes, nil
}

func (c *Conductor) contents(ctx context.Context, a Address) (lines []string, state agents.State, notes []string, err error) {
	t, err := c.find(ctx, a)
	if err != nil {
		return nil, "", nil, err
	}
	profiles, mistake := c.profiles()
	o, err := c.observe(ctx, profiles, wholeHistory, t)
	if err != nil {
		return nil, "", nil, err
	}
	return o.whole().Lines, o.State, notesOf(mistake), o.errIfClosed()
}

// Glance returns the lines that a tab shows now. It costs one call, since it
// takes only the backend and target that a listing gave.
func (c *Conductor) Glance(ctx context.Context, on Backend, target string) ([]string, error) {
	t, err := c.terminals.At(on, target)
	if err != nil {
		return nil, err
	}
	snapshot, err := t.Snapshot(ctx, 0)
	if snapshot.Closed {
		err = terminal.ErrClosed
	}
	return agents.NewScreen(snapshot.Text, "").Lines, err
}

func tail(lines []string, count int) []string {
	if count <= 0 {
		return lines
	}
	return lines[max(0, len(lines)-count):]
}

// clip keeps the head and the tail of a text that is longer than limit.
func clip(text string, limit int) string {
	const gap = "\n[%d characters left out; tabs_search finds lines in them]\n"
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	runes := []rune(text)
	room := max(0, limit-len(gap)-10)
	head, end := room/3, len(runes)-(room-room/3)
	return string(runes[:head]) + fmt.Sprintf(gap, end-head) + string(runes[end:])
}

// SearchRequest says what to look for in a tab.
type SearchRequest struct {
	Address
	// Pattern is plain text, or with Regex a JavaScript regular expression.
	Pattern string
	Regex   bool
	// TailLines limits the search to the last lines; 0 means all.
	TailLines int
}

// Match is a line that matched. Lines count from 1 at the top of the scrollback.
type Match struct {
	LineNumber int    `json:"lineNumber"`
	Text       string `json:"text"`
}

// Searched is the result of a search.
type Searched struct {
	Matches           []Match `json:"matches"`
	LineCount         int     `json:"lineCount"`
	SearchedLineCount int     `json:"searchedLineCount"`
	// OmittedMatches counts the first matches, which the output limit cut.
	OmittedMatches int    `json:"omittedMatches,omitempty"`
	Error          string `json:"error,omitempty"`
}

// Search finds lines in a tab. Its result has what is known even on failure.
func (c *Conductor) Search(ctx context.Context, request SearchRequest) (Searched, []string, error) {
	const longestMatch, framing = 2000, 30
	lines, _, notes, err := c.contents(ctx, request.Address)
	searched := tail(lines, request.TailLines)
	result := Searched{Matches: []Match{}, LineCount: len(lines), SearchedLineCount: len(searched)}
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
		if found {
			match := Match{len(lines) - len(searched) + i + 1, clip(searched[i], longestMatch)}
			result.Matches, size = append(result.Matches, match), size+len(match.Text)+framing
		}
		for ; size > outputLimit; result.OmittedMatches++ {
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
	re, err := regexp2.Compile(pattern, regexp2.ECMAScript|regexp2.Multiline)
	if err != nil {
		return nil, fmt.Errorf("invalid regex: %w", err)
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
