package terminal

import (
	"crypto/sha256"
	"fmt"

	"cuemux/orchestrator/internal/advice"
	"cuemux/panes/proc"
)

// Workers knows a project's workers. A label belongs to its project, and a worker's
// pane id must not come to mean somebody else's pane.
type Workers interface {
	// Project is the folder whose workers they are.
	Project() string
	// HasLabel reports whether a worker that has not been closed has this label.
	HasLabel(label string) bool
	// Labelled finds the worker with a label among the tabs, or fails if it is lost.
	Labelled(label string, tabs []Terminal) (t Terminal, found bool, err error)
	// IsForeign reports whether a tab is another project's worker.
	IsForeign(t Terminal) bool
	// Claim says whether a pane id is, or was, a worker's. now is the pane that has the id, or nil.
	Claim(id string, now *Terminal) Claim
}

// Claim says whether a pane id is, or was, that of one of the project's workers.
type Claim struct {
	// IsWorker says that the pane which has the id now is one of them.
	IsWorker bool
	// Lost is the error for a lost worker that had the id, and Resumed names a resumed one that had it.
	Lost    error
	Resumed string
}

// knownPane is the pane that the caller knows by an id.
type knownPane struct {
	key string
	// server is its tmux, or zero where that cannot be told.
	server proc.Identity
	// vetted says that no worker has a claim on the id.
	vetted bool
}

// KeyOf returns the [Terminal.Key] of the pane that had this id and this first process.
func KeyOf(target string, first proc.Identity) string {
	return digest(fmt.Sprint(target, " ", first.PID, " ", first.Boot))
}

func digest(name string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(name))) }

// IsWorker reports whether tmux has the pane marked as a worker's own.
func (t Terminal) IsWorker() bool { return t.worker.IsWorker }

// AmongWorkersOf reports whether the pane is in the session of this project's workers.
func (t Terminal) AmongWorkersOf(project string) bool { return t.worker.AmongWorkersOf(project) }

// Introduce notes that the caller is being given the ids of these terminals.
func (s *Set) Introduce(terminals ...Terminal) {
	var server proc.Identity
	for _, t := range terminals {
		if known, _ := s.knownPanes.Get(t.Target); !isPaneID(t.Target) || known.key == t.Key() {
			continue
		}
		if server.PID == 0 {
			server = t.tmuxServer()
		}
		s.knownPanes.Add(t.Target, knownPane{key: t.Key(), server: server})
	}
}

// tmuxServer returns the parent of a pane's process.
func (t Terminal) tmuxServer() proc.Identity {
	first, err := proc.Get(t.pid)
	if err != nil {
		return proc.Identity{}
	}
	server, _ := proc.Get(first.Parent)
	return server.Identity()
}

// vet refuses a pane whose id the caller may know from a tmux that has since died: each
// new server gives the same ids out again.
func (s *Set) vet(t Terminal) error {
	known, isKnown := s.knownPanes.Get(t.Target)
	isSame := known.key == t.Key()
	if isSame && known.vetted {
		return nil
	}
	claim, stale := s.config.Workers.Claim(t.Target, &t), ""
	switch {
	case claim.IsWorker && (isSame || !isKnown):
	case claim.Lost != nil:
		return claim.Lost
	case claim.Resumed != "" && !isSame:
		stale = claim.Resumed
	case isKnown && !isSame && t.task == nil && known.server.PID != 0 && !known.server.Alive():
		stale = "a pane of a tmux that has since died"
	}
	if stale != "" {
		return marked{advice.Errorf("%s was the id of %s, and is another pane's now", t.Ref(), stale).
			Next("use a label, or an id that %s gives now", advice.ListTabs).Next("name it as SESSION:WINDOW.PANE"), ErrNotFound}
	}
	s.knownPanes.Add(t.Target, knownPane{t.Key(), t.tmuxServer(), true})
	return nil
}
