package excerpt

import (
	"strings"
	"unicode/utf8"
)

// kind classifies a line. All kinds but ordinary are minor: such lines are left out first.
type kind byte

const (
	ordinary kind = iota
	passing
	repeated
	asBefore
)

// entry is a line, or a piece of one, that may be chosen.
type entry struct {
	number, offset int64
	text           string
	// at is how many bytes of the log precede it.
	at    int64
	shape uint64
	sign  sign
	kind  kind
	// streak counts the consecutive lines, up to this one, that have the shape of a recent line.
	streak int32
	// wanted keeps it when the middle of a huge log is thinned.
	wanted bool
	// cause is what nearby failures add to its score.
	cause, score float64
	chosen       bool
}

// follows reports whether nothing of the log lies between the two.
func (e *entry) follows(before *entry) bool {
	return e.number == before.number+1 && e.offset == 0 || e.number == before.number && e.offset == before.offset+int64(len(before.text))
}

// weight is the memory that an entry takes.
func (e *entry) weight() int { return len(e.text) + 96 }

const (
	// leastKept is the memory given to each of three parts of a huge log: its end, the lines
	// around weak signs of failure, and those around strong ones. The log's start gets a quarter
	// of that.
	leastKept = 2 << 20
	// This many lines around a failure are kept.
	linesBefore, linesAfter = 10, 60
	// Context is kept for at most this many failures of the same shape.
	mostOfAShape = 3
	// longestPeriod is the most lines in a group that repeats.
	longestPeriod = 4
	// A line shorter than this, such as a blank one or a brace, counts as printed by the passing
	// run only if the line above it does.
	shortestAlone = 8
)

// gatherer keeps the lines that may be chosen: all of a log of usual size, and of a
// huge one the start, the end and what surrounds its failures.
type gatherer struct {
	Request
	lines []entry
	// lines[:thinned] have been thinned already, and recent is the weight of the rest.
	thinned, recent int
	kept            int
	// room is the memory left for the context of weak and of strong signs.
	room          [2]int
	shapes        map[uint64]int
	wanting       int
	size, passing int64
	dropped       Excerpt
}

func newGatherer(request Request) *gatherer {
	kept := max(leastKept, 4*request.Budget, 4*request.Fit)
	return &gatherer{Request: request, kept: kept, room: [2]int{kept, kept}, shapes: map[uint64]int{}}
}

// fits reports whether the log is returned whole. A failure that is mostly passing
// tests is not, unless it fits the budget too.
func (g *gatherer) fits() bool {
	buried := g.Failed && g.size > int64(g.Budget) && 2*g.passing > g.size
	return g.size <= int64(g.Fit) && g.dropped.Bytes == 0 && !buried
}

// restoreLonePasses reclassifies a passing line as ordinary if few others are near it. Such a line
// may only sound like a passing test, or be a summary.
func (g *gatherer) restoreLonePasses() {
	const reach, leastNearby = 8, 4
	var passes []int
	for i := range g.lines {
		if g.lines[i].kind == passing {
			passes = append(passes, i)
		}
	}
	for at, i := range passes {
		nearby := 0
		for _, other := range passes[max(0, at-reach):min(len(passes), at+reach)] {
			if max(other-i, i-other) <= reach {
				nearby++
			}
		}
		if nearby < leastNearby {
			g.lines[i].kind = ordinary
		}
	}
}

// add cuts a long line into pieces, so that a part of it can be chosen.
func (g *gatherer) add(line Line) {
	const shortestPiece, longestPiece = 8, 2000
	longest := min(max(g.Budget/8, min(g.Budget/3, 200), shortestPiece), longestPiece)
	for {
		n := min(len(line.Text), longest)
		for n < len(line.Text) && n > longest-utf8.UTFMax && !utf8.RuneStart(line.Text[n]) {
			n--
		}
		g.addPiece(entry{number: line.Number, offset: line.Offset, text: string(line.Text[:n]), at: g.size})
		if line.Text, line.Offset = line.Text[n:], line.Offset+int64(n); len(line.Text) == 0 {
			return
		}
	}
}

func (g *gatherer) addPiece(e entry) {
	size := int64(len(e.text))
	if e.offset == 0 {
		size++
	}
	g.size += size
	g.classify(&e)
	if e.kind == passing {
		g.passing += size
		g.markOutputOf(&e)
	}
	if e.sign >= plain {
		g.wantContext(&e)
	}
	e.wanted, g.wanting = g.wanting > 0, g.wanting-1
	g.lines = append(g.lines, e)
	if g.recent += e.weight(); g.recent > 2*g.kept {
		g.thin()
	}
}

// markOutputOf marks the output of a passed test as passing too: the lines between the test's RUN
// line and pass, if both name the same test.
func (g *gatherer) markOutputOf(pass *entry) {
	const mostLines = 50
	for i := len(g.lines) - 1; i >= max(0, len(g.lines)-mostLines); i-- {
		if start := g.lines[i].text; g.lines[i].kind == passing {
			if name := start[strings.LastIndexByte(start, ' ')+1:]; strings.Contains(start, "RUN") && strings.Contains(pass.text, " "+name+" ") {
				for i++; i < len(g.lines); i++ {
					g.lines[i].kind, g.lines[i].sign = passing, none
				}
			}
			return
		}
	}
}

func (g *gatherer) classify(e *entry) {
	e.shape = shapeOf(e.text)
	switch {
	case e.offset == 0 && isPassing(e.text):
		e.kind = passing
	case g.Passed.has(e.text) && (len(e.text) >= shortestAlone || len(g.lines) > 0 && g.lines[len(g.lines)-1].kind == asBefore):
		e.kind = asBefore
	case g.Failed:
		e.sign = signOf(e.text)
	}
	for back := 1; back <= longestPeriod && back <= len(g.lines) && e.offset == 0; back++ {
		if g.lines[len(g.lines)-back].shape == e.shape {
			if e.streak = g.lines[len(g.lines)-1].streak + 1; e.streak > runStart && e.kind == ordinary {
				e.kind = repeated
			}
			return
		}
	}
}

// wantContext marks the lines around a failure to be kept, while there is room for signs of its
// strength.
func (g *gatherer) wantContext(e *entry) {
	room := &g.room[0]
	if e.sign >= strong {
		room = &g.room[1]
	}
	if *room <= 0 || g.shapes[e.shape] >= mostOfAShape {
		return
	}
	g.shapes[e.shape]++
	added := linesAfter - max(0, g.wanting)
	for i := len(g.lines) - 1; i >= max(g.thinned, len(g.lines)-linesBefore) && !g.lines[i].wanted; i-- {
		g.lines[i].wanted, added = true, added+1
	}
	const usualWeight = 200
	*room, g.wanting = *room-added*max(usualWeight, e.weight()), linesAfter
}

// thin drops the older half of the recent lines, but for those that are wanted.
func (g *gatherer) thin() {
	from, to := g.thinned, g.thinned
	for ; g.recent > g.kept; from++ {
		e := &g.lines[from]
		g.recent -= e.weight()
		if e.wanted || e.at+int64(to)*96 < int64(g.kept/4) {
			g.lines[to] = *e
			to++
		} else {
			g.dropped.count(e)
		}
	}
	g.thinned, g.lines = to, append(g.lines[:to], g.lines[from:]...)
}

// count adds a line to those left out.
func (x *Excerpt) count(e *entry) {
	if x.Bytes += int64(len(e.text)); e.offset > 0 {
		return
	}
	x.Bytes++
	switch e.kind {
	case passing:
		x.Passing++
	case repeated:
		x.Repeats++
	case asBefore:
		x.AsBefore++
	}
}
