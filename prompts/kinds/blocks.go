package kinds

import (
	"fmt"
	"strings"
	"unicode"
)

// Input is what is typed in one go, before the REPL's answer is awaited.
type Input struct {
	// Keys is typed, and the REPL echoes it as Text.
	Keys, Text string
	// Pasted says that Keys is a bracketed paste and a Return.
	Pasted bool
	// Inner marks a line that runs nothing, as the block goes on after it.
	Inner bool
}

// Plan is how to type a text at a prompt.
type Plan struct {
	Inputs []Input
	// Returns is how many more Returns may be needed to close the block. It is
	// 0 for a text that is itself incomplete.
	Returns int
	// Refusal, if set, says why the text cannot be typed so that it runs as given.
	Refusal string
}

// block is a text to plan for.
type block struct {
	text string
	// earlier is the unfinished text that this one continues, with its newline.
	earlier string
	at      Prompt
	sight   Sight
}

// Text tidies a command as a file would hold it, and refuses what a terminal
// would take as keys.
func Text(command string) (string, error) {
	text := strings.ReplaceAll(strings.TrimPrefix(command, "\ufeff"), "\r\n", "\n")
	for _, r := range text {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return "", fmt.Errorf("the command holds the control character %q, which would act as a key; write it as an escape", r)
		}
	}
	return strings.Trim(text, "\n"), nil
}

// Plan says how to type text at p so that it runs as from a file. At a prompt
// that Continues, earlier is the text so far.
func (p Prompt) Plan(text, earlier string, sight Sight) Plan {
	b := block{text: text, at: p, sight: sight}
	if p.State == Continues {
		b.earlier = earlier + "\n"
	}
	if p.Kind.block == nil || p.Alike && !p.Kind.adapts {
		return b.lines(text)
	}
	return p.Kind.block(b)
}

// several reports whether the text is a whole block of several lines.
func (b block) several() bool { return b.earlier == "" && strings.Contains(b.text, "\n") }

// Return is the key that sends a line.
func (s Sight) Return() Input { return block{sight: s}.input("") }

// input types text as it stands, and a Return.
func (b block) input(text string) Input {
	const flush, piece = "\x04", 512
	switch {
	case b.sight.Piped:
		return Input{Keys: text + "\n", Text: text}
	case b.sight.Raw: // A bare tab would complete.
		return Input{Keys: strings.NewReplacer("\t", quoteNext+"\t", "\n", "\r").Replace(text) + "\r", Text: text}
	}
	// The kernel drops the end of a long line, unless it is handed over in pieces.
	var keys strings.Builder
	for line := range strings.Lines(text + "\n") {
		for ; len(line) > piece; line = line[piece:] {
			keys.WriteString(line[:piece] + flush)
		}
		keys.WriteString(line)
	}
	return Input{Keys: keys.String(), Text: text}
}

// lines types a line at each prompt.
func (b block) lines(text string) (plan Plan) {
	for line := range strings.SplitSeq(text, "\n") {
		plan.Inputs = append(plan.Inputs, b.input(line))
	}
	return plan
}

// wrapped types a text that is read to its last line before any of it runs.
func (b block) wrapped(text string) Plan {
	plan := b.lines(text)
	for i := range len(plan.Inputs) - 1 {
		plan.Inputs[i].Inner = true
	}
	return plan
}

func (b block) paste(text string) Plan {
	return Plan{Inputs: []Input{{Keys: pasteStart + text + pasteEnd + "\r", Text: text, Pasted: true}}}
}

// withoutTabs is for line editors in which a tab cannot be typed. A tab becomes \t inside a
// string, and spaces elsewhere.
func (b block) withoutTabs(l language) string {
	code, _ := l.mask(b.earlier + b.text)
	var text strings.Builder
	for at, r := range b.text {
		switch {
		case r != '\t':
			text.WriteRune(r)
		case code[len(b.earlier)+at] == '"':
			text.WriteString(`\t`)
		default:
			text.WriteString("    ")
		}
	}
	return text.String()
}

func pastedBlock(b block) Plan {
	if !b.sight.Raw || b.text == "" {
		return b.lines(b.text)
	}
	return b.paste(b.text)
}

func between(text, prefix, suffix string) (string, bool) {
	text, starts := strings.CutPrefix(text, prefix)
	text, ends := strings.CutSuffix(text, suffix)
	return text, starts && ends
}
