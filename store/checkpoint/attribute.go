package checkpoint

import (
	"errors"
	"slices"
	"strings"
	"time"
)

// youth is how long a command is taken to have the project to itself. After that,
// the person or the agent has probably gone on to edit.
const youth = 30 * time.Second

// claim is how likely it is that a command made a change. No system tells an
// ordinary user who wrote a file, so it rests on the command's text and on what its
// processes were doing when the file changed.
type claim int

const (
	// unlikely: it was asleep, or its text writes only elsewhere.
	unlikely claim = iota
	// possible: it is a server that ran, but wrote nothing to a disk.
	possible
	// likely: it was at work.
	likely
	// named: it was at work, and its text says that it writes there.
	named
)

func (c *running) claim(found finding) claim {
	worked, wrote := c.activityAt(found.at)
	switch {
	case !worked:
		return unlikely
	case c.names(found):
		return named
	case c.Bounded:
		return unlikely
	case c.dead, !wrote && (c.Background || !c.youngAt(found.at)):
		return possible
	}
	return likely
}

func (c *running) youngAt(at int64) bool { return time.Duration(at-c.Started) < youth }

// activityAt compares the samples around a file's time. Without any it assumes the most.
func (c *running) activityAt(at int64) (worked, wrote bool) {
	const lag = int64(20 * time.Millisecond) // of the kernel's clock for files
	after := slices.IndexFunc(c.samples, func(s sample) bool { return s.At > at+lag })
	if after < 0 && !c.dead && len(c.samples) > 0 && time.Duration(at-c.samples[len(c.samples)-1].At) < 0 {
		after = len(c.samples) - 1
	}
	before := after - 1
	for before >= 0 && c.samples[before].At > at {
		before--
	}
	if before < 0 {
		return true, true
	}
	first, last := c.samples[before].Usage, c.samples[after].Usage
	if first == (Usage{}) || last == (Usage{}) {
		return true, true
	}
	return first != last, first.Writes != last.Writes
}

// names reports whether a target is the path, a folder above it, or is in the folder that it is.
func (c *running) names(found finding) bool {
	path := strings.Split(string(found.Path), "/")
	return slices.ContainsFunc(c.Targets, func(target Path) bool {
		pattern := strings.Split(string(target), "/")
		if found.After.Kind == Folder && len(pattern) > len(path) {
			pattern = pattern[:len(path)]
		}
		return target == top || matchParts(pattern, path) || matchParts(append(pattern, "**"), path)
	})
}

// distribute adds what a scan found to the records. A change that is surely one
// command's goes to that one. Any other goes to all, marked as unsure, since a
// daemon may have written on behalf of a command that slept.
func (p *project) distribute(s scan, commands []*running, others map[Path]bool) error {
	shares := make([][]Change, len(commands))
	for _, found := range s.findings {
		if others[found.Path] {
			continue
		}
		owner := ownerOf(found, commands)
		found.Unsure = owner < 0
		for i := range commands {
			if i == owner || owner < 0 {
				shares[i] = append(shares[i], found.Change)
			}
		}
	}
	for i, command := range commands {
		if len(shares[i]) == 0 && !s.first {
			continue
		}
		record, err := p.Record(command.ID)
		if err != nil && !errors.Is(err, ErrNoRecord) {
			continue // one damaged or newer record must not cost the others theirs
		}
		record.Root = command.Root
		if record.add(shares[i]); s.first {
			record.Missing = "it was deleted while the command ran"
		}
		if err := p.recordFile(command.ID).Write(record); err != nil {
			return err
		}
	}
	return nil
}

// ownerOf returns the position of the command that surely made a change, or -1.
func ownerOf(found finding, commands []*running) int {
	owner, best := -1, possible
	for i, command := range commands {
		switch claim := command.claim(found); {
		case claim > best:
			owner, best = i, claim
		case claim == best:
			owner = -1
		}
	}
	if owner >= 0 && !commands[owner].youngAt(found.at) && (best != named || commands[owner].Background || commands[owner].dead) {
		return -1
	}
	return owner
}
