// Package roster keeps the records of workers, and knows whose they are.
//
// A record is filed under its worker's project and label, so it outlasts the tab, and
// two projects may use one label. All processes share the records through the state folder.
package roster

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/transcript"
	"cuemux/orchestrator/internal/worktree"
	"cuemux/panes/proc"
	"cuemux/store"
)

const (
	version               = 1
	workerKind, birthKind = "worker", "born"
)

// Worker is what it takes to bring a worker back, or to clean up after it.
type Worker struct {
	Version int    `json:"version"`
	Project string `json:"project"`
	Label   string `json:"label"`
	// Command is empty if it seemed to hold a secret.
	Command  string             `json:"command,omitempty"`
	Dir      string             `json:"dir"`
	Backend  api.Backend        `json:"backend"`
	Worktree *worktree.Worktree `json:"worktree,omitempty"`
	Started  time.Time          `json:"started"`

	Tab
	// Former is the tab that it had before it was last resumed.
	Former Tab `json:"former,omitzero"`
	// Closed says that it was closed on purpose, or never started.
	Closed bool `json:"closed,omitempty"`
	// Attempt is set from the first step of a start until the worker runs.
	Attempt *Attempt `json:"attempt,omitempty"`

	// Agent is its profile's name. Conversation is the one that it was resumed or
	// closed in, and FirstTurn where its transcripts stood when it started.
	Agent        string           `json:"agent,omitempty"`
	Conversation string           `json:"conversation,omitempty"`
	FirstTurn    *transcript.Mark `json:"first_turn,omitempty"`
	// Unfinished is the prompt of the turn that a close has cut short.
	Unfinished string `json:"unfinished,omitempty"`
}

// Tab names a worker's tab, and the first process in it.
type Tab struct {
	TabKey  string        `json:"tab_key,omitempty"`
	Process proc.Identity `json:"process,omitzero"`
}

// Attempt is how far a start has got. The next start, or a close, goes on from there.
type Attempt struct {
	// ChecksOut says that the worktree is being made, and OpensTab that the tab is.
	ChecksOut bool `json:"checks_out,omitempty"`
	OpensTab  bool `json:"opens_tab,omitempty"`
	// Setup is the id of the setup's task.
	Setup string `json:"setup,omitempty"`
}

// Birth is the record of a tab that cuemux made for a worker.
type Birth struct {
	// Label and Project are empty for a tab that an earlier release made.
	Label   string `json:"label,omitempty"`
	Project string `json:"project,omitempty"`
	// Thread is the conversation that asked for it, if the client told.
	Thread   string             `json:"thread"`
	Worktree *worktree.Worktree `json:"worktree"`
}

// Roster reads and writes the records for one project. It is safe for concurrent use.
type Roster struct {
	config  config.Config
	project func() string
}

// New touches nothing.
func New(c config.Config) *Roster {
	r := &Roster{config: c}
	r.project = sync.OnceValue(r.findProject)
	return r
}

// Project is the folder whose workers these are.
func (r *Roster) Project() string { return r.project() }

// findProject allows for a person who is below the project's folder, or in a worker's
// worktree. It never looks beyond the top of a repository.
func (r *Roster) findProject() string {
	here := r.config.Project
	if r.config.Server {
		return here
	}
	all := r.All()
	for dir := here; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		git, err := os.Stat(filepath.Join(dir, ".git"))
		isTop := err == nil && git.IsDir()
		hasWorkers := slices.ContainsFunc(all, func(w Worker) bool { return w.Project == dir })
		if isTop || hasWorkers && (dir == here || inRepository(dir)) {
			return dir
		}
	}
	return here
}

func inRepository(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil || dir != filepath.Dir(dir) && inRepository(filepath.Dir(dir))
}

func (r *Roster) fact(project, label string) store.TabFact {
	return r.config.Home.TabFact(project+"\x00"+label, workerKind)
}

// Save writes a worker's record.
func (r *Roster) Save(w Worker) error {
	w.Version = version
	return r.fact(w.Project, w.Label).Write(&w)
}

// Forget removes a worker's record.
func (r *Roster) Forget(w Worker) { r.fact(w.Project, w.Label).Remove() }

// Load returns this project's worker with the label, live or not.
func (r *Roster) Load(label string) (w Worker, found bool) {
	fact := r.fact(r.Project(), label)
	if !fact.Read(&w) && (!r.FollowRename() || !fact.Read(&w)) || w.Version != version {
		return Worker{}, false
	}
	w.Project = r.Project() // JSON alters a path that is not UTF-8
	return w, true
}

// All returns the workers of every project, the oldest first.
func (r *Roster) All() (workers []Worker) {
	for _, fact := range r.config.Home.TabFacts(workerKind) {
		var w Worker
		if fact.Read(&w) && w.Version == version {
			workers = append(workers, w)
		}
	}
	slices.SortFunc(workers, func(a, b Worker) int { return a.Started.Compare(b.Started) })
	return workers
}

// Owns reports whether a worker is this project's.
func (r *Roster) Owns(w Worker) bool {
	return w.Project == r.Project() || w.Project == string([]rune(r.Project()))
}

// OfTab returns the worker, of any project, that has the tab with this key.
func (r *Roster) OfTab(key string) (w Worker, found bool) {
	birth, born := r.Birth(key)
	if !born {
		return Worker{}, false
	}
	if r.fact(birth.Project, birth.Label).Read(&w) && w.Version == version && w.TabKey == key {
		return w, true
	}
	for _, w := range r.All() {
		if w.TabKey == key {
			return w, true
		}
	}
	return Worker{}, false
}

// Birth returns the record of the tab with this key, if cuemux made it.
func (r *Roster) Birth(key string) (birth Birth, found bool) {
	found = r.config.Home.TabFact(key, birthKind).Read(&birth)
	return birth, found
}

// SaveBirth notes that cuemux made the tab with this key.
func (r *Roster) SaveBirth(key string, birth Birth) error {
	return r.config.Home.TabFact(key, birthKind).Write(&birth)
}
