package conductor

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/internal/transcript"
	"cuemux/panes/proc"
	"cuemux/prompts/agents"
)

// keptTurns is how many of a tab's turns are remembered.
const keptTurns = 100

// turn is one dispatch. The first release stored only the last one, in a record
// of its own, with the fields from At to Unsent.
type turn struct {
	ID   string          `json:"id,omitempty"`
	At   time.Time       `json:"at"`
	Mark agents.Bookmark `json:"mark"`
	// Queued says that the agent was still at work on something earlier.
	Queued  bool `json:"queued"`
	ToShell bool `json:"to_shell"`
	// Message says that it went to an agent's model, which always answers.
	Message bool `json:"message"`
	// Unsent is the checksum of the draft that a dispatch without submit left.
	Unsent string `json:"unsent"`

	// Submitted is the checksum of the draft that the agent took from its input box.
	Submitted string `json:"submitted,omitempty"`
	// ToAgent says that it went to an agent, and Transcript where to find it in
	// the agent's own record of the conversation.
	ToAgent    bool             `json:"to_agent,omitempty"`
	Transcript *transcript.Mark `json:"transcript,omitempty"`
	// Text is what a worker was sent, shortened and without secrets. Only the latest turns keep it.
	Text string `json:"text,omitempty"`
	// Prompt is the line at which a plain program got the text, and Editor the
	// process whose line editor read it, if one did.
	Prompt string `json:"prompt,omitempty"`
	Editor int    `json:"editor,omitempty"`

	// Sender is the process that dispatched, and Thread its caller's conversation.
	Sender proc.Identity `json:"sender,omitzero"`
	Thread string        `json:"thread,omitempty"`
	NoWake bool          `json:"no_wake,omitempty"`
	// Result is set once the turn is over and a later one follows. Its text is then
	// in the turn's answer file.
	Result *result `json:"result,omitempty"`
	// Returned says that the sender has had the answer.
	Returned bool `json:"returned,omitempty"`
	// LeftRunning says that work still ran in the agent's background at that time.
	LeftRunning bool `json:"left_running,omitempty"`
}

// turnLog is a tab's turns, the oldest first.
type turnLog struct {
	Turns []turn `json:"turns"`
}

func (*turn) fileKind() string    { return "turn" }
func (*turnLog) fileKind() string { return "turns" }

var thisProcess = sync.OnceValue(func() proc.Identity {
	self, _ := proc.Self()
	return self
})

// loadTurns also takes in a later dispatch that the first release recorded.
func (c *Conductor) loadTurns(t terminal.Terminal) []turn {
	var log turnLog
	var released turn
	c.load(t, &log)
	if c.load(t, &released) && (len(log.Turns) == 0 || released.At.After(log.Turns[len(log.Turns)-1].At)) {
		released.ID = checksum(released.At.UTC().String())[:turnIDLength]
		log.Turns = append(log.Turns, released)
	}
	return log.Turns
}

// updateTurns changes a tab's turns, which no other process does meanwhile.
func (c *Conductor) updateTurns(ctx context.Context, t terminal.Terminal, change func([]turn) []turn) error {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	unlock, err := c.config.Home.Lock(ctx, "turns "+t.Key())
	if err != nil {
		return err
	}
	defer unlock()
	turns := change(c.loadTurns(t))
	for ; len(turns) > keptTurns; turns = turns[1:] {
		_ = os.Remove(c.config.Home.AnswerPath(turns[0].ID))
	}
	for i := range turns[:firstLive(turns)] { // a bookmark is large, and these are not read again
		turns[i].Mark, turns[i].Transcript = agents.Bookmark{}, nil
	}
	for i := range turns[:min(firstLive(turns), max(0, len(turns)-1))] {
		turns[i].Text = ""
	}
	return c.save(t, &turnLog{turns})
}

// updateTurn changes one turn, if the tab still has it.
func (c *Conductor) updateTurn(ctx context.Context, t terminal.Terminal, id string, change func(*turn)) error {
	return c.updateTurns(ctx, t, func(turns []turn) []turn {
		if at := indexOfTurn(turns, id); at >= 0 {
			change(&turns[at])
		}
		return turns
	})
}

func indexOfTurn(turns []turn, id string) int {
	return slices.IndexFunc(turns, func(t turn) bool { return t.ID == id })
}

// firstLive returns the index of the first turn whose bookmark is still needed:
// one without a result, or one that such a turn was queued behind.
func firstLive(turns []turn) int {
	first := slices.IndexFunc(turns, func(t turn) bool { return t.Result == nil })
	if first < 0 {
		return len(turns)
	}
	for first > 0 && turns[first].Queued {
		first--
	}
	return first
}

// lastTurn returns the zero turn for a tab that has had no dispatch.
func lastTurn(turns []turn) turn {
	if len(turns) == 0 {
		return turn{}
	}
	return turns[len(turns)-1]
}
