package dashboard

import (
	"cmp"
	"slices"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"cuemux/orchestrator/api"
	"cuemux/store"
)

// The transcript holds only the commands near the view. A load fetches reach commands on
// each side, and the next load comes when the view is within margin of either end.
const reach, margin = 150, 50

// transcript is the project's commands with their output, in the order of their starts.
type transcript struct {
	entries []*entry
	// hasOlder and hasNewer say that entries stops short of the first and the last command.
	hasOlder, hasNewer bool
	// place is nil while the view follows the end.
	place *place
	// isStale asks for a load, and wantsStart for one of the first commands.
	isStale, wantsStart bool
	loading, reading    bool
}

// place is the first line that is shown. It is counted from a command's own
// first line, so that nothing that happens to other commands moves it.
type place struct {
	of   *entry
	line int
}

// entry is one command.
type entry struct {
	row
	// output is nil until it has been read, and again once the view is far away.
	output *output
	// lines are those last drawn, and drawn what they were drawn from.
	lines []string
	drawn drawing
}

// output is the end of what a command had printed at one version of its row.
type output struct {
	version int64
	lines   []string
	// isCut means that the start is left out. slides means that a newer version exists, and
	// was not taken because it would drop lines that the person is reading.
	isCut, slides bool
}

// nearRows is a message: the commands that started just before and after a time.
type nearRows struct {
	rows []row
	// at is zero for the latest commands.
	at time.Time
	// isStart means the first commands that are kept, whatever at says.
	isStart bool
}

// outputs is a message: what has been read, by task.
type outputs map[string]*output

func (t *transcript) index(of *entry) int { return slices.Index(t.entries, of) }

// take merges in the rows of one poll. A poll has only the live and the last finished
// commands, so if most of them are new, some may have been missed, and a load is asked for.
func (t *transcript) take(rows []row) {
	const burst = store.LatestCount * 3 / 4
	unknown := 0
	for _, r := range rows {
		at := slices.IndexFunc(t.entries, func(e *entry) bool { return e.id == r.id })
		switch {
		case !r.isTask():
		case at >= 0:
			t.entries[at].row = r
		case t.covers(r.started):
			t.entries = append(t.entries, &entry{row: r})
			if r.host == "" {
				unknown++
			}
		}
	}
	t.isStale = t.isStale || unknown >= burst
	slices.SortStableFunc(t.entries, func(a, b *entry) int { return a.started.Compare(b.started) })
	if excess := len(t.entries) - 3*reach; excess > 0 && (t.place == nil || t.index(t.place.of) > 2*reach) {
		t.entries, t.hasOlder = slices.Delete(t.entries, 0, min(excess, reach)), true
	} else if excess > 0 {
		t.entries, t.hasNewer = slices.Delete(t.entries, 3*reach, len(t.entries)), true
	}
}

// covers reports whether a command that started then belongs among the entries.
func (t *transcript) covers(started time.Time) bool {
	if len(t.entries) == 0 {
		return true
	}
	tooOld := t.hasOlder && started.Before(t.entries[0].started)
	tooNew := t.hasNewer && started.After(t.entries[len(t.entries)-1].started)
	return !tooOld && !tooNew
}

// takeLocal is take for this machine. Its poll has every live command, so a live entry that is
// missing from it has ended unseen, and needs a load.
func (t *transcript) takeLocal(rows []row) {
	t.take(rows)
	t.isStale = t.isStale || slices.ContainsFunc(t.entries, func(e *entry) bool {
		return e.live && e.host == "" && !slices.ContainsFunc(rows, func(r row) bool { return r.id == e.id })
	})
}

// stillWants reports whether a load that has just arrived is for where the view is now.
func (t *transcript) stillWants(near nearRows) bool {
	switch {
	case near.isStart || t.wantsStart:
		return near.isStart == t.wantsStart
	case t.place == nil:
		return near.at.IsZero()
	}
	return t.place.of.started.Equal(near.at) || slices.ContainsFunc(near.rows, func(r row) bool { return r.id == t.place.of.id })
}

// replace takes in a load, unless the view has gone elsewhere meanwhile.
func (t *transcript) replace(near nearRows) {
	t.loading = false
	if !t.stillWants(near) {
		t.isStale = true
		return
	}
	known := map[string]*entry{}
	for _, e := range t.entries {
		known[e.id] = e
	}
	t.entries, t.wantsStart = nil, false
	before := 0
	for _, r := range near.rows {
		e := cmp.Or(known[r.id], &entry{})
		e.row, t.entries = r, append(t.entries, e)
		if !near.isStart && (near.at.IsZero() || r.started.Before(near.at)) {
			before++
		}
	}
	t.hasOlder, t.hasNewer = before >= reach, len(near.rows)-before >= reach
	switch {
	case near.isStart && len(t.entries) > 0:
		t.place = &place{of: t.entries[0]}
	case t.place != nil && t.index(t.place.of) < 0: // It is a host's, or has been cleaned away.
		t.entries = slices.Insert(t.entries, min(before, len(t.entries)), t.place.of)
	}
}

// load returns the command that fetches the rows round the view, if they are needed.
func (t *transcript) load(f *feed) tea.Cmd {
	near := nearRows{isStart: t.wantsStart}
	isDue := t.isStale || t.wantsStart || t.place == nil && t.hasNewer
	if t.place != nil {
		at := t.index(t.place.of)
		near.at = t.place.of.started
		isDue = isDue || t.hasOlder && at < margin || t.hasNewer && at >= len(t.entries)-2*margin
	}
	if !isDue || t.loading || f.hidden.Load() {
		return nil
	}
	t.loading, t.isStale = true, false
	return func() tea.Msg {
		request := api.RecentTasks(f.Project)
		request.Near, request.Reach = cmp.Or(near.at, time.Now().Add(time.Minute)), reach
		if near.isStart {
			request.Near = time.Now().AddDate(-100, 0, 0)
		}
		list, _ := ask(f, request) // a local list cannot fail
		for _, task := range list.Tasks {
			near.rows = append(near.rows, taskRow(task, 0, f.Project == ""))
		}
		return near
	}
}

// read returns the command that fetches the outputs in and near the view, and lets go of the others.
func (t *transcript) read(f *feed, height int) tea.Cmd {
	at := len(t.entries) - height
	if t.place != nil {
		at = t.index(t.place.of)
	}
	var due []row
	for i, e := range t.entries {
		switch {
		case i < at-height || i > at+2*height:
			e.output, e.lines = nil, nil
		case e.output == nil || e.output.version != e.version && !t.holdsStill(e):
			due = append(due, e.row)
		}
	}
	if len(due) == 0 || t.reading {
		return nil
	}
	t.reading = true
	return func() tea.Msg {
		read := outputs{}
		for _, r := range due {
			read[r.id] = f.outputOf(r)
		}
		return read
	}
}

// holdsStill reports whether the person is reading this output, and a newer version would move its lines.
func (t *transcript) holdsStill(e *entry) bool {
	return t.place != nil && t.place.of == e && e.output.slides
}

func (t *transcript) takeOutputs(read outputs) {
	t.reading = false
	for _, e := range t.entries {
		switch next := read[e.id]; {
		case next == nil:
		case next.isCut && e.output != nil && t.place != nil && t.place.of == e:
			e.output.slides = true
		default:
			e.output = next
		}
	}
}

func (f *feed) outputOf(r row) *output {
	if r.version == 0 {
		return &output{}
	}
	text, err := f.textOf(r)
	if err != nil {
		return &output{version: r.version, lines: printableLines(err.Error())}
	}
	o := &output{version: r.version, lines: printableLines(text)}
	o.isCut = len(o.lines) == mostLines || !r.isFullscreen() && int64(len(text))+utf8.UTFMax < r.version
	if o.isCut && len(o.lines) > 1 {
		o.lines = o.lines[1:] // it may begin in the middle
	}
	return o
}
