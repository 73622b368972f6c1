package conductor

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"cuemux/panes/proc"
	"cuemux/prompts/agents"
	"cuemux/store"
)

const (
	recordVersion = 1
	// recordLife is how long a record outlasts its last change.
	recordLife = 90 * 24 * time.Hour
)

// record is one fact about a tab. Each kind has a file of its own, which is
// replaced whole, so that no two writers undo each other.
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

type versioned struct {
	Version int    `json:"version"`
	Record  record `json:"record"`
}

var boot = sync.OnceValue(func() string { return proc.Process{}.Identity().Boot })

// keyOf names a tab for good. A new tmux server gives out the same pane ids again.
func keyOf(t tab) string { return checksum(fmt.Sprint(t.target, " ", t.pid, " ", boot())) }

func checksum(text string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(text))) }

func (c *Conductor) recordPath(p place, r record) string {
	return c.config.Home.Path("tabs", keyOf(p.tab)+"."+r.kind())
}

// recall fills in the record, and reports whether the tab has one.
func (c *Conductor) recall(p place, into record) bool {
	data, err := os.ReadFile(c.recordPath(p, into))
	file := versioned{Record: into}
	return err == nil && json.Unmarshal(data, &file) == nil && file.Version == recordVersion
}

func (c *Conductor) remember(p place, r record) error {
	path := c.recordPath(p, r)
	if err := store.MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), "new")
	if err != nil {
		return err
	}
	defer f.Close()
	if err = json.NewEncoder(f).Encode(versioned{recordVersion, r}); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}

func (c *Conductor) forget(p place) {
	for _, r := range []record{&sighting{}, &turn{}, &birth{}} {
		_ = os.Remove(c.recordPath(p, r))
	}
}

// forgetOld removes the records of tabs that closed without Close.
func (c *Conductor) forgetOld() {
	entries, _ := os.ReadDir(c.config.Home.Path("tabs"))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > recordLife {
			_ = os.Remove(c.config.Home.Path("tabs", entry.Name()))
		}
	}
}
