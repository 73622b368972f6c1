package kinds

import (
	"strings"
	"unicode/utf8"
)

const (
	// quoteNext makes a line editor insert the next key, whatever it is bound to.
	quoteNext = "\x16"
	// insertMode leaves an empty line in insert mode. In vi's command mode "A"
	// starts inserting; in any other mode it is typed, and then deleted.
	insertMode = "A\x7f"

	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
)

// Typing is one way to put a text on a line editor's line. It holds no Return,
// so that the line can be checked with [Typing.Shown] before anything runs.
type Typing struct {
	Keys, Text string
	// Erase empties the line again, and is "" where the program's keys are not known.
	// Abandon gives the line up where Erase fails; it is "" for a program that an
	// interrupt might end.
	Erase, Abandon string

	at Prompt
	// verbatim says that no key binding sees the text.
	verbatim bool
}

// TypingsOf returns the ways to type an input of a [Plan] at p, without its Return,
// best first. There are none where no line editor reads, or where a newline would
// act as Return.
func (p Prompt) TypingsOf(input Input, sight Sight) []Typing {
	keys, returns := strings.CutSuffix(input.Keys, "\r")
	submitsEarly := strings.Contains(strings.ReplaceAll(keys, "\x1b\r", ""), "\r")
	if !sight.Raw || sight.Piped || !returns || submitsEarly || blank(input.Text) {
		return nil
	}
	const toEnd, eraseLine, joinLines, interrupt = "\x05", "\x15", "\x7f", "\x03"
	planned := Typing{Keys: keys, Text: input.Text, at: p, verbatim: input.Pasted && p.Kind.Name != "zsh"}
	if !p.Known() {
		return []Typing{planned}
	}
	planned.Erase = toEnd + eraseLine + strings.Repeat(joinLines+eraseLine, strings.Count(input.Text, "\n"))
	if p.Kind.shell && !p.Relayed {
		planned.Abandon = interrupt
	}
	if p.completesOnReturn(input.Text, sight) {
		text, pasted := strings.CutSuffix(keys, pasteEnd)
		if planned.Keys = text + " "; pasted { // A typed space would expand it too.
			planned.Keys += pasteEnd
		}
	}
	// The second try also serves where the prompt changed during the first.
	second := planned
	if !planned.verbatim && !p.Kind.plainKeys {
		second.Keys, second.verbatim = quoted(input.Text, ""), true
	}
	typings := []Typing{planned, second}
	if p.Kind.Name == "bash" && !p.Relayed { // An inputrc often binds "jk", and bash 3 takes no paste.
		typings = []Typing{second, second, planned}
	}
	for i := range typings {
		if !p.Kind.plainKeys {
			typings[i].Keys, typings[i].Erase = insertMode+typings[i].Keys, "A"+typings[i].Erase
		}
	}
	return typings
}

// completesOnReturn reports whether Return could change the last word of text,
// unless a space follows it: fish expands an abbreviation, and node accepts the
// completion that it previews.
func (p Prompt) completesOnReturn(text string, sight Sight) bool {
	if p.State == Continues || !matches(`\w$`, text) {
		return false
	}
	_, inFishString := ruby.mask(text) // The two quote alike.
	_, inNodeString := javascript.mask(text)
	return p.Kind.Name == "fish" && !inFishString || sight.runs(nodes) && !inNodeString
}

// quoted puts quoteNext before each of these characters, or with "" before all of ASCII.
func quoted(text, characters string) string {
	var keys strings.Builder
	for _, r := range text {
		if characters == "" && r < utf8.RuneSelf || strings.ContainsRune(characters, r) {
			keys.WriteString(quoteNext)
		}
		keys.WriteRune(r)
	}
	return keys.String()
}
