package store

import (
	"os"
	"strings"
	"time"
)

// tabLife is how long a fact about a tab outlasts its last change.
const tabLife = 90 * 24 * time.Hour

// TabFact is a file with one thing that the conductor knows of a tab. It is
// replaced whole, so writers of different facts never undo each other.
type TabFact struct{ path string }

// TabFact names a kind of fact about the tab with this lasting name.
func (h Home) TabFact(tab, kind string) TabFact {
	return TabFact{h.Path("tabs", fileName(tab)+"."+kind)}
}

// Read fills in a struct, and reports whether the fact is known.
func (f TabFact) Read(into any) bool { return readJSON(f.path, into) == nil }

// Write stores a struct, unless a newer cuemux has stored this fact.
func (f TabFact) Write(value any) error { return replaceUnlessNewer(f.path, value) }

// Touch sets the time of a fact that has no content. A full disk leaves it unset.
func (f TabFact) Touch() {
	if os.Chtimes(f.path, time.Time{}, time.Now()) != nil && WriteFile(f.path, nil) == nil {
		_ = os.Chtimes(f.path, time.Time{}, time.Now()) // the kernel's own stamp is coarser
	}
}

// Refresh is [TabFact.Touch] for a fact that is known, and otherwise does nothing.
func (f TabFact) Refresh() { _ = os.Chtimes(f.path, time.Time{}, time.Now()) }

// Modified returns when the fact was last written or touched, or the zero time.
func (f TabFact) Modified() time.Time {
	info, err := os.Stat(f.path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Remove forgets the fact.
func (f TabFact) Remove() { removeUnlessNewer(f.path) }

// AnswerPath names the file with the whole answer of a turn. It outlasts the tab.
func (h Home) AnswerPath(turn string) string { return h.Path("tabs", "answer-"+fileName(turn)+".md") }

// ForgetTab removes every fact about a tab.
func (h Home) ForgetTab(tab string) {
	for _, name := range names(h.Path("tabs")) {
		if strings.HasPrefix(name, fileName(tab)+".") {
			removeUnlessNewer(h.Path("tabs", name))
		}
	}
}

// SweepTabs removes the facts of tabs that must have closed long ago.
func (h Home) SweepTabs() {
	for _, name := range names(h.Path("tabs")) {
		if path := h.Path("tabs", name); time.Since(modified(path)) > tabLife {
			_ = os.Remove(path)
		}
	}
}

// TabFacts returns the facts of one kind, of all tabs.
func (h Home) TabFacts(kind string) (facts []TabFact) {
	for _, name := range names(h.Path("tabs")) {
		if strings.HasSuffix(name, "."+kind) {
			facts = append(facts, TabFact{h.Path("tabs", name)})
		}
	}
	return facts
}
