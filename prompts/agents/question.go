package agents

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"cuemux/prompts/lazy"
)

const (
	// questionLimit is the most characters of a question's text.
	questionLimit = 2000
	// contextLines is how many lines above a plain program's question go into its id, so that a
	// repeated question gets a new one.
	contextLines = 6
)

// Question is what a dialog asks.
type Question struct {
	// ID is a digest of the text and the options. It ignores wrapping, frames and
	// which option is selected.
	ID      string   `json:"id"`
	Text    string   `json:"text"`
	Options []string `json:"options,omitempty"`
	// Selected is the option that Return would choose, where the screen's text shows it.
	Selected string `json:"selected,omitempty"`
	// Subject is the line above the dialog, if the text lacks it. It may be all that names the file or tool.
	Subject string `json:"-"`
	// Place is a digest of the text above the dialog. It distinguishes the dialog from an
	// identical earlier one.
	Place string `json:"-"`
}

// Question parses the dialog on a Blocked screen.
func (p *Profile) Question(s Screen) Question {
	if p == nil {
		p = &Profile{}
	}
	framed := p.withoutSides(s.Lines)
	lines := unframed(framed)
	m := findMenu(lines)
	if len(m.options) == 0 {
		m = p.findButtons(lines)
	}
	// The search for the top starts at the last line with text.
	above := trimBlank(lines[:m.start])
	top := p.rules.DialogTop.last(framed[:len(above)]) + 1
	if top == 0 && p.rules.DialogTop.re == nil {
		top = len(above) - len(lastLines(above, foreignDialogLines))
	}
	text := tidy(above[top:])
	// The line above the dialog may be the only one that names the file or tool. The id uses only
	// its letters, since the line may show a clock.
	lineAbove := strings.Join(above[max(0, top-1):top], "")
	subject := strings.Join(strings.FieldsFunc(lineAbove, isNoLetter), "")
	q := Question{ID: digest(append([]string{subject, text}, m.options...)), Text: shorten(text), Options: m.options, Selected: m.selected, Place: placeBelow(above[:top])}
	if line := strings.Join(strings.Fields(lineAbove), " "); !strings.Contains(text, line) {
		q.Subject = line
	}
	return q
}

// placeBelow digests the words in lines, without those that a clock or a spinner changes.
func placeBelow(lines []string) string {
	words := slices.DeleteFunc(strings.Fields(strings.Join(lines, " ")), func(word string) bool {
		return strings.ContainsFunc(word, unicode.IsDigit) || !strings.ContainsFunc(word, unicode.IsLetter)
	})
	return digest(words)
}

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) }

// PlainQuestion is the question of a shell or a program without a profile, which
// was recognised by the words in line.
func PlainQuestion(s Screen, line string) Question {
	if m := findMenu(unframed(lastLines(s.Lines, foreignDialogLines))); m.numbered && m.selected != "" {
		return (*Profile)(nil).Question(s)
	}
	// A program may ask with the same words again, about what it printed before them.
	before := lastLines(s.Lines[:max(0, len(s.Lines)-1)], contextLines)
	return Question{ID: digest(append(slices.Clone(before), line)), Text: shorten(strings.TrimSpace(line)), Place: placeBelow(s.Lines[:max(0, len(s.Lines)-1)])}
}

// menu is the options of a dialog. start is the index of the first option's line.
type menu struct {
	start    int
	options  []string
	selected string
	numbered bool
}

// optionLine has three groups: the selection cursor, the number and the rest.
var optionLine = lazy.Regexp(`^ *([❯›>●→] +)?(?:(\d{1,2})\. +)?(.*)$`)

// option is a line as a menu's option.
type option struct {
	selected bool
	// number is 0 for an option without one. column is where the option's text starts, number
	// included.
	number, column int
	text           string
}

func parseOption(line string) option {
	groups := optionLine().FindStringSubmatch(line)
	if groups == nil {
		return option{}
	}
	text := strings.TrimPrefix(strings.TrimLeft(line, " "), groups[1])
	number, _ := strconv.Atoi(groups[2])
	return option{groups[1] != "", number, utf8.RuneCountInString(line) - utf8.RuneCountInString(text), strings.Join(strings.Fields(text), " ")}
}

// findMenu reads the options around the lowest selection cursor.
func findMenu(lines []string) menu {
	parsed := make([]option, len(lines))
	cursor := -1
	for i, line := range lines {
		if parsed[i] = parseOption(line); parsed[i].selected && i >= len(lines)-len(lastLines(lines, dialogLines)) {
			cursor = i
		}
	}
	if cursor < 0 {
		return menu{start: len(lines)}
	}
	m := menu{start: cursor, numbered: parsed[cursor].number > 0}
	column := parsed[cursor].column
	for i := cursor - 1; i >= 0; i-- {
		if m.numbered && parsed[i].number > 0 && parsed[i].number == parsed[m.start].number-1 && parsed[i].column <= column+1 {
			m.start = i
		} else if !m.numbered && i == m.start-1 && parsed[i].text != "" && parsed[i].column == column {
			m.start = i
		}
	}
	chosen, open := 0, false // open says that the last option may go on in the next line
	for i := m.start; i < len(lines); i++ {
		o := parsed[i]
		switch next := parsed[m.start].number + len(m.options); {
		case m.numbered && o.number == next, !m.numbered && o.text != "" && o.column == column:
			if i == cursor {
				chosen = len(m.options)
			}
			m.options, open = append(m.options, o.text), true
		case open && o.text != "" && o.column >= column-1:
			m.options[len(m.options)-1] += " " + o.text
		case m.numbered:
			open = false
		default:
			i = len(lines)
		}
	}
	if len(m.options) < 2 {
		return menu{start: len(lines)}
	}
	m.selected = m.options[chosen]
	return m
}

// findButtons reads options that stand side by side.
func (p *Profile) findButtons(lines []string) menu {
	if at := p.rules.Buttons.last(lines); at >= 0 {
		return menu{start: at, options: p.rules.Buttons.re.FindAllString(lines[at], -1)}
	}
	return menu{start: len(lines)}
}

// unframed replaces the characters that draw frames by spaces, so that columns stay.
func unframed(lines []string) []string {
	plain := make([]string, len(lines))
	for i, line := range lines {
		plain[i] = strings.TrimRight(strings.Map(func(r rune) rune {
			if '─' <= r && r <= '▟' {
				return ' '
			}
			return r
		}, line), " ")
	}
	return plain
}

// tidy joins the lines that have text, without the indentation that they share.
func tidy(lines []string) string {
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == "" })
	indent := questionLimit
	for _, line := range lines {
		indent = min(indent, len(line)-len(strings.TrimLeft(line, " ")))
	}
	for i := range lines {
		lines[i] = lines[i][indent:]
	}
	return strings.Join(lines, "\n")
}

// shorten keeps both ends of a long text: the start names the tool, and the end asks.
func shorten(text string) string {
	runes := []rune(text)
	if len(runes) <= questionLimit {
		return text
	}
	return fmt.Sprintf("%s\n[%d characters left out]\n%s", string(runes[:questionLimit/2]), len(runes)-questionLimit, string(runes[len(runes)-questionLimit/2:]))
}

// digest ignores spaces and the braille of spinners, and nothing else: "./a" is not "/a".
func digest(texts []string) string {
	essence := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Braille, r) {
			return -1
		}
		return r
	}, strings.Join(texts, "\x00"))
	return fmt.Sprintf("q%.4x", sha256.Sum256([]byte(essence)))
}
