package checkpoint

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// pathsNamed is how many paths of each sort a line names.
const pathsNamed = 4

// Summary names a task's changes in one line, deletions first. It is empty if nothing changed that
// is worth reporting.
func (r Record) Summary() string {
	if r.Missing != "" {
		if r.Told {
			return ""
		}
		return "no checkpoint: " + r.Missing
	}
	var lost, rewritten, moved, sure, unsure []Change
	for _, change := range withoutByproducts(r.Changes) {
		switch {
		case change.Unsure:
			unsure = append(unsure, change)
		case change.MovedTo != "":
			moved = append(moved, change)
		case change.lost() && (!change.Ignored || !change.grew()):
			lost = append(lost, change)
		case change.lost() && change.isDatabase():
			rewritten = append(rewritten, change)
		case !change.lost():
			sure = append(sure, change)
		}
	}
	parts := appendList(nil, "destroyed, and in no checkpoint:", lost)
	parts = appendList(parts, "changed, and in no checkpoint:", rewritten)
	parts = appendList(append(parts, r.describeLoss()...), "moved", moved)
	parts = append(parts, describe(sure, "deleted", "modified", "created")...)
	parts = appendList(parts, "changed meanwhile, perhaps not by this command:", unsure)
	return strings.Join(append(parts, describeMoves(r.Moves)...), "; ")
}

// Undoable reports whether an undo without paths has something to put back.
func (r Record) Undoable() bool {
	return slices.ContainsFunc(r.Changes, func(c Change) bool { return !c.Unsure && !c.lost() })
}

// grew reports whether a file is no shorter than it was, like a log or a rebuilt program.
func (c Change) grew() bool {
	return c.Before.Kind == File && c.After.Kind == File && c.After.Size >= c.Before.Size
}

// isDatabase matters since a database loses rows without getting any shorter.
func (c Change) isDatabase() bool {
	return slices.Contains([]string{".db", ".sqlite", ".sqlite3", ".duckdb"}, path.Ext(string(c.Path)))
}

// withoutByproducts leaves out the caches that nearly any command writes. They are still undone.
func withoutByproducts(changes []Change) []Change {
	caches := strings.Fields(cacheFolders)
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
		return c.Ignored && slices.ContainsFunc(caches, func(cache string) bool { return strings.Contains("/"+string(c.Path)+"/", "/"+cache) })
	})
}

// Summary says in one line what an undo did, and what it left.
func (o Outcome) Summary() string {
	parts := describe(o.Steps, "removed", "reverted", "restored")
	if len(parts) == 0 {
		parts = []string{"nothing to undo"}
	}
	parts = appendList(parts, "not restored, since no checkpoint holds it:", o.Unheld)
	parts = appendList(parts, "left in place, since it holds later or uncovered files:", innermost(o.Kept))
	parts = appendList(parts, "left out, since somebody else may have changed it:", o.Unsure)
	parts = append(parts, o.describeLoss()...)
	if o.Left != "" {
		parts = append(parts, fmt.Sprintf("the command left the branch %s, which is not checked out again", Path(o.Left)))
	}
	for _, move := range describeMoves(o.Moves) {
		parts = append(parts, move+", which is not undone")
	}
	return strings.Join(parts, "; ")
}

func innermost(changes []Change) (kept []Change) {
	for i, change := range changes {
		if i+1 == len(changes) || !changes[i+1].Path.within(change.Path) {
			kept = append(kept, change)
		}
	}
	return kept
}

func describe(changes []Change, gone, changed, come string) []string {
	var deleted, modified, created []Change
	for _, change := range changes {
		switch {
		case change.After.Kind == Absent:
			deleted = append(deleted, change)
		case change.Before.Kind == Absent:
			created = append(created, change)
		default:
			modified = append(modified, change)
		}
	}
	return appendList(appendList(appendList(nil, gone, deleted), changed, modified), come, created)
}

func describeMoves(moves []Move) (parts []string) {
	for _, move := range moves[:min(len(moves), pathsNamed)] {
		if move.To == "" {
			parts = append(parts, fmt.Sprintf("branch %s was deleted at %.10s", Path(move.Branch), move.From))
		} else {
			parts = append(parts, fmt.Sprintf("branch %s moved from %.10s to %.10s", Path(move.Branch), move.From, move.To))
		}
	}
	return parts
}

func appendList(parts []string, label string, changes []Change) []string {
	if len(changes) == 0 {
		return parts
	}
	return append(parts, label+" "+listPaths(changes, pathsNamed))
}

// listPaths names up to most changes. A folder stands for what is in it.
func listPaths(changes []Change, most int) string {
	var parts []string
	for i := 0; i < len(changes); {
		change, files := changes[i], 0
		for i++; i < len(changes) && changes[i].Path.within(change.Path); i++ {
			if changes[i].Before.hasContent() || changes[i].After.hasContent() {
				files++
			}
		}
		name := change.Path
		if !change.Before.hasContent() && !change.After.hasContent() {
			name += "/"
		}
		switch {
		case change.thinned():
			parts = append(parts, "part of "+shorten(name.String()))
		case files == 0:
			parts = append(parts, shorten(name.String()))
		default:
			parts = append(parts, fmt.Sprintf("%s (%s)", shorten(name.String()), count(files, "file")))
		}
	}
	switch {
	case len(parts) == 0:
		return "nothing"
	case len(parts) > most+1:
		return fmt.Sprintf("%s and %d more", strings.Join(parts[:most], ", "), len(parts)-most)
	}
	return strings.Join(parts, ", ")
}

func shorten(name string) string {
	const longest = 120
	if len(name) <= longest {
		return name
	}
	return "…" + strings.ToValidUTF8(name[len(name)-longest:], "")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
