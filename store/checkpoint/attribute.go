package checkpoint

import (
	"errors"
	"slices"
	"strings"
	"time"
)

// soleWriterFor is how long after its start a command is presumed to be the only writer in the
// project. After that, the person or the agent has probably gone on to edit.
const soleWriterFor = 30 * time.Second

// claim is how likely it is that a command made a change. No system tells an ordinary user who
// wrote a file, so the claim is inferred from the command's text, and from what its processes were
// doing when the file changed.
type claim int

const (
	// unlikely: the command was asleep, or its text writes only to other paths.
	unlikely claim = iota
	// possible: its runner has died, or it is a long-running command that used the CPU but wrote
	// nothing to a disk.
	possible
	// likely: it was running at that time.
	likely
	// named: it was running, and its text says that it writes to that path.
	named
)

func (c *running) claim(found finding) claim {
	worked, wrote := c.activityAt(found.at)
	switch {
	case !worked:
		return unlikely
	case c.isTarget(found):
		return named
	case c.Bounded:
		return unlikely
	case c.dead, !wrote && (c.Background || !c.soleWriterAt(found.at)):
		return possible
	}
	return likely
}

func (c *running) soleWriterAt(at int64) bool { return time.Duration(at-c.Started) < soleWriterFor }

// activityAt reports whether the command ran, and whether it wrote, between the samples before and
// after a file's time. Without such samples it assumes both.
func (c *running) activityAt(at int64) (worked, wrote bool) {
	const lag = int64(20 * time.Millisecond) // File times lag behind the clock by up to this much.
	after := slices.IndexFunc(c.samples, func(s sample) bool { return s.At > at+lag })
	if after < 0 && !c.dead && len(c.samples) > 0 && at < c.samples[len(c.samples)-1].At {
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

// isTarget reports whether one of the command's targets matches the changed path or a folder above
// it. A changed folder also matches a target inside it.
func (c *running) isTarget(found finding) bool {
	path := strings.Split(string(found.Path), "/")
	return slices.ContainsFunc(c.Targets, func(target Path) bool {
		pattern := strings.Split(string(target), "/")
		if found.After.Kind == Folder && len(pattern) > len(path) {
			pattern = pattern[:len(path)]
		}
		return target == top || mayName(pattern, path) || mayName(append(pattern, "**"), path)
	})
}

// distribute adds what a scan found to the records. A change that is surely one command's goes to
// that one. Any other goes to every running command, marked as unsure, since a daemon may have
// written on behalf of a command that slept.
func (p *project) distribute(s scan, commands []*running, others map[Path]bool) error {
	shares := make([][]Change, len(commands))
	times := timesOfSources(s.findings)
	for _, found := range s.findings {
		if others[found.Path] {
			continue
		}
		owner := ownerOf(found, commands)
		found.Unsure = owner < 0 || !found.isBuildOutput() && commands[owner].mayBeASave(found, times)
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
		record.add(shares[i])
		if s.first { // The index that the command started with is gone.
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
	if owner >= 0 && !commands[owner].soleWriterAt(found.at) && (best != named || commands[owner].Background || commands[owner].dead) {
		return -1
	}
	return owner
}

// mayBeASave reports whether a change looks more like somebody's save than like the work of the
// command that was busy then. A program writes many files together, or just after it starts or before it
// ends. One or two that change in the middle of a test run are an editor's. times are those of
// the changes that were found with it, sorted.
func (c *running) mayBeASave(found finding, times []int64) bool {
	const start, near, batch = int64(time.Second), int64(time.Second / 2), 4
	if len(c.samples) == 0 || c.isTarget(found) || found.at-c.Started < start {
		return false
	}
	if last := c.samples[len(c.samples)-1]; last.Usage == (Usage{}) && last.At-found.at < near { // it has no process left
		return false
	}
	from, _ := slices.BinarySearch(times, found.at-near)
	to, _ := slices.BinarySearch(times, found.at+near)
	return to-from < batch
}

// timesOfSources returns when the files that are not ignored changed. What a build writes meanwhile says nothing about those.
func timesOfSources(findings []finding) (times []int64) {
	for _, found := range findings {
		if !found.Ignored {
			times = append(times, found.at)
		}
	}
	slices.Sort(times)
	return times
}

// isBuildOutput tells what nobody edits from an ignored file such as .env.
func (f finding) isBuildOutput() bool {
	return f.Ignored && (f.Before.Kind != File || isGenerated(f.Change))
}
