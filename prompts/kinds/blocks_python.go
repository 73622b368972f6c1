package kinds

import (
	"slices"
	"strconv"
	"strings"
)

// pythonBlock serves both of Python's REPLs. The one of 3.13 and later, known
// by its keypad mode, takes a paste. The older one ends a block at any blank
// line and carries on after an error, so it is given the block as a string:
//
//	>>> exec("""\
//	... def f():
//	...     return 1
//	... """); f()
//
// A last simple statement stays outside, where its value is shown.
func pythonBlock(b block) Plan {
	lines, complete := logicalLines(b.earlier + b.text)
	if b.sight.Keypad && b.sight.Raw && (!b.at.Alike || b.sight.runs(pythons)) {
		// Python 3.13 drops pasted tabs, and a raw string has no escape for one.
		if complete && b.earlier == "" && rawTab(b.text) && !b.at.Alike {
			b.text = execOf(b.text + "\n")
		}
		b.text = b.withoutTabs(python)
		return pastedPython(b)
	}
	var plan Plan
	switch {
	case !b.several():
		plan = b.lines(withoutBlankLines(b.earlier, b.text))
	case len(lines) == 0:
		plan = b.lines("")
	case b.at.Alike:
		plan = b.lines(spaced(b.text, lines))
	case complete:
		last := lines[len(lines)-1]
		head, tail := b.text[:last.start], b.text[last.start:last.end]
		if matches(compound, tail) {
			tail = execOf(b.text + "\n")
		} else if len(lines) > 1 {
			tail = execOf(head) + "; " + tail
		}
		plan = b.wrapped(tail)
	default:
		start := lastStatement(b.text, lines)
		if start > lines[0].start {
			plan = b.wrapped(execOf(b.text[:start]))
		}
		plan.Inputs = append(plan.Inputs, b.lines(withoutBlankLines("", b.text[start:])).Inputs...)
	}
	if complete {
		plan.Returns = 1
	}
	return plan
}

// compound matches a line that is indented, or starts a compound statement.
const compound = `^(?:\s|(?:if|elif|else|for|while|try|except|finally|with|def|class|async)\b)`

// ptpythonBlock enters a last simple statement by itself, since ptpython shows a
// value only for an input that is one expression.
func ptpythonBlock(b block) Plan {
	lines, complete := logicalLines(b.text)
	if !b.several() || !complete || len(lines) < 2 {
		return pastedPython(b)
	}
	head, tail := b, b
	start := lines[len(lines)-1].start
	if head.text, tail.text = "exec("+strconv.Quote(b.text[:start])+")", b.text[start:]; matches(compound, tail.text) {
		return pastedPython(b)
	}
	plan := pastedPython(tail)
	plan.Inputs = append(pastedPython(head).Inputs, plan.Inputs...)
	return plan
}

// pastedPython pastes, since these editors would indent typed lines again.
func pastedPython(b block) Plan {
	const eraseLine = "\x15"
	plan := pastedBlock(b)
	if _, complete := logicalLines(b.earlier + b.text); complete {
		plan.Returns = 2
	}
	if b.earlier != "" && len(b.sight.Line) > len(b.at.Text) {
		plan.Inputs[0].Keys = eraseLine + plan.Inputs[0].Keys
	}
	return plan
}

// rawTab reports whether a raw string in text holds a tab.
func rawTab(text string) bool {
	code, _ := python.mask(text)
	return slices.ContainsFunc(compiled(`(?i)\b[bft]?r[bft]?"+`).FindAllStringIndex(code, -1), func(at []int) bool {
		return strings.Contains(text[at[0]:at[1]], "\t")
	})
}

func execOf(source string) string {
	const mostLines = 100 // each costs a round trip
	text := strings.NewReplacer(`\`, `\\`, `"""`, `\"\"\"`, "\t", `\t`).Replace(source)
	if strings.Count(text, "\n") > mostLines {
		text = strings.ReplaceAll(text, "\n", `\n`)
	}
	return `exec("""\` + "\n" + text + `""")`
}

func unwrapPython(typed string) string {
	parts := compiled(`(?s)^exec\("""\\\n(.*?)"""\)(?:; (.*))?$`).FindStringSubmatch(typed)
	if parts == nil {
		return typed
	}
	return strings.TrimRight(unescape(parts[1])+parts[2], "\n")
}

func unescape(text string) string {
	return strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\t`, "\t", `\n`, "\n", `\#`, "#").Replace(text)
}

// span is a part of a text, by offsets.
type span struct{ start, end int }

// logicalLines finds the lines that hold code, each with those that its
// brackets, strings and backslashes join to it.
func logicalLines(text string) (lines []span, complete bool) {
	code, open := python.mask(text)
	var at, brackets int
	var joined bool
	for line := range strings.SplitSeq(code, "\n") {
		if joined {
			lines[len(lines)-1].end = at + len(line)
		} else if !blank(line) {
			lines = append(lines, span{at, at + len(line)})
		}
		brackets = max(0, brackets+depth(line))
		joined = brackets > 0 || strings.HasSuffix(line, `\`)
		at += len(line) + 1
	}
	if len(lines) == 0 {
		return nil, true
	}
	last := strings.TrimSpace(code[lines[len(lines)-1].start:])
	return lines, !open && !joined && !strings.HasSuffix(last, ":") && !strings.HasPrefix(last, "@")
}

// lastStatement returns where the last top-level statement starts.
func lastStatement(text string, lines []span) int {
	for i := len(lines) - 1; i > 0; i-- {
		if startsStatement(text, lines, i) {
			return lines[i].start
		}
	}
	return lines[0].start
}

func startsStatement(text string, lines []span, i int) bool {
	return !matches(`^(?:\s|(?:elif|else|except|finally)\b)`, text[lines[i].start:]) && text[lines[i-1].start] != '@'
}

// spaced is for a program that may be Python's console or only share its prompt.
// The lines stay as they are, with an empty one after each statement and none
// inside. An empty line is typed only where the program asks for more.
func spaced(text string, lines []span) string {
	var statements []string
	start := 0
	for i := 1; i < len(lines); i++ {
		if startsStatement(text, lines, i) {
			statements = append(statements, text[start:lines[i].start])
			start = lines[i].start
		}
	}
	statements = append(statements, text[start:])
	for i, statement := range statements {
		statements[i] = withoutEmptyLines(statement)
	}
	return strings.Join(statements, "\n\n")
}

// withoutEmptyLines is withoutBlankLines, but keeps the lines that look like comments.
func withoutEmptyLines(text string) string {
	code, _ := python.mask(text)
	var kept []string
	at := 0
	for masked := range strings.SplitSeq(code, "\n") {
		if line := text[at : at+len(masked)]; !blank(line) {
			kept = append(kept, line)
		}
		at += len(masked) + 1
	}
	return strings.Join(kept, "\n")
}

// withoutBlankLines drops the blank lines of text that are not in a string.
func withoutBlankLines(earlier, text string) string {
	code, _ := python.mask(earlier + text)
	var kept []string
	at := 0
	for line := range strings.SplitSeq(code[len(earlier):], "\n") {
		if !blank(line) {
			kept = append(kept, text[at:at+len(line)])
		}
		at += len(line) + 1
	}
	return strings.Join(kept, "\n")
}
