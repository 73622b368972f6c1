package kinds

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	// powerline is the arrow that ends each segment of a Powerline prompt.
	powerline = "\ue0b0"
	// icons matches the private-use characters in which fonts for prompts keep theirs.
	icons = `\p{Co}`
)

// themePattern matches the other prompts of the theme that drew this one, whose
// folder, clock, branch and status may differ.
func themePattern(prompt string) string {
	const optional = `^(?:\(\S+\) )?` // an activated environment
	if strings.HasSuffix(prompt, powerline+" ") {
		return `^.*` + powerline + ` `
	}
	prompt = compiled(optional).ReplaceAllString(strings.ToValidUTF8(prompt, "?"), "")
	sign := compiled(endsInSign).FindString(prompt)
	body := strings.TrimSuffix(prompt, sign)
	head := body[:strings.IndexAny(body+" ", " ~/")]
	start := optional + anyNumbers(head)
	switch {
	case body == "":
		return optional + anyNumbers(sign)
	case head == "" && body[0] != ' ':
		start += `[~/]`
	case strings.Contains(head, "@"): // It may follow output that lacks its newline.
		_, host, _ := strings.Cut(head, "@")
		start = `^\S*@` + anyNumbers(host)
	}
	if sign != "" {
		return start + `.*?` + anyNumbers(sign)
	}
	return `^` + anyNumbers(prompt) + `|` + start + `(?: +\S+)?(?: git:\(\S+\)(?: ✗)?)? `
}

// anyNumbers returns a pattern for text in which the numbers may differ.
func anyNumbers(text string) string {
	return compiled(`\d+`).ReplaceAllLiteralString(regexp.QuoteMeta(text), `\d+`)
}

// commandPattern matches the prompts of the earlier commands among lines. A transient
// prompt shrinks to a sign once its line is accepted, and output may start with a
// sign too. Where the two cannot be told apart, sure is false.
func (k *Kind) commandPattern(prompt string, lines []string) (pattern string, sure bool) {
	theme := themePattern(prompt)
	if k.Name != "zsh" && k.Name != "fish" {
		return theme, true
	}
	signs := "❯" + strings.Trim(compiled(endsInSign).FindString(prompt), "#> \u00a0")
	themed, shrunkSince := 0, 0
	for _, line := range lines {
		if at := find(theme, line); at != nil && !blank(line[at[1]:]) {
			themed, shrunkSince = themed+1, 0
		} else if matches(`^[`+signs+`] \S`, line) {
			shrunkSince++
		}
	}
	switch {
	case themed == 0:
		return `^[` + sigils + `] `, true
	case themed == 1 && shrunkSince > 1: // A theme may leave its very first prompt whole.
		return `^[` + signs + `] `, true
	}
	return theme, shrunkSince == 0
}

// headerLines counts the lines that a shell's prompt has above the cursor's:
// those that stand above its earlier copies too, or else one that names the folder.
func headerLines(screen Screen) int {
	const tallest, copies = 3, 8
	if screen.OneLinePrompt || matches(`\w.*[@:]`, screen.Line) { // A prompt with user@host or host: has no header.
		return 0
	}
	pattern := themePattern(screen.Line)
	var earlier []int
	for i := len(screen.Above) - 1; i >= 0 && len(earlier) < copies; i-- {
		if matches(pattern, screen.Above[i]) {
			earlier = append(earlier, i)
		}
	}
	height := 0
	for ; len(earlier) > 0 && height < tallest && len(screen.Above)-1-height > earlier[0]; height++ {
		line := screen.Above[len(screen.Above)-1-height]
		if slices.ContainsFunc(earlier, func(at int) bool { return at <= height || !alike(screen.Above[at-1-height], line) }) {
			break
		}
	}
	// Output may repeat too, so a header must begin with what a theme would show.
	header := screen.Above[len(screen.Above)-height:]
	first := slices.IndexFunc(header, func(line string) bool { return namesPlace(line, screen.Dir) })
	// A path alone is what pwd prints, unless the prompt below it is a theme's.
	isThemedPath := height > 0 && header[height-1] == screen.Dir && !matches(`^[$#%>] `, screen.Line)
	switch {
	case first > 0 && blank(header[first-1]):
		return height - first + 1
	case first >= 0:
		return height - first
	case isThemedPath, endsInFolderHeader(screen):
		return 1
	}
	return 0
}

// namesPlace reports whether a line has a theme's frame or icons, user@host, or the
// working folder beside other text.
func namesPlace(line, dir string) bool {
	// A message may name user@host too, but goes on with words where a theme has a path.
	if matches(icons+`|^[╭┌]|(^|[\s\[(:])~([/\s\])]|$)`, line) || matches(`\w@\w`, line) && !matches(`: \pL+ \pL`, line) {
		return true
	}
	words := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("[]():", r) })
	return dir != "" && strings.TrimSpace(line) != dir &&
		slices.ContainsFunc(words, func(word string) bool { return path.Base(word) == path.Base(dir) })
}

// ShowOneLinePrompt reports whether two screens with the same shell's prompt prove that
// it has no upper lines. Output that later looks like such lines is then kept,
// however often it repeats.
func ShowOneLinePrompt(before, after Screen) bool {
	lastLine := func(s Screen) string { return strings.Join(s.Above[max(0, len(s.Above)-1):], "") }
	a, b := lastLine(before), lastLine(after)
	return headerLines(after) == 0 && !alike(a, b) && !namesPlace(a, before.Dir)
}

// Header returns the lines that a shell's prompt has above the cursor's.
func (s Screen) Header() []string { return s.Above[len(s.Above)-headerLines(s):] }

// endsInFolderHeader reports whether the line above the cursor's is a theme's, by
// the folder that it names. A transient prompt leaves no earlier copy to compare with.
func endsInFolderHeader(screen Screen) bool {
	above := screen.Above
	if screen.Dir == "" || len(above) < 2 || matches(`^[`+sigils+`] `, above[len(above)-1]) || !matches(`^╰|^└|[❯❮λ▶] $`, screen.Line) {
		return false
	}
	line, words := above[len(above)-1], strings.Fields(above[len(above)-1])
	decorated := blank(above[len(above)-2]) || matches(icons+`|^[╭┌]`, line)
	return slices.ContainsFunc(words, func(word string) bool {
		namesFolder := word == "~" || path.Base(word) == path.Base(screen.Dir)
		startsWithPath := word == words[0] && (word[0] == '~' || word == screen.Dir && len(words) > 1)
		return namesFolder && (decorated || startsWithPath)
	})
}

// alike reports whether two lines could be the same line of a prompt.
func alike(a, b string) bool {
	start := func(line string) string {
		word, _, _ := strings.Cut(strings.TrimSpace(compiled(icons).ReplaceAllString(line, "")), " ")
		if at := strings.IndexAny(word, "~/"); at >= 0 {
			word = word[:at] + "/"
		}
		if strings.TrimFunc(word, unicode.IsDigit) == "" {
			return word
		}
		return anyNumbers(word)
	}
	return start(a) == start(b)
}
