package agents

import "strings"

// Screen is a terminal's text, read line by line.
type Screen struct {
	// Lines has no styles, no trailing spaces and no blank lines at the end.
	Lines []string
	// Title is the terminal's title.
	Title string
	// solid is Lines without what is dim, and without the drawn cursor.
	solid []string
	dim   []bool // whether each line has dim text
}

// NewScreen reads text that may hold styles, as `tmux capture-pane -e` prints it.
func NewScreen(text, title string) Screen {
	s := Screen{Title: title}
	var pen pen
	for line := range strings.Lines(text) {
		plain, solid, dim := pen.draw(line)
		s.Lines = append(s.Lines, strings.TrimRight(plain, " \t\r\n"))
		s.solid, s.dim = append(s.solid, solid), append(s.dim, dim)
	}
	s.Lines = trimBlank(s.Lines)
	return s
}

func trimBlank(lines []string) []string {
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// lastLines returns the end of lines that holds count lines with text.
func lastLines(lines []string, count int) []string {
	from := len(lines)
	for ; from > 0 && count > 0; from-- {
		if lines[from-1] != "" {
			count--
		}
	}
	return lines[from:]
}

// pen is the part of the style that tells a suggestion from typed text. It
// carries over from line to line.
type pen struct{ dim, inverse bool }

func (p *pen) draw(line string) (plain, solid string, dim bool) {
	var all, firm strings.Builder
	for line = strings.ReplaceAll(line, "\u00a0", " "); line != ""; {
		end := strings.IndexAny(line, "\x1b\x0e\x0f")
		if end < 0 {
			end = len(line)
		}
		all.WriteString(line[:end])
		if p.dim {
			dim = dim || strings.TrimSpace(line[:end]) != ""
		} else if !p.inverse {
			firm.WriteString(line[:end])
		}
		line = p.skipCode(line[end:])
	}
	return all.String(), firm.String(), dim
}

// skipCode applies the code at the start of text and returns the rest.
func (p *pen) skipCode(text string) string {
	switch {
	case strings.HasPrefix(text, "\x1b["):
		codes, rest, _ := strings.Cut(text[2:], "m")
		p.apply(strings.Split(codes, ";"))
		return rest
	case strings.HasPrefix(text, "\x1b]"): // a hyperlink
		_, rest, _ := strings.Cut(text, "\x1b\\")
		return rest
	}
	return text[min(1, len(text)):]
}

func (p *pen) apply(codes []string) {
	for i := 0; i < len(codes); i++ {
		switch codes[i] {
		case "", "0":
			*p = pen{}
		case "2", "22":
			p.dim = codes[i] == "2"
		case "7", "27":
			p.inverse = codes[i] == "7"
		case "38", "48", "58": // a colour follows: 5;index or 2;red;green;blue
			if i += 2; i < len(codes) && codes[i-1] == "2" {
				i += 2
			}
		}
	}
}
