package conductor

import (
	"crypto/sha256"
	"fmt"
	"sync"
	"time"

	"cuemux/panes/proc"
	"cuemux/prompts/agents"
	"cuemux/store"
)

// record is one fact about a tab, which all servers share.
type record interface{ kind() string }

// sighting is the agent that the last look found in a tab.
type sighting struct {
	Agent string `json:"agent"`
	// Remote says that it ran behind ssh.
	Remote bool `json:"remote"`
	// Released says that the caller has since chosen to use the tab's shell.
	Released bool `json:"released"`
}

// turn is the last dispatch to a tab.
type turn struct {
	At   time.Time       `json:"at"`
	Mark agents.Bookmark `json:"mark"`
	// Queued says that the agent was still at work on something earlier.
	Queued  bool `json:"queued"`
	ToShell bool `json:"to_shell"`
	// Message says that it went to an agent's model, which always answers.
	Message bool `json:"message"`
	// Unsent is the checksum of the draft that a dispatch without submit left.
	Unsent string `json:"unsent"`
}

// birth says that Spawn made the tab.
type birth struct {
	// Thread is the conversation that asked for it, if the client told.
	Thread   string    `json:"thread"`
	Worktree *worktree `json:"worktree"`
}

func (*sighting) kind() string { return "seen" }
func (*turn) kind() string     { return "turn" }
func (*birth) kind() string    { return "born" }

var boot = sync.OnceValue(func() string { return proc.Process{}.Identity().Boot })

// keyOf names a tab for good. A new tmux server gives out the same pane ids again.
func keyOf(t tab) string { return checksum(fmt.Sprint(t.target, " ", t.pid, " ", boot())) }

func checksum(text string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(text))) }

func (c *Conductor) fact(p place, r record) store.TabFact {
	return c.config.Home.TabFact(keyOf(p.tab), r.kind())
}

// recall fills in the record, and reports whether the tab has one.
func (c *Conductor) recall(p place, into record) bool { return c.fact(p, into).Read(into) }

func (c *Conductor) remember(p place, r record) error { return c.fact(p, r).Write(r) }

func (c *Conductor) forget(p place) {
	for _, r := range []record{&sighting{}, &turn{}, &birth{}} {
		c.fact(p, r).Remove()
	}
}
