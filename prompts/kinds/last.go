package kinds

import (
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// Printed reports whether a command is known to have printed these lines.
type Printed func(command string, lines []string) bool

// LastCommand finds the last command above p on a screen, and its output. A line
// that looks like a command is passed over if printed, which may be nil, says that
// it is an earlier command's output.
func (p Prompt) LastCommand(screen Screen, printed Printed) (command, output string, found bool) {
	k, lines := p.Kind, screen.Above
	if at := compiled(`^.*?[` + sigils + `] `).FindString(screen.Line); k.shell && p.Guess() == Draft && at != "" {
		screen.Line = at
	}
	if p.Text == "" && k.silent {
		at, _ := lastText(lines)
		lines = lines[:max(0, at)]
	} else if k.shell {
		lines = withoutHeader(lines, screen)
	} else if at := strings.LastIndex(screen.Line, p.Text); at > 0 {
		lines = append(slices.Clip(lines), screen.Line[:at])
	}
	theme, sure := k.commandPattern(strings.TrimPrefix(screen.Line, gluedOutput(screen)), lines)
	if !sure && !k.custom {
		return "", "", false
	}
	for i := len(lines) - 1; i >= 0; i-- {
		line := lines[i] + " "
		at, _ := k.promptIn(line)
		if k.shell && !k.custom {
			at = find(theme, lines[i])
		} else if k.generic {
			at = find(genericShape(p.Text), line)
		}
		if at == nil || strings.HasSuffix(line[:at[0]], " ") { // That is an example in a help text.
			continue
		}
		if k.shell && !k.custom && printed != nil && isOutput(lines[:i+1], theme, printed) {
			continue
		}
		line, rest := k.joinRows(lines[i:], screen.Columns)
		if command = strings.TrimSpace(withoutRightPrompt((line + " ")[at[1]:], screen)); command != "" {
			command, rest := k.wholeCommand(command, at[1], rest, screen.Columns)
			return command, Exchange{At: Prompt{Kind: k}}.FromLines(k.Unmarked(rest)), true
		}
		if lines = lines[:i]; k.shell { // Return was pressed on an empty line.
			lines = lines[:max(0, i-headerLines(screen))]
			i = len(lines)
		}
	}
	return "", "", false
}

// isOutput reports whether the last of lines, which theme matches as a command line, is really
// output. It is if an earlier command printed all the lines after itself, up to and including this
// one.
func isOutput(lines []string, theme string, printed Printed) bool {
	const mostImitations = 50
	for i, tried := len(lines)-2, 0; i >= 0 && tried < mostImitations; i-- {
		if at := find(theme, lines[i]); at != nil {
			if tried++; printed(lines[i][at[1]:], lines[i+1:]) {
				return true
			}
		}
	}
	return false
}

func withoutRightPrompt(text string, screen Screen) string {
	if blank(screen.Rest) {
		return text
	}
	if gaps := compiled(`\s{3,}`).FindAllStringIndex(strings.TrimRight(text, " "), -1); len(gaps) > 0 {
		return text[:gaps[len(gaps)-1][0]]
	}
	return text
}

// Unmarked drops from a screen's lines the mark that zsh and fish put after
// output that lacks its newline, and the spaces that may fill a row.
func (k *Kind) Unmarked(lines []string) []string {
	lines = slices.Clone(lines)
	for i, line := range lines {
		if mark := find(`[%#⏎] {8,}$`, line); mark != nil && k.shell {
			line = line[:mark[0]]
		}
		lines[i] = strings.TrimRight(line, " ")
	}
	return lines
}

// joinRows returns the first line of a command's echo, and the lines after it.
// zsh wraps a long line itself, so the terminal takes each row for a line.
func (k *Kind) joinRows(lines []string, columns int) (first string, rest []string) {
	count := 1
	for k.Name == "zsh" && columns > 0 && count < len(lines) && displaywidth.String(lines[count-1]) == columns {
		count++
	}
	return strings.Join(lines[:count], ""), lines[count:]
}

// wholeCommand adds the lines that continue a command, whose first one stood so
// many bytes into its line.
func (k *Kind) wholeCommand(command string, indent int, lines []string, columns int) (whole string, rest []string) {
	if command == ".editor" && len(lines) > 0 { // node's: a notice, the text, an empty line
		end := len(lines) - 1
		for end > 1 && (!blank(lines[end]) || end == len(lines)-1) {
			end--
		}
		command, lines = strings.Join(append([]string{command}, lines[1:max(1, end)]...), "\n"), lines[end+1:]
	}
	for len(lines) > 0 {
		line, later := k.joinRows(lines, columns)
		if at := find(k.more, line+" "); at != nil && (!k.shell || k.unfinished(command)) {
			line = line[min(at[1], len(line)):]
		} else if margin := strings.Repeat(" ", indent); k.Name == "fish" && strings.HasPrefix(line, margin) {
			line = line[indent:]
		} else if !k.unfinished(command) && !k.Swallowed(command) {
			break
		}
		command, lines = command+"\n"+strings.TrimRight(line, " "), later
	}
	if command = strings.TrimRight(command, "\n"); k.unwrap != nil {
		command = k.unwrap(command)
	}
	return command, lines
}
