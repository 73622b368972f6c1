package prompts

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Reaction is what a prompt has made of the first keys of an answer.
type Reaction struct {
	// Answer is the whole answer, and Typed its start.
	Answer, Typed string
	// Before and After are the cursor's line.
	Before, After string
	// NewLines says that the output has more lines than before.
	NewLines bool
}

// MovedOn reports whether the program has taken the keys for its whole answer.
// A line editor shows them and stays where it is.
func (r Reaction) MovedOn() bool {
	switch {
	case r.After == "": // Wizards keep the cursor below their text, and some list what matches it.
		return r.NewLines && (r.Before != "" || isShortAnswer(r.Answer))
	case r.After == r.Before:
		return r.NewLines
	case strings.HasSuffix(strings.ToLower(r.After), strings.ToLower(r.Typed)):
		return false
	}
	return r.NewLines || looksLikePrompt(r.After)
}

// AsksAgain reports whether a second choice has followed the first on its line.
func (r Reaction) AsksAgain() bool { return offersChoice(strings.TrimPrefix(r.After, r.Before)) }

func isShortAnswer(text string) bool {
	return utf8.RuneCountInString(text) == 1 || slices.Contains([]string{"yes", "no"}, strings.ToLower(text))
}

// OffersKeys reports whether the output ends as an idle test watcher's does.
func (d Display) OffersKeys() bool { return offersKeys(d.Tail) }

// EndsLikeShellPrompt tells a shell's prompt from an interpreter's, where the
// process says nothing, as behind ssh.
func (d Display) EndsLikeShellPrompt() bool { return endsInOneOf(d.Line, "$#%❯➜") }
