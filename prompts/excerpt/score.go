package excerpt

import (
	"math"
	"slices"
	"strings"
)

// A score is the worth of a line for each byte that it takes. A strong sign of
// failure, seen for the first time at the end of a log, is worth about 1.
// The values were tuned on logs of failed CI jobs; docs/commands.md has the results.
const (
	faintWorth, plainWorth, verdictWorth = 0.1, 0.4, 2.0
	// headline is the share that the failure's own line gets on top, so that many
	// failures are named before one is shown in full.
	headline = 0.5
	// A failure's worth fades by these factors for each line before and after it.
	fadeBefore, fadeToVerdict, fadeAfter, fadeIndented = 0.75, 0.95, 0.9, 0.985
	// Where the worths of two failures overlap, sumShare of the smaller is added to the larger.
	sumShare = 0.15
	// farWorth is the share of its worth that a failure keeps far from the log's end. At one
	// budget from the end, the share is halfway between farWorth and 1.
	farWorth = 0.25
	// firstBonus is added for the first strong sign, which later ones often follow from.
	firstBonus = 0.5
	// The end of the log is worth endWorth, and half that at endReach budgets from it.
	endWorth, endReach = 0.5, 0.5
	// These factors scale the score of a minor line, of a minor line that is also a failure, and
	// of a copy of a better line.
	minorShare, repeatShare, copyShare = 0.05, 0.3, 0.1
	// More than listLength lines nearby that start alike are a list.
	listLength, listPower = 16, 1.5
	// lengthPower makes a very long line worth a little less for each byte.
	lengthPower = 0.15
)

const (
	// The first runStart lines of a run of repeats count as ordinary.
	runStart = 6
	// Within a failure, the first runInCause lines do.
	runInCause = 30
	// So many of the first and of the last lines are shown, whatever they are.
	firstLines, lastLines = 3, 5
	// essential is a score above all others.
	essential = 100
)

// scoreSuccess values the start and the end alike.
func scoreSuccess(lines []entry, budget int) {
	var fromStart, fromEnd float64
	for i := range lines {
		first, last := &lines[i], &lines[len(lines)-1-i]
		first.score = max(first.score, successWorth(first, &fromStart, budget))
		last.score = max(last.score, successWorth(last, &fromEnd, budget))
	}
	keepEnds(lines, budget)
}

// successWorth falls with the distance from one end of the log, which it advances. Passing tests
// and repeats add no distance.
func successWorth(e *entry, distance *float64, budget int) float64 {
	if e.kind == passing || e.kind == repeated {
		return 0
	}
	*distance += float64(len(e.text) + 1)
	worth := 1 / (1 + *distance/float64(budget))
	if e.kind == asBefore {
		worth /= 4
	}
	return max(worth, worthless*2)
}

// keepEnds favours the first and last lines, within a small share of the budget.
func keepEnds(lines []entry, budget int) {
	const share = 20
	for i, size := 0, 0; i < min(firstLines, len(lines)); i++ {
		if size += len(lines[i].text); size < budget/share {
			lines[i].score = essential - float64(2*i+1)
		}
	}
	for i, size := 0, 0; i < min(lastLines, len(lines)); i++ {
		e := &lines[len(lines)-1-i]
		if size += len(e.text); size < budget/share || i == 0 {
			e.score = essential - float64(2*i)
		}
	}
}

// scoreFailure values the lines around signs of failure, and the end.
func scoreFailure(lines []entry, budget int) {
	novelty := novelties(lines)
	distances := distancesFromEnd(lines, novelty, budget)
	worths := signWorths(lines, distances)
	spread(lines, worths)
	for i := range lines {
		e := &lines[i]
		nearEnd := novelty[i] * endWorth / (1 + distances[i]/endReach)
		e.score = (e.cause + headline*worths[i] + nearEnd) / math.Pow(max(1, float64(len(e.text))/80), lengthPower)
		switch {
		case e.kind == ordinary, e.kind == repeated && e.streak <= runInCause && e.cause > plainWorth:
		case e.kind == passing, e.cause < worthless*10:
			e.score = 0
		case e.sign >= plain:
			e.score *= repeatShare
		default:
			e.score *= minorShare
		}
	}
	keepFirst(lines, strong, budget)
	keepFirst(lines, verdict, budget)
	keepEnds(lines, budget)
}

func dropAllButCauses(lines []entry) {
	for i := range lines {
		if lines[i].cause < plainWorth/2 {
			lines[i].score = 0
		}
	}
}

// keepFirst gives the first sign of that strength a share of the budget, however many
// follow it. A compiler's later errors often come from its first.
func keepFirst(lines []entry, strength sign, budget int) {
	const share, mostLines = 16, 12
	first := slices.IndexFunc(lines, func(e entry) bool { return e.sign == strength })
	for i, size := first, 0; first >= 0 && i < min(first+mostLines, len(lines)) && size < budget/share && lines[i].kind != passing; i++ {
		size += len(lines[i].text)
		lines[i].score = essential/4 - float64(i-first)
	}
}

// novelties returns a share for each line, which is low within a long list of lines
// that start alike, such as "Compiling …".
func novelties(lines []entry) []float64 {
	const window = 20
	shares, starts, nearby := make([]float64, len(lines)), make([]uint64, len(lines)), map[uint64]int{}
	for i := range len(lines) + window {
		if i < len(lines) {
			word, _, _ := strings.Cut(strings.TrimLeft(lines[i].text, " \t"), " ")
			starts[i] = shapeOf(word)
			nearby[starts[i]]++
		}
		if gone := i - 2*window - 1; gone >= 0 {
			nearby[starts[gone]]--
		}
		if at := i - window; at >= 0 {
			shares[at] = 1
			if alike := float64(nearby[starts[at]]); alike > listLength && lines[at].sign < plain && lines[at].text != "" {
				shares[at] = math.Pow(listLength/alike, listPower)
			}
		}
	}
	return shares
}

// distancesFromEnd returns each line's distance from the log's end, measured in budgets. Minor
// lines add no distance.
func distancesFromEnd(lines []entry, novelty []float64, budget int) []float64 {
	distances, distance := make([]float64, len(lines)), 0.0
	for i := len(lines) - 1; i >= 0; i-- {
		distances[i] = distance
		if lines[i].kind == ordinary {
			distance += novelty[i] * float64(len(lines[i].text)+1) / float64(budget)
		}
	}
	return distances
}

// signWorths returns what each line is worth as a failure.
func signWorths(lines []entry, distances []float64) []float64 {
	worths, seen, bonus := make([]float64, len(lines)), map[uint64]int{}, firstBonus
	shapes, last := make([]uint64, len(lines)), map[uint64]int{}
	for i := range lines {
		if lines[i].sign != none {
			shapes[i] = shapeOf(withoutNames(lines[i].text))
			last[shapes[i]] = i
		}
	}
	for i := range lines {
		e := &lines[i]
		if e.sign == none {
			continue
		}
		seen[shapes[i]]++
		// The first failure of a shape represents them all, so it gets the distance of the last.
		nearness := farWorth + (1-farWorth)/(1+distances[last[shapes[i]]])
		if e.sign >= strong {
			nearness, bonus = nearness+bonus, bonus/2
		}
		worths[i] = []float64{faint: faintWorth, plain: plainWorth, strong: 1, verdict: verdictWorth}[e.sign] * nearness / float64(seen[shapes[i]])
	}
	return worths
}

// spread gives each failure's worth to the lines around it. Its details are usually below it and
// indented, and a passing test ends them.
func spread(lines []entry, worths []float64) {
	carried := 0.0
	for i := range lines {
		e := &lines[i]
		switch {
		case i == 0 || !e.follows(&lines[i-1]) || e.kind == passing:
			carried = 0
		case e.offset > 0:
			carried *= fadeBefore
		case isIndented(e.text):
			carried *= fadeIndented
		default:
			carried *= fadeAfter
		}
		carried = min(2, max(carried, worths[i])+sumShare*min(carried, worths[i]))
		e.cause = carried
	}
	carried = 0
	for i, fade := len(lines)-1, fadeBefore; i >= 0; i-- {
		e := &lines[i]
		if carried *= fade; i+1 < len(lines) && !lines[i+1].follows(e) || e.kind == passing {
			carried = 0
		}
		if worths[i] > carried {
			// A verdict that comes straight after other output usually concludes it.
			if carried, fade = worths[i], fadeBefore; e.sign == verdict && i > 0 && lines[i-1].text != "" {
				fade = fadeToVerdict
			}
		}
		e.cause = max(e.cause, carried)
	}
}

// isIndented looks past a tag that a build tool puts before every line, as in "[info]   at".
func isIndented(text string) bool {
	if tag, rest, found := strings.Cut(text, "] "); found && len(tag) < 30 && strings.HasPrefix(tag, "[") {
		text = rest
	}
	return text == "" || text[0] == ' ' || text[0] == '\t'
}
