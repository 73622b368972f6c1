package conductor

import (
	"context"
	"errors"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/internal/worktree"
)

// Birth is the record of a tab that cuemux made for a worker.
type Birth struct {
	// Thread is the conversation that asked for it, if the client told.
	Thread   string             `json:"thread"`
	Worktree *worktree.Worktree `json:"worktree"`
}

// conversationRecord is the conversation that a tab's agent last answered in.
type conversationRecord struct {
	ID string `json:"id"`
	// PID is the agent's, or 0 for a worker that was started in this conversation.
	PID int `json:"pid,omitempty"`
}

func (*Birth) fileKind() string { return "born" }

func (*conversationRecord) fileKind() string { return "conversation" }

// setConversation records the conversation that the tab's agent has answered in.
func (c *Conductor) setConversation(o *observation, id string) {
	if id != "" && id != o.lastConversation && o.profile != nil && o.process.PID != 0 {
		o.lastConversation = id
		_ = c.save(o.Terminal, &conversationRecord{id, o.process.PID}) // reading a tab must work on a full disk too
	}
}

// knownConversation returns the conversation that the tab's agent was last known to be in.
func (c *Conductor) knownConversation(o observation) string {
	var known conversationRecord
	if c.load(o.Terminal, &known) && (known.PID == 0 || known.PID == o.process.PID) {
		return known.ID
	}
	return ""
}

// changesOf returns nil unless the tab is a worker with a worktree.
func (c *Conductor) changesOf(ctx context.Context, t terminal.Terminal) *api.Changes {
	var spawned Birth
	c.load(t, &spawned)
	return ChangesIn(ctx, spawned.Worktree)
}

// ChangesIn compares a worktree with its base. It returns nil for a worker without one.
func ChangesIn(ctx context.Context, w *worktree.Worktree) *api.Changes {
	if w == nil {
		return nil
	}
	// An answer must not wait long for git.
	const limit = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return new(w.Changes(ctx))
}

// BirthOf returns a tab's birth, if cuemux made it.
func (c *Conductor) BirthOf(t terminal.Terminal) (birth Birth, found bool) {
	found = c.load(t, &birth)
	return birth, found
}

// RecordBirth notes that cuemux made a tab, and the conversation that its agent resumes, if any.
func (c *Conductor) RecordBirth(t terminal.Terminal, birth Birth, conversation string) error {
	err := c.save(t, &birth)
	if conversation != "" {
		err = errors.Join(err, c.save(t, &conversationRecord{ID: conversation}))
	}
	return err
}

// NotedConversation returns the conversation that a tab's agent last answered in. The tab may be gone.
func (c *Conductor) NotedConversation(tabKey string) string {
	var noted conversationRecord
	c.config.Home.TabFact(tabKey, noted.fileKind()).Read(&noted)
	return noted.ID
}
