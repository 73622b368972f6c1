package kinds

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"cuemux/prompts"
	"cuemux/prompts/shellparse"
)

// A shell's prompt can be any text, so a shell is known by its process and its
// terminal's modes. The text only tells whether something is typed after it.
const (
	sigils = prompts.PromptSigns
	// endsInSign matches a line that ends as most prompts do, textAfterSign a prompt
	// with text after it, and question one from read, vared and their kin.
	endsInSign    = `[` + sigils + `][ \x{a0}]?$`
	textAfterSign = `[$#%>❯][ \x{a0}]+\S`
	// startsWithArrow matches the themes that put their sign first, as oh-my-zsh's does.
	startsWithArrow = `^(?:\(\S+\) )?➜ `
	question        = `^read> $|\?\s*$|\pL: $`
)

// shellOf returns the kind of the interactive shell that has the terminal.
func (s *Set) shellOf(sight Sight) *Kind {
	var shell *Kind
	programs := sight.Programs
	if sight.Reader != nil {
		programs = [][]string{sight.Reader}
	}
	for _, args := range programs {
		at := slices.IndexFunc(s.kinds, func(k *Kind) bool { return k.shell && named(args, k.programs) })
		switch {
		case at >= 0 && prompts.IsInteractiveShell(args):
			shell = s.kinds[at]
		case at < 0: // A widget or a command substitution runs in the shell's own group.
			shell = nil
		}
	}
	return shell
}

// shellPrompt judges the line of a shell that has the terminal.
func (k *Kind) shellPrompt(sight Sight) Prompt {
	line := sight.Line
	prompt := Prompt{Kind: k, Text: line}
	more := find(k.more, line)
	switch at, _ := k.promptIn(line); {
	case line == "", !sight.Editing && (sight.Raw || sight.NoEcho):
		return Prompt{}
	case more != nil && blank(line[more[1]:]) && (line != "> " || k.leftOpen(sight.Above)):
		prompt.State = Continues
	case !blank(sight.Rest) && !strings.HasPrefix(sight.Rest, "  "): // A right-hand prompt would follow a wider gap.
		prompt.State = Draft
	case at != nil && blank(line[at[1]:]):
		prompt.State = Ready
	case !sight.Editing && matches(`[$#%❯] $`, line) || !sight.Editing && k.Name == "sh" && matches(endsInSign, line):
		prompt.State = Ready
	case !sight.Editing && matches(textAfterSign, line):
		prompt.State = Draft
	case !sight.Editing, matches(question, line) && !matches(textAfterSign, line) && !promptedBefore(sight.Screen):
		return Prompt{}
	case matches(endsInSign, line) && !matches(textAfterSign, line):
		prompt.State = Ready
	case matches(textAfterSign, line) && !matches(endsInSign+`|\s$`, line):
		prompt.State = Draft
	default:
		prompt.State = Doubtful
	}
	return prompt
}

// Guess settles a Doubtful prompt by its text, for a caller who may not ask the
// line editor.
func (p Prompt) Guess() State {
	if p.State != Doubtful {
		return p.State
	}
	if p.Text == "" || matches(`[$#%❯] $`, p.Text) || matches(`[\s\pS\pP]$`, p.Text) && !matches(textAfterSign, p.Text) {
		return Ready
	}
	return Draft
}

// promptedBefore reports whether a cursor line that looks like a question is really the prompt. It
// is if no usual prompt shows since the same line last did, or since the top of the screen, or if
// the last command set the prompt.
func promptedBefore(screen Screen) bool {
	for _, line := range slices.Backward(screen.Above) {
		if strings.HasPrefix(line, screen.Line) {
			return true
		} else if matches(`[`+sigils+`] `, line) && !matches(shellMore, line) {
			return matches(`PS1=|PROMPT=`, line)
		}
	}
	return screen.Line != "read> "
}

// leftOpen reports whether the command above the cursor is unfinished, in which case "> " is a
// continuation prompt and not the main one.
func (k *Kind) leftOpen(above []string) bool {
	var text string
	for _, line := range slices.Backward(above) {
		if rest, more := strings.CutPrefix(line+" ", "> "); more {
			text = strings.TrimRight(rest, " ") + "\n" + text
		} else if at := find(textAfterSign, line); at != nil {
			_, size := utf8.DecodeLastRuneInString(line[:at[1]])
			return k.unfinished(strings.TrimRight(line[at[1]-size:], " ") + "\n" + text)
		}
	}
	return false
}

// unfinished reports whether k is a shell that would ask for more after text.
func (k *Kind) unfinished(text string) bool {
	if !k.shell || k.Name == "fish" {
		return false
	}
	_, err := shellparse.Parse(syntax.LangBash, text)
	return syntax.IsIncomplete(err) || err != nil && strings.Contains(err.Error(), "unclosed here-doc") ||
		matches(`(?:^|[^\\])(?:\\\\)*\\\n?$`, text)
}

// remoteShell recognises a shell behind a relay such as ssh, where only the screen's text is
// known.
func (s *Set) remoteShell(sight Sight, asked *Kind) Prompt {
	named := asked != nil && asked.shell
	if !named {
		asked, _ = s.Named("sh")
	}
	if asked == nil || !sight.Raw {
		return Prompt{}
	}
	sight.Editing = true
	prompt := asked.shellPrompt(sight)
	if prompt.State == Doubtful && !matches(endsInSign+`|`+startsWithArrow, sight.Line) || matches(`\d%\s?$`, sight.Line) {
		return Prompt{}
	}
	prompt.Alike = !named && matches(`> ?$`, prompt.Text) // as Lua's and redis-cli's do
	return prompt
}

// AfterCommand reports whether the nearest prompt above the cursor has a command
// behind it, other than the one that started one of these programs. Behind a relay
// that is the only sign of a command that has not ended.
func (s Sight) AfterCommand() bool {
	for _, line := range slices.Backward(s.lines()) {
		if at := find(`^(?:\S+ ){0,3}?\S*[$#%>❯] +\S|`+startsWithArrow, line); at != nil {
			return !slices.ContainsFunc(s.Programs, func(args []string) bool {
				return len(args) > 0 && prompts.IsRelay(args[0]) && strings.Contains(line, path.Base(args[0])+" ") && strings.Contains(line, args[len(args)-1])
			})
		}
	}
	return false
}

// WantsMore reports whether p, which a shell shows after text was typed at the prompt first, asks
// for the rest of it. A theme may have any continuation prompt.
func (p Prompt) WantsMore(first Prompt, text string) bool {
	return p.Kind == first.Kind && p.Kind.unfinished(text) && (p.Text == "> " || !matches(themePattern(first.Text), p.Text))
}
