package conductor

import (
	"crypto/sha256"
	"fmt"

	"cuemux/orchestrator/internal/terminal"
	"cuemux/store"
)

// record is one fact about a tab, which all servers share through the state folder.
type record interface{ fileKind() string }

// agentRecord is the agent that was last observed in a tab.
type agentRecord struct {
	Agent string `json:"agent"`
	// Remote says that it ran behind ssh.
	Remote bool `json:"remote"`
	// Released says that the caller has since chosen to use the tab's shell.
	Released bool `json:"released"`
}

func (*agentRecord) fileKind() string { return "seen" }

func checksum(text string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(text))) }

func (c *Conductor) fact(t terminal.Terminal, r record) store.TabFact {
	return c.config.Home.TabFact(t.Key(), r.fileKind())
}

// load fills in the record, and reports whether the tab has one.
func (c *Conductor) load(t terminal.Terminal, into record) bool { return c.fact(t, into).Read(into) }

func (c *Conductor) save(t terminal.Terminal, r record) error { return c.fact(t, r).Write(r) }
