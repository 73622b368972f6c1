package workers

import (
	"cmp"
	"slices"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/internal/transcript"
	"cuemux/orchestrator/internal/worktree"
	"cuemux/panes/proc"
	"cuemux/store"
)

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
	Backend  api.Backend        `json:"backend"`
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

const recordKind = "worker"

func (ws *Workers) workerFact(project, label string) store.TabFact {
	return ws.config.Home.TabFact(project+"\x00"+label, recordKind)
}

func (ws *Workers) saveWorker(w workerRecord) error {
	w.Version = workerVersion
	return ws.workerFact(w.Project, w.Label).Write(&w)
}

// loadWorker returns this project's worker with the label, live or not.
func (ws *Workers) loadWorker(label string) (w workerRecord, found bool) {
	if !ws.workerFact(ws.config.Project, label).Read(&w) || w.Version != workerVersion {
		return workerRecord{}, false
	}
	w.Project = ws.config.Project // JSON alters a path that is not UTF-8
	return w, true
}

// allWorkers returns the workers of every project, the oldest first.
func (ws *Workers) allWorkers() (workers []workerRecord) {
	for _, fact := range ws.config.Home.TabFacts(recordKind) {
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

// lastConversation returns the conversation of a worker whose agent cannot be asked any more.
func (ws *Workers) lastConversation(w workerRecord) string {
	if w.Closed {
		return w.Conversation
	}
	if id := cmp.Or(ws.conductor.NotedConversation(w.TabKey), w.Conversation); id != "" || w.FirstTurn == nil {
		return id
	}
	return w.FirstTurn.Conversation()
}
