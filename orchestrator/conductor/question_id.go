package conductor

import (
	"fmt"
	"slices"
	"time"

	"cuemux/prompts/agents"
)

// rememberedQuestions bounds a [questionLog].
const rememberedQuestions = 8

// questionLog tells a tab's question from the same one asked before. All servers and
// the command line share it, so that they give a question the same id.
type questionLog struct {
	Asked []asking `json:"asked"`
	// Count is how many questions the tab has asked.
	Count int `json:"count"`
	// AsOf is the time of the snapshot that last changed the log.
	AsOf time.Time `json:"as_of"`
}

// asking is one time that a question was asked.
type asking struct {
	// Digest is that of the question's text, and Number its place among the tab's questions.
	Digest string `json:"digest"`
	Number int    `json:"number"`
	// Place stands for where it shows, in a terminal of this Size.
	Place string `json:"place"`
	Size  [2]int `json:"size"`
	// Over says that it has had its answer.
	Over bool `json:"over,omitempty"`
}

func (*questionLog) fileKind() string { return "questions" }

func (a asking) id() string {
	if a.Number == 0 {
		return a.Digest
	}
	return fmt.Sprint(a.Digest, "-", a.Number)
}

// see records the question that shows now. It returns its entry, and whether the log has changed.
// The same words are a new question after an answer, or in another place on the screen, unless the
// terminal was resized, which moves everything.
func (l *questionLog) see(now asking, at time.Time) (_ asking, changed bool) {
	i := slices.IndexFunc(l.Asked, func(a asking) bool { return a.Digest == now.Digest })
	if i >= 0 {
		known := l.Asked[i]
		switch {
		case at.Before(l.AsOf), !known.Over && known.Size == now.Size && known.Place == now.Place:
			return known, false
		case !known.Over && known.Size != now.Size:
			now.Number = known.Number
			l.Asked[i], l.AsOf = now, at
			return now, true
		}
		l.Asked = slices.Delete(l.Asked, i, i+1)
	}
	now.Number = l.Count
	l.Asked, l.Count, l.AsOf = tail(append(l.Asked, now), rememberedQuestions), l.Count+1, at
	return now, true
}

// end marks every question as answered by some time, and reports whether the log has changed.
func (l *questionLog) end(at time.Time) (changed bool) {
	for i := range l.Asked {
		if !l.Asked[i].Over && !at.Before(l.AsOf) {
			l.Asked[i].Over, changed = true, true
		}
	}
	if changed {
		l.AsOf = at
	}
	return changed
}

// identifyQuestion gives an observation its question, with an id that no earlier one has.
func (c *Conductor) identifyQuestion(o *observation) {
	o.question = o.readQuestion()
	isRedraw := o.profile.HasBox() && o.State == agents.Unknown
	if o.runnerDecides() || o.snapshot.Ended || isRedraw { // a runner counts its task's prompts
		return
	}
	var log questionLog
	c.load(o.Terminal, &log)
	changed := false
	if q := o.question; q == nil {
		changed = log.end(o.snapshot.Taken)
	} else {
		now := asking{Digest: q.ID, Place: q.Place, Size: [2]int{o.snapshot.Width, o.snapshot.Height}}
		if !o.profile.HasBox() && o.CountsHistory() { // a screen full of the same question still scrolls
			now.Place += fmt.Sprint(" ", o.snapshot.Row())
		}
		now, changed = log.see(now, o.snapshot.Taken)
		q.ID = now.id()
	}
	if changed {
		_ = c.save(o.Terminal, &log) // reading a tab must work on a full disk too
	}
}

// endQuestion notes that a key has answered a question that looks as it did before,
// so that it counts as asked again.
func (c *Conductor) endQuestion(o observation) {
	var log questionLog
	if c.load(o.Terminal, &log) && log.end(time.Now()) {
		_ = c.save(o.Terminal, &log)
	}
}
