package conductor

import (
	"context"
	"slices"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/events"
	"cuemux/prompts/agents"
	"cuemux/store"
)

// report builds the result of a wait. It marks answers as reported only if the call has not been
// cancelled, since the client would not get them.
func report(ctx context.Context, caller api.Caller, watches []*watch, timedOut bool) (api.Waited, error) {
	answers := 0
	for _, w := range watches {
		if err := w.readAnswers(ctx); err != nil {
			return api.Waited{}, err
		}
		answers += 1 + len(w.unreturned())
	}
	waited := api.Waited{TimedOut: timedOut}
	for _, w := range watches {
		waited.Tabs = append(waited.Tabs, w.report(ctx, limitFor(caller)/answers))
	}
	if err := ctx.Err(); err != nil {
		return api.Waited{}, err
	}
	for _, w := range watches {
		w.markReported(ctx)
	}
	return waited, nil
}

// report gives each answer at most limit characters.
func (w *watch) report(ctx context.Context, limit int) api.WaitedTab {
	o, i := w.now, w.awaited()
	if o.snapshot.Closed {
		if worker, known := w.roster.OfTab(w.tab.Key()); known && !worker.Closed && w.roster.Owns(worker) {
			return w.lostTab(ctx, worker, limit)
		}
	}
	r := w.result(i)
	switch isOpen := !w.hasEnded(i); {
	case o.snapshot.Closed && r.Source != fromTranscript:
		r.text = strings.TrimSpace(r.text + "\n[the tab has closed]")
	case o.question != nil && o.question.Text != "" && o.profile.HasBox() && (isOpen || i < 0):
		r.text = o.question.Subject // the question has the rest of the screen's dialog
	case o.State == agents.Blocked && isOpen && !strings.Contains(r.text, strings.TrimSpace(o.Dialog)):
		r.text = o.lastLines()
	}
	tab := api.WaitedTab{Target: o.Ref(), State: o.State, Done: w.done()}
	tab.Contents, tab.Details = w.present(ctx, i, r, limit)
	tab.Background, tab.Question, tab.TaskStatus = o.Background, questionWithin(o.question, limit), o.taskStatus()
	tab.Label = w.labelOf(w.tab)
	if spawned, _ := w.roster.Birth(w.tab.Key()); spawned.Worktree != nil && w.hasEnded(i) {
		tab.Branch, tab.Changes = spawned.Worktree.Branch, ChangesIn(ctx, spawned.Worktree)
	}
	for _, i := range w.unreturned() {
		if r := w.result(i); r.text != "" || r.Outcome != "" {
			text, details := w.present(ctx, i, r, limit)
			tab.Earlier = append(tab.Earlier, api.EarlierAnswer{Contents: text, Details: details})
		}
	}
	return tab
}

// present cuts a turn's result to the limit. A finished answer is then saved whole.
func (w *watch) present(ctx context.Context, i int, r result, limit int) (string, api.Details) {
	r.text = w.maskIfOver(r.text, limit)
	d := api.Details{Source: r.Source, Outcome: string(r.Outcome), Error: clip(r.Error, min(limit, 1000))}
	rest := advice.Say(ctx, "%s finds lines in them", advice.Search)
	if i < 0 {
		return clipTo(r.text, limit, rest), d
	}
	if d.Turn = w.turns[i].ID; r.Error == cutShort {
		d.Prompt = clip(w.turns[i].Text, limit)
	}
	if path := w.config.Home.AnswerPath(d.Turn); w.hasEnded(i) && len(r.text) > limit {
		if isStored := w.turns[i].Result != nil; isStored || store.WriteFile(path, []byte(r.text)) == nil {
			d.AnswerPath, rest = path, "answerPath has them"
		}
	}
	return clipTo(r.text, limit, rest), d
}

// unreturned lists the earlier turns whose answers are due with the last one's.
// A wait for one turn returns no other.
func (w *watch) unreturned() (indexes []int) {
	for i := 0; w.turnID == "" && i < len(w.turns)-1; i++ {
		if t := w.turns[i]; w.hasEnded(i) && !t.Returned && !w.events.Reported(events.Key{Subject: w.tab.Target, Kind: events.Answered, ID: t.ID}) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// markReported keeps a later wait, a wake-up and a note from repeating this reply.
func (w *watch) markReported(ctx context.Context) {
	w.markShown(w.now)
	told := w.unreturned()
	if i := w.awaited(); i >= 0 && w.hasEnded(i) {
		told = append(told, i)
	}
	var ids []string
	for _, i := range told {
		t := w.turns[i]
		for _, kind := range []events.Kind{events.Answered, events.Ended} {
			w.events.MarkReported(events.Key{Subject: w.tab.Target, Kind: kind, ID: t.ID})
		}
		// Another server that is still running has yet to get its own answer.
		if !t.Returned && (t.Sender == thisProcess() || !t.Sender.Alive()) {
			ids = append(ids, t.ID)
		}
	}
	if len(ids) == 0 || w.config.ReadOnly || w.now.snapshot.Closed {
		return
	}
	_ = w.updateTurns(ctx, w.tab, func(turns []turn) []turn { // at worst an answer comes twice
		for i := range turns {
			if slices.Contains(ids, turns[i].ID) {
				turns[i].Returned, turns[i].LeftRunning = true, w.now.Background != ""
			}
		}
		return turns
	})
}
