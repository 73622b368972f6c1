package conductor

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/prompts"
	"cuemux/prompts/agents"
)

// Explain says, for a person, why a tab has its state, one fact a line.
func (c *Conductor) Explain(ctx context.Context, call api.Call, a api.Address) (string, error) {
	listing := c.terminals.Listing()
	t, err := listing.Find(ctx, a)
	if err != nil {
		return "", err
	}
	profiles, mistake := c.Profiles()
	o, err := c.observe(ctx, profiles, 0, t)
	if err = cmp.Or(err, o.errIfClosed()); err != nil {
		return "", err
	}
	var text strings.Builder
	add := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%-12s %s\n", name, prompts.Printable(value, 300))
		}
	}
	add("target", string(o.Ref()))
	add("state", string(o.State))
	add("because", o.reason())
	add("runtime", o.runtime)
	if o.process.PID != 0 {
		add("process", fmt.Sprintf("%s (%d)", o.process.Name, o.process.PID))
	}
	if o.profile != nil && o.runtime != o.profile.Name {
		add("profile", o.profile.Name+", known by its input box")
	}
	if o.modesKnown {
		add("terminal", fmt.Sprintf("raw=%t echo=%t unread-input=%t", o.modes.Raw, !o.modes.NoEcho, o.modes.Unread))
	}
	add("cursor line", o.cursorLine())
	add("title", o.snapshot.Title)
	add("conversation", o.conversation())
	if last := lastTurn(c.loadTurns(t)); last.ID != "" {
		add("last turn", fmt.Sprintf("%s, sent at %s", last.ID, last.At.Local().Format("15:04:05")))
		if logged := loggedTurn(o, last); logged.Found {
			add("transcript", "has that turn: "+cmp.Or(string(logged.Outcome), "running"))
		} else if last.ToAgent {
			add("transcript", "does not show that turn, so its answer is read from the screen")
		}
	}
	me, unreadable := c.caller(ctx, call.Caller, listing)
	add("own tab", me.owns(ctx, o))
	for _, note := range notesOf(mistake, unreadable) {
		add("problem", note)
	}
	return text.String(), nil
}

// reason names the evidence that decided the state.
func (o observation) reason() string {
	switch {
	case o.snapshot.Ended:
		return "its program has exited"
	case o.departed != "":
		return o.departed + " ran here, and its shell is back"
	case o.State == agents.Draft:
		return fmt.Sprintf("%q is typed and not sent", o.Draft)
	case o.runnerDecides():
		return "the task's runner reports that it is " + cmp.Or(waitingFor(o.snapshot.Status.Waiting), "not waiting for input")
	case o.State == agents.Blocked:
		return fmt.Sprintf("the screen or the title shows %q, which marks a question", o.Dialog)
	case o.profile.HasBox() && o.cooked():
		return "the terminal is in line mode, so the agent is starting or has stopped"
	case o.profile.HasBox():
		return o.profile.Why(o.visible)
	case o.State == agents.Idle:
		return "the shell shows a prompt with nothing typed"
	case o.State == agents.Working:
		return "the shell shows no prompt"
	}
	return "no profile describes this program's screen"
}

func waitingFor(kind prompts.Waiting) string {
	if kind == prompts.Working {
		return ""
	}
	return fmt.Sprintf("waiting (%s)", kind)
}
