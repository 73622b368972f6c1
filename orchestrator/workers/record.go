package workers

import (
	"cmp"
	"context"
	"slices"
	"time"

	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/internal/transcript"
	"cuemux/orchestrator/internal/worktree"
	"cuemux/panes/proc"
	"cuemux/store"
)

// spawnRecord says that Spawn made the tab.
type spawnRecord struct {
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

const workerVersion = 1

// workerRecord is what it takes to bring a worker back. It is filed under the
// worker's project and label, so it outlasts the tab.
type workerRecord struct {
	Version int    `json:"version"`
	Project string `json:"project"`
	Label   string `json:"label"`
	// Command is empty if it seemed to hold a secret.
	Command  string             `json:"command,omitempty"`
	Dir      string             `json:"dir"`
	Backend  Backend            `json:"backend"`
	Worktree *worktree.Worktree `json:"worktree,omitempty"`
	Started  time.Time          `json:"started"`

	// TabKey and Process name its tab and the first process in it.
	TabKey  string        `json:"tab_key,omitempty"`
	Process proc.Identity `json:"process,omitzero"`
	// Closed says that it was closed on purpose, or never started.
	Closed bool `json:"closed,omitempty"`

	// Agent is its profile's name. Conversation is the one that it was resumed or
	// closed in, and FirstTurn where its transcripts stood when it started.
	Agent        string           `json:"agent,omitempty"`
	Conversation string           `json:"conversation,omitempty"`
	FirstTurn    *transcript.Mark `json:"first_turn,omitempty"`
}

func (*spawnRecord) fileKind() string        { return "born" }
func (*conversationRecord) fileKind() string { return "conversation" }
func (*workerRecord) fileKind() string       { return "worker" }

func (c *Conductor) workerFact(project, label string) store.TabFact {
	return c.config.Home.TabFact(project+"\x00"+label, (*workerRecord)(nil).fileKind())
}

func (c *Conductor) saveWorker(w workerRecord) error {
	w.Version = workerVersion
	return c.workerFact(w.Project, w.Label).Write(&w)
}

// loadWorker returns this project's worker with the label, live or not.
func (c *Conductor) loadWorker(label string) (w workerRecord, found bool) {
	if !c.workerFact(c.config.Project, label).Read(&w) || w.Version != workerVersion {
		return workerRecord{}, false
	}
	w.Project = c.config.Project // JSON alters a path that is not UTF-8
	return w, true
}

// allWorkers returns the workers of every project, the oldest first.
func (c *Conductor) allWorkers() (workers []workerRecord) {
	for _, fact := range c.config.Home.TabFacts((*workerRecord)(nil).fileKind()) {
		var w workerRecord
		if fact.Read(&w) && w.Version == workerVersion {
			workers = append(workers, w)
		}
	}
	slices.SortFunc(workers, func(a, b workerRecord) int { return a.Started.Compare(b.Started) })
	return workers
}

// isOpen reports whether the worker has one of these tabs, or still runs in a
// terminal program that this server does not see.
func (w workerRecord) isOpen(tabs []terminal.Terminal) bool {
	return !w.Closed && (w.Process.Alive() || slices.ContainsFunc(tabs, func(t terminal.Terminal) bool { return t.Key() == w.TabKey }))
}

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

// lastConversation returns the conversation of a worker whose agent cannot be asked any more.
func (c *Conductor) lastConversation(w workerRecord) string {
	if w.Closed {
		return w.Conversation
	}
	var noted conversationRecord
	c.config.Home.TabFact(w.TabKey, noted.fileKind()).Read(&noted)
	if id := cmp.Or(noted.ID, w.Conversation); id != "" || w.FirstTurn == nil {
		return id
	}
	return w.FirstTurn.Conversation()
}

// Changes is what a worker has done in its worktree.
type Changes = worktree.Changes

// changesOf returns nil unless the tab is a worker with a worktree.
func (c *Conductor) changesOf(ctx context.Context, t terminal.Terminal) *Changes {
	var spawned spawnRecord
	c.load(t, &spawned)
	return changesIn(ctx, spawned.Worktree)
}

func changesIn(ctx context.Context, w *worktree.Worktree) *Changes {
	if w == nil {
		return nil
	}
	// An answer must not wait long for git.
	const limit = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return new(w.Changes(ctx))
}
