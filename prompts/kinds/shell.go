package kinds

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// A shell's prompt can be any text, so a shell is known by its process and its
// terminal's modes. The text only tells whether something is typed after it.
const (
	sigils = `$#%>❯❮➜➤»›λ→▶⟩`
	// ends matches a line that ends as most prompts do, typed a prompt with
	// text after it, and asks a question from read, vared and their kin.
	ends  = `[` + sigils + `][ \x{a0}]?$`
	typed = `[$#%>❯][ \x{a0}]+\S`
	asks  = `^read> $|\?\s*$|\pL: $`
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
		case at >= 0 && interactive(args):
			shell = s.kinds[at]
		case at < 0: // A widget or a command substitution runs in the shell's own group.
			shell = nil
		}
	}
	return shell
}

func interactive(args []string) bool {
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case matches(`^(?:--rcfile|--init-file|--init-command|--features|[-+][oOC])$`, arg):
			i++
		case matches(`^-[a-z]*c[a-z]*$|^[^-+]`, arg):
			return false
		}
	}
	return true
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
	case !blank(sight.Rest) && !strings.HasPrefix(sight.Rest, "  "): // A right-hand prompt keeps its distance.
		prompt.State = Draft
	case at != nil && blank(line[at[1]:]):
		prompt.State = Ready
	case !sight.Editing && matches(`[$#%❯] $`, line) || !sight.Editing && k.Name == "sh" && matches(ends, line):
		prompt.State = Ready
	case !sight.Editing && matches(typed, line):
		prompt.State = Draft
	case !sight.Editing, matches(asks, line) && !matches(typed, line) && !promptedBefore(sight.Screen):
		return Prompt{}
	case matches(ends, line) && !matches(typed, line):
		prompt.State = Ready
	case matches(typed, line) && !matches(ends+`|\s$`, line):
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
	if p.Text == "" || matches(`[$#%❯] $`, p.Text) || matches(`[\s\pS\pP]$`, p.Text) && !matches(typed, p.Text) {
		return Ready
	}
	return Draft
}

// promptedBefore reports whether what looks like a question is the prompt: it
// starts the screen, or has come before, and no usual prompt has since.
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

// leftOpen tells "> " as a second prompt from "> " as the first.
func (k *Kind) leftOpen(above []string) bool {
	var text string
	for _, line := range slices.Backward(above) {
		if rest, more := strings.CutPrefix(line+" ", "> "); more {
			text = strings.TrimRight(rest, " ") + "\n" + text
		} else if at := find(typed, line); at != nil {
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
	_, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	return syntax.IsIncomplete(err) || err != nil && strings.Contains(err.Error(), "unclosed here-doc") ||
		matches(`(?:^|[^\\])(?:\\\\)*\\\n?$`, text)
}

// remoteShell knows a shell behind a relay, where only the text can tell.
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
	if prompt.State == Doubtful && !matches(ends, sight.Line) || matches(`\d%\s?$`, sight.Line) {
		return Prompt{}
	}
	prompt.Alike = !named && matches(`> ?$`, prompt.Text) // as Lua's and redis-cli's do
	return prompt
}

// WantsMore reports whether p, which a shell shows after text was typed at the
// prompt first, asks for the rest of it. A theme may have any second prompt.
func (p Prompt) WantsMore(first Prompt, text string) bool {
	return p.Kind == first.Kind && p.Kind.unfinished(text) && (p.Text == "> " || !matches(shape(first.Text), p.Text))
}

// shape returns a pattern for the other prompts of the theme that drew this
// one, whose folder, clock, branch and status may differ.
func shape(prompt string) string {
	const optional = `^(?:\(\S+\) )?` // an activated environment
	prompt = compiled(optional).ReplaceAllString(strings.ToValidUTF8(prompt, "?"), "")
	sigil := compiled(ends).FindString(prompt)
	body := strings.TrimSuffix(prompt, sigil)
	head := body[:strings.IndexAny(body+" ", " ~/")]
	start := optional + loosely(head)
	switch {
	case body == "":
		return optional + loosely(sigil)
	case head == "" && body[0] != ' ':
		start += `[~/]`
	case strings.Contains(head, "@"): // It may follow output that lacks its newline.
		_, host, _ := strings.Cut(head, "@")
		start = `^\S*@` + loosely(host)
	}
	if sigil != "" {
		return start + `.*?` + loosely(sigil)
	}
	return `^` + loosely(prompt) + `|` + start + `(?: +\S+)?(?: git:\(\S+\)(?: ✗)?)? `
}

func loosely(text string) string {
	return compiled(`\d+`).ReplaceAllLiteralString(regexp.QuoteMeta(text), `\d+`)
}

// headerLines counts the lines that a shell's prompt has above the cursor's:
// those that stand above its earlier copies too.
func headerLines(screen Screen) int {
	const tallest, copies = 3, 8
	pattern := shape(screen.Line)
	var earlier []int
	for i := len(screen.Above) - 1; i >= 0 && len(earlier) < copies; i-- {
		if matches(pattern, screen.Above[i]) {
			earlier = append(earlier, i)
		}
	}
	if len(earlier) == 0 || matches(`\w.*[@:]`, screen.Line) { // It says enough on one line.
		return 0
	}
	height := 0
	for ; height < tallest && len(screen.Above)-1-height > earlier[0]; height++ {
		line := screen.Above[len(screen.Above)-1-height]
		if slices.ContainsFunc(earlier, func(at int) bool { return at <= height || !alike(screen.Above[at-1-height], line) }) {
			break
		}
	}
	return height
}

// alike reports whether two lines could be the same line of a prompt.
func alike(a, b string) bool {
	start := func(line string) string {
		word, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		if at := strings.IndexAny(word, "~/"); at >= 0 {
			word = word[:at] + "/"
		}
		if strings.TrimFunc(word, unicode.IsDigit) == "" {
			return word
		}
		return loosely(word)
	}
	return start(a) == start(b)
}
