package conductor

import (
	"context"
	"slices"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/events"
	"cuemux/orchestrator/tasks"
	"cuemux/prompts/agents"
)

// readQuestion returns nil unless the tab is blocked.
func (o observation) readQuestion() *api.Question {
	var q agents.Question
	switch {
	case o.State != agents.Blocked:
		return nil
	case o.profile.HasBox():
		q = o.profile.Question(o.visible)
	case o.runnerDecides():
		q = agents.Question{ID: o.taskPromptID(), Text: strings.TrimSpace(o.cursorLine())}
	default:
		q = agents.PlainQuestion(o.visible, o.Dialog)
	}
	return &q
}

// questionWithin returns the question with its text and options cut to about limit characters.
func questionWithin(q *api.Question, limit int) *api.Question {
	const mostOptions = 50
	if q == nil {
		return nil
	}
	cut := *q
	cut.Text, cut.Options = clip(q.Text, limit), slices.Clone(q.Options[:min(len(q.Options), mostOptions)])
	for i, option := range cut.Options {
		cut.Options[i] = clip(option, limit/len(cut.Options))
	}
	return &cut
}

// markShown records that a reply shows the client a tab's question, or a task's
// prompt or end.
func (c *Conductor) markShown(o observation) {
	if task, isTask := o.Task().(*tasks.Task); isTask && o.snapshot.Status != nil {
		task.MarkReported(*o.snapshot.Status)
	}
	q := o.question
	if q == nil {
		c.settleQuestion(o)
		return
	}
	c.events.MarkShown(o.Key(), q.ID)
	c.events.MarkReported(events.Key{Subject: o.Target, Kind: events.Asked, ID: q.ID})
}

// settleQuestion records that the client will not be surprised if the question that it
// was last shown is gone: it has answered it, or has seen the tab without it.
func (c *Conductor) settleQuestion(o observation) {
	if shown, wasShown := c.events.Shown(o.Key()); wasShown {
		c.events.MarkShown(settledKey(o), shown)
	}
}

func settledKey(o observation) string { return o.Key() + " settled" }

// refuseOtherQuestion ties input to the question that it was meant for: the one
// named, or else the one that this client was last shown.
func (c *Conductor) refuseOtherQuestion(o observation, named string) error {
	now, meant := o.question, named
	if meant == "" {
		meant, _ = c.events.Shown(o.Key())
		// A task's question may have had its answer through another tool.
		if settled, _ := c.events.Shown(settledKey(o)); now == nil && (settled == meant || o.runnerDecides()) {
			meant = ""
		}
	}
	switch {
	case meant == "":
	case now == nil:
		c.settleQuestion(o)
		return refuse("question %.40s no longer shows in %s, which is %s; no key was pressed", meant, o.Ref(), o.State).
			Next("%s gives what followed", advice.WaitTabs)
	case now.ID != meant:
		return refuse("%s now asks another question, so no key was pressed; read it before you answer", o.Ref())
	}
	return nil
}

// noteAnswer updates what is known of a tab's question after keys were sent. before and now are the
// tab before and after them.
func (c *Conductor) noteAnswer(before, now observation, keys string) {
	c.settleQuestion(before)
	asked, asks := before.question, now.question
	switch {
	case asked == nil || asks == nil || now.runnerDecides():
	case asks.ID == asked.ID:
		movesOrCancels := strings.HasPrefix(keys, "\x1b") || keys == "\t"
		if !movesOrCancels && !now.modes.Unread && now.picture() == before.picture() && before.modes.Raw {
			c.endQuestion(now)
		}
	case now.cursorLine() == before.cursorLine()+keys && now.snapshot.Row() == before.snapshot.Row():
		c.markShown(now) // it is the same question, with the start of the caller's own answer
	}
}

// OpenQuestion returns a tab's label, and its question or nil. It is for telling the
// person, so the client has not seen the question.
func (c *Conductor) OpenQuestion(ctx context.Context, target string) (label string, q *api.Question, err error) {
	t, err := c.find(ctx, api.Address{Target: target})
	if err != nil {
		return "", nil, err
	}
	profiles, _ := c.Profiles()
	o, err := c.observe(ctx, profiles, 0, t)
	return t.Label, o.question, err
}
