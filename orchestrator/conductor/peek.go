package conductor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts/agents"
)

const (
	// outputLimit is the most bytes of a tab's text in one result.
	outputLimit = 30_000
	// A tab's scrollback is read in steps, from firstHistory rows up to mostHistory.
	firstHistory, mostHistory = 2000, 200_000
)

// limitFor lowers outputLimit to what reaches the caller uncut.
func limitFor(caller api.Caller) int { return min(outputLimit, cmp.Or(caller.ReplyBytes, outputLimit)) }

// Peek returns the last lines of a tab, or with 0 all that fit the output limit.
func (c *Conductor) Peek(ctx context.Context, caller api.Caller, a api.Address, tailLines int) (api.Peeked, []string, error) {
	limit := limitFor(caller)
	text, err := c.readText(ctx, a, func(lines []string) bool {
		return tailLines > 0 && len(lines) >= tailLines || linesWithin(lines, limit) < len(lines)
	})
	if err != nil {
		return api.Peeked{}, nil, err
	}
	asked := text.lineCount()
	if tailLines > 0 {
		asked = min(asked, tailLines)
	}
	kept := min(asked, max(1, linesWithin(text.lines, limit)), len(text.lines))
	c.markShown(text.observation)
	return api.Peeked{
		Label: c.labelOf(text.Terminal), Contents: clip(c.maskIfOver(strings.Join(text.lines[len(text.lines)-kept:], "\n"), limit), limit),
		LineCount: text.lineCount(), State: text.State, OmittedLines: asked - kept,
		Question: questionWithin(text.question, limit), TaskStatus: text.taskStatus(),
	}, text.notes, nil
}

// linesWithin counts the last lines that fit into so many characters.
func linesWithin(lines []string, limit int) (count int) {
	for _, line := range slices.Backward(lines) {
		if limit -= len(line) + 1; limit < 0 {
			break
		}
		count++
	}
	return count
}

// tabText is the end of a tab's text.
type tabText struct {
	observation
	lines []string
	// unread counts the rows above the lines. A wrapped line there counts once for each row.
	unread int
	notes  []string
}

func (t tabText) lineCount() int { return t.unread + len(t.lines) }

// readText reads no more scrollback than it takes to have enough lines: tmux
// serves nobody else while it copies a long one.
func (c *Conductor) readText(ctx context.Context, a api.Address, enough func(lines []string) bool) (tabText, error) {
	t, err := c.find(ctx, a)
	if err != nil {
		return tabText{}, err
	}
	profiles, mistake := c.Profiles()
	history := firstHistory
	if !t.CountsHistory() {
		history = mostHistory
	}
	for ; ; history = min(10*history, mostHistory) {
		o, err := c.observe(ctx, profiles, history, t)
		if err != nil {
			return tabText{}, err
		}
		text := tabText{observation: o, lines: o.whole.Lines, notes: notesOf(mistake)}
		if unread := o.snapshot.History - history; unread > 0 && len(text.lines) > 1 {
			text.lines, text.unread = text.lines[1:], unread+1 // the first may be the end of a wrapped line
		}
		if text.unread == 0 || history == mostHistory || enough(text.lines) {
			return text, o.errIfClosed()
		}
	}
}

// Glance returns the lines that a tab shows now. It costs one call, since it
// takes only the backend and target that a listing gave.
func (c *Conductor) Glance(ctx context.Context, a api.Address) ([]string, error) {
	t, err := c.terminals.At(a.Backend, a.Target)
	if err != nil {
		return nil, err
	}
	snapshot, err := t.Snapshot(ctx, 0)
	if snapshot.Closed {
		err = terminal.ErrClosed
	}
	return agents.NewScreen(snapshot.Text, "").Lines, err
}
