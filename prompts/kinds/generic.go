package kinds

import (
	"slices"
	"strings"

	"cuemux/prompts"
)

// The generic kind is any REPL that has no entry of its own. Only its prompt
// tells it from a program that asks a question.
const (
	// signed matches a prompt that ends in a sign: "> ", "db:6379> ", "(dlv) ", "?- ".
	signed = `^(?:\(\w[\w .:-]{0,30}\) |\?- |(?:[^\s>#$%»λ?]+ ){0,2}[^\s>#$%»λ?]*[>#$%»λ]+(?: |$))`
	// genericMore matches the usual prompts for a block's next line.
	genericMore = `^ *(?:\.{2,}[>:]?|>>|->|[+|]) `
	// noPrompt matches questions and progress that end like a prompt.
	noPrompt = `(?i)\by(?:es)?/no?\b|pass(?:word|phrase)|\d% ?$|[=#-]{2}[#>]`
	// pickers show "> ", but Return there chooses an item.
	pickers      = `fzf|fzy|sk|peco|gum`
	interpreters = pythons + `|` + nodes + `|ruby[\d.]*|perl|\w*sh`
)

// genericPrompt recognises a REPL of no known kind. asked says that the caller
// takes the program for one.
func (k *Kind) genericPrompt(sight Sight, asked bool) Prompt {
	line := sight.Line
	hidden := sight.NoEcho && !sight.Raw
	if blank(line) || len(sight.Programs) == 0 || hidden || sight.runs(pickers) {
		return Prompt{}
	}
	prompt := Prompt{Kind: k, State: Ready, Text: line}
	if at := find(genericMore, line); at != nil && continues(sight.Above, line[:at[1]]) {
		prompt.State, prompt.Text = Continues, line[:at[1]]
	} else if at := find(signed, line); at != nil {
		prompt.Text = line[:at[1]]
	} else if blank(sight.Rest) && !matches(`\?\s*$|\S$|`+noPrompt, line) && (asked || repeats(sight.Above, line)) {
		return prompt
	} else {
		return Prompt{}
	}
	if matches(noPrompt, prompt.Text) || !asked && prompt.State == Ready && doubtful(sight, prompt.Text) {
		return Prompt{}
	}
	if !blank(line[len(prompt.Text):]) || !blank(sight.Rest) {
		prompt.State = Draft
	}
	return prompt
}

// doubtful reports whether a bare sign, as in "> ", may be a question's or mere output.
func doubtful(sight Sight, prompt string) bool {
	if matches(`\w`, prompt) {
		return false
	}
	if sight.Activity == prompts.Untold && !sight.Raw {
		return true
	}
	last := sight.Programs[len(sight.Programs)-1]
	inline := named(last, interpreters) && (len(last) == 1 || slices.Contains(last, "-c") || slices.Contains(last, "-e"))
	return !repeats(sight.Above, prompt) && (inline || matches(`[?:]$`, sight.Before()))
}

// repeats reports whether something was typed at this prompt before.
func repeats(above []string, prompt string) bool {
	return slices.ContainsFunc(above, func(line string) bool {
		rest, is := strings.CutPrefix(line, prompt)
		return is && !blank(rest)
	})
}

// continues reports whether prompt is a continuation prompt, and not a main prompt with the same
// text. It is if the lines typed at it follow a line typed at a different prompt.
func continues(above []string, prompt string) bool {
	for _, line := range slices.Backward(above) {
		if !strings.HasPrefix(line+" ", prompt) {
			return strings.HasSuffix(compiled(signed).FindString(line), "> ")
		}
	}
	return false
}

// Next finds the prompt that follows an input typed at the prompt at.
func (s *Set) Next(sight Sight, at Prompt) Prompt {
	if at.Kind.generic && at.Text != "" && sight.Activity != prompts.Busy && strings.HasSuffix(sight.Line, at.Text) {
		// What stands before the same prompt is output that lacks its newline.
		if own := s.Recognise(sight, at.Kind); own.State == Absent || own.Kind.generic && own.State != Continues {
			return at
		}
	}
	next := s.Recognise(sight, at.Kind)
	if next.State == Absent || !next.Kind.generic || next.State == Continues {
		return next
	}
	// A command may ask a question, or print what looks like a prompt and go on.
	unsure := sight.Activity == prompts.Untold && !sight.Raw && !at.Kind.generic
	if unsure || !matches(signed, next.Text) {
		return Prompt{}
	}
	return next
}

// genericShape returns a pattern for the earlier forms of a prompt, which may
// have named another database or frame.
func genericShape(prompt string) string {
	name := compiled(`^[\w.:]+`).FindString(prompt)
	if name == "" || !matches(signed, prompt) {
		return `^` + anyNumbers(prompt)
	}
	return `^` + anyNumbers(name) + `[^>#$%»λ]*[>#$%»λ]+ ?`
}
