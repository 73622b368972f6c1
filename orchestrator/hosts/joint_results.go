package hosts

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"cuemux/cmd/cuemux/internal/hosts"
	"cuemux/orchestrator"
)

// joinTasks joins the texts of zsh_poll, in the order in which they came.
func joinTasks(ctx context.Context, results []partResult) hosts.Result {
	joined, reached := hosts.Result{}, false
	var texts []string
	for _, r := range results {
		joined.Notes = append(joined.Notes, r.Notes...)
		if r.err != nil {
			texts, joined.Notes = append(texts, r.unknownStatuses()), append(joined.Notes, orchestrator.Explain(ctx, r.err))
			continue
		}
		texts, joined.Failed, reached = append(texts, r.Blocks...), joined.Failed || r.Failed, true
	}
	joined.Blocks, joined.Failed = []string{strings.Join(texts, "\n")}, joined.Failed || !reached
	return joined
}

// waitedTabs is the result of tabs_wait, with each tab left as its machine wrote it.
type waitedTabs struct {
	TimedOut bool              `json:"timedOut"`
	Tabs     []json.RawMessage `json:"tabs"`
	Error    string            `json:"error,omitempty"`
	Note     string            `json:"note,omitempty"`
}

func joinTabs(ctx context.Context, results []partResult, all bool) hosts.Result {
	joined := waitedTabs{Tabs: []json.RawMessage{}}
	var notes, failures []string
	answered, reached := 0, 0
	for _, r := range results {
		var own waitedTabs
		notes = append(notes, r.Notes...)
		if r.err == nil && (len(r.Blocks) == 0 || json.Unmarshal([]byte(r.Blocks[0]), &own) != nil) {
			r.err = fmt.Errorf("host %s sent a damaged reply", r.host)
		}
		if r.err != nil {
			notes = append(notes, orchestrator.Explain(ctx, r.err))
			for _, target := range addressesIn(r.args) {
				tab := fmt.Sprintf(`{"target":%s,"state":"unknown","done":false,"contents":""}`, compactJSON(target+"@"+r.host))
				joined.Tabs = append(joined.Tabs, json.RawMessage(tab))
			}
			continue
		}
		answered++
		joined.Tabs = append(joined.Tabs, own.Tabs...)
		if own.Note != "" && !slices.Contains(notes, own.Note) {
			notes = append(notes, own.Note)
		}
		if r.Failed {
			failures = append(failures, own.Error)
		} else if !own.TimedOut {
			reached++
		}
	}
	if answered == 0 {
		failures = append(failures, "no machine could be reached")
	}
	joined.TimedOut = len(failures) == 0 && (reached == 0 || all && reached < len(results))
	joined.Error, joined.Note = strings.Join(slices.Compact(failures), "; "), strings.Join(notes, "; ")
	return hosts.Result{Blocks: []string{compactJSON(joined)}, Failed: len(failures) > 0}
}

// undelivered holds what some machines had already returned when the client
// cancelled a joint wait. They count it as read, so the next reply carries it.
type undelivered struct {
	mu     sync.Mutex // guards blocks
	blocks []string
}

func (u *undelivered) keep(t anyTool, results []partResult) {
	var texts []string
	for _, r := range results {
		if r.err == nil && !r.Failed {
			texts = append(texts, blocksOf(resultOf(r.Result))...)
		}
	}
	if len(texts) == 0 {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.blocks = append(u.blocks, "[the cancelled "+t.toolName()+" call had already received this]\n"+strings.Join(texts, "\n"))
}

func (u *undelivered) addTo(ctx context.Context, result *mcp.CallToolResult) *mcp.CallToolResult {
	if ctx.Err() != nil || result.IsError { // a failure may be a question, whose reply is dropped
		return result
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, block := range u.blocks {
		result.Content = append(result.Content, mcp.NewTextContent(block))
	}
	u.blocks = nil
	return result
}
