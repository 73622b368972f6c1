package conductor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/events"
	"cuemux/orchestrator/tasks"
	"cuemux/prompts/agents"
)

// question returns nil unless the tab is blocked.
func (o observation) question() *api.Question {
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

// questionCount tells a question from the same one asked before.
type questionCount struct {
	// answered counts the times that the tab has gone on from being blocked.
	answered int
	blocked  bool
	asOf     time.Time
}

func (c *Conductor) countQuestions(o observation) {
	if o.profile == nil || o.State == agents.Unknown { // a redraw is no answer
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	count, _ := c.questions.Get(o.Key())
	if o.snapshot.Taken.Before(count.asOf) {
		return
	}
	if count.blocked && o.State != agents.Blocked {
		count.answered++
	}
	c.questions.Add(o.Key(), questionCount{count.answered, o.State == agents.Blocked, o.snapshot.Taken})
}

// askedID is the id of a question's event. An agent often asks the same twice,
// and the second time must wake the client too.
func (c *Conductor) askedID(o observation, q *api.Question) string {
	count, _ := c.questions.Get(o.Key())
	return fmt.Sprint(q.ID, ".", count.answered)
}

// markShown records that a reply shows the client a tab's question, or a task's
// prompt or end.
func (c *Conductor) markShown(o observation) {
	if task, isTask := o.Task().(*tasks.Task); isTask && o.snapshot.Status != nil {
		task.MarkTold(*o.snapshot.Status)
	}
	if q := o.question(); q != nil {
		c.events.MarkShown(o.Key(), q.ID)
		c.events.MarkReported(events.Key{Subject: o.Target, Kind: events.Asked, ID: c.askedID(o, q)})
	}
}

// refuseOtherQuestion ties a key to the question that it was meant for: the one
// named, or else the one that this client was last shown.
func (c *Conductor) refuseOtherQuestion(o observation, named string) error {
	now := o.question()
	shown, wasShown := c.events.Shown(o.Key())
	switch {
	case named != "" && now == nil:
		return refuse("question %.40s no longer shows in %s, which is %s; no key was pressed", named, o.Ref(), o.State).
			Next("%s gives what followed", advice.WaitTabs)
	case named != "" && now.ID != named, named == "" && wasShown && now != nil && now.ID != shown:
		return refuse("%s now asks another question, so no key was pressed; read it before you answer", o.Ref())
	}
	return nil
}

// OpenQuestion returns a tab's label, and its question or nil, with the id that its
// event has. It is for telling the person, so the client has not seen the question.
func (c *Conductor) OpenQuestion(ctx context.Context, target string) (label string, q *api.Question, err error) {
	t, err := c.find(ctx, api.Address{Target: target})
	if err != nil {
		return "", nil, err
	}
	profiles, _ := c.Profiles()
	o, err := c.observe(ctx, profiles, 0, t)
	if q = o.question(); q != nil {
		q.ID = c.askedID(o, q)
	}
	return t.Label, q, err
}
