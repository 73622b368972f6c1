package orchestrator

import (
	"slices"
	"strings"
)

// commandNotes warns of what a command's text will not do as its author expects.
func commandNotes(command Command, dialect string) (notes []string) {
	return nil
}

// zshErrors explains zsh's messages for code that bash would have run.
var zshErrors = []struct{ start, end, note string }{
	{"no matches found: ", "", "in zsh a pattern that matches nothing is an error: quote it, or append (N) to let it expand to nothing"},
	{"read-only variable: status", "", "in zsh `status` is read-only, being $?: use another name, such as rc"},
	{"=", " not found", "in zsh a word that starts with = names a program: quote it, and compare with = or in [[ ]]"},
}

// shellErrorNotes explains the shell's own errors in a command's output.
func (ts *Tasks) shellErrorNotes(output string) (notes []string) {
	for line := range strings.Lines(output) {
		place, message, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		if !strings.HasPrefix(place, "zsh:") {
			continue
		}
		for _, known := range zshErrors {
			if strings.HasPrefix(message, known.start) && strings.HasSuffix(message, known.end) && !slices.Contains(notes, known.note) {
				notes = append(notes, known.note)
			}
		}
	}
	return notes
}
