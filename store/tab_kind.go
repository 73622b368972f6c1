package store

import "strings"

// TabFacts returns the facts of one kind, of all tabs.
func (h Home) TabFacts(kind string) (facts []TabFact) {
	for _, name := range names(h.Path("tabs")) {
		if strings.HasSuffix(name, "."+kind) {
			facts = append(facts, TabFact{h.Path("tabs", name)})
		}
	}
	return facts
}
