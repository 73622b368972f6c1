package conductor

import "cuemux/orchestrator/internal/terminal"

// conversationRecord is the conversation that a tab's agent last answered in.
type conversationRecord struct {
	ID string `json:"id"`
	// PID is the agent's, or 0 for a worker that was started in this conversation.
	PID int `json:"pid,omitempty"`
}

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

// NoteConversation records the conversation that a new tab's agent resumes.
func (c *Conductor) NoteConversation(t terminal.Terminal, id string) error {
	if id == "" {
		return nil
	}
	return c.save(t, &conversationRecord{ID: id})
}

// NotedConversation returns the conversation that a tab's agent last answered in. The tab may be gone.
func (c *Conductor) NotedConversation(tabKey string) string {
	var noted conversationRecord
	c.config.Home.TabFact(tabKey, noted.fileKind()).Read(&noted)
	return noted.ID
}
