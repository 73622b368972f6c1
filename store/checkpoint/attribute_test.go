package checkpoint

import (
	"testing"
	"time"
)

func TestWhoMadeAChange(t *testing.T) {
	const second = int64(time.Second)
	const at = 1000 * second
	command := func(age int64, later Usage, request Request) *running {
		return &running{Started: at - age*second, Request: request, samples: []sample{{at - second/2, Usage{1, 1}}, {at + second/2, later}}}
	}
	asleep, awake, writing := Usage{1, 1}, Usage{2, 1}, Usage{2, 2}
	server, names, elsewhere := Request{Background: true}, Request{Targets: []Path{"src/*.go"}}, Request{Targets: []Path{"log"}, Bounded: true}
	for name, c := range map[string]struct {
		commands []*running
		owner    int
	}{
		"alone":                        {[]*running{command(1, awake, Request{})}, 0},
		"nothing is known":             {[]*running{command(1, Usage{}, server)}, 0},
		"asleep":                       {[]*running{command(1, asleep, names)}, -1},
		"writes only elsewhere":        {[]*running{command(1, writing, elsewhere)}, -1},
		"a watcher that the edit woke": {[]*running{command(600, writing, server)}, -1},
		"a long build":                 {[]*running{command(60, writing, Request{})}, -1},
		"a long build that names it":   {[]*running{command(60, writing, names)}, 0},
		"beside a sleeper":             {[]*running{command(1, asleep, Request{}), command(1, awake, Request{})}, 1},
		"beside a server that woke":    {[]*running{command(1, awake, server), command(1, awake, Request{})}, 1},
		"beside a server that wrote":   {[]*running{command(600, writing, server), command(1, writing, Request{})}, -1},
		"named beside that server":     {[]*running{command(600, writing, server), command(1, writing, names)}, 1},
		"two at work":                  {[]*running{command(1, writing, Request{}), command(1, awake, Request{})}, -1},
		"both name it":                 {[]*running{command(1, writing, names), command(1, writing, names), command(1, writing, Request{})}, -1},
	} {
		if got := ownerOf(finding{Change: Change{Path: "src/a.go"}, at: at}, c.commands); got != c.owner {
			t.Errorf("%s: the owner is %d, not %d", name, got, c.owner)
		}
	}
}

func TestOverlappingCommands(t *testing.T) {
	l := newLab(t)
	first := l.begin(Request{})
	l.sh("echo 1 > alone")
	second := l.begin(Request{Targets: []Path{"named"}})
	l.sh("echo 2 > named; echo 3 > either")
	l.must(second.Update(true))
	l.equal(l.record(second.id).Summary(), "created named; changed meanwhile, perhaps not by this command: either")
	_, outcome := l.undo(second.id)
	l.equal(outcome.Summary(), "removed named; left out, since somebody else may have changed it: either")
	l.must(first.Update(true))
	l.equal(l.record(first.id).Summary(), "created alone; changed meanwhile, perhaps not by this command: either")
	l.undo(first.id, "either")
	l.equal(l.sh("ls"), "alone\n")
}

func TestChangesOutliveTheirRunner(t *testing.T) {
	l := newLab(t)
	l.sh("echo 1 > a")
	recording := l.begin(Request{Targets: []Path{"a"}})
	l.sh("rm a")
	recording.stopSampler()
	recording.entry.Close()
	l.sh("echo mine > b")
	_, outcome := l.undo(recording.id)
	l.equal(outcome.Summary(), "restored a; left out, since somebody else may have changed it: b")
}
