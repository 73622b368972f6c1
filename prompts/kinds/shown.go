package kinds

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

const (
	// margin is what editors put before the later rows of a text.
	margin = `^ *(?:\.{3,}:?|[|│∙·…]) `
	// clipMark is what they put where the start of a text is out of view.
	clipMark = `^(?:[<>$…{]|>?\.{3,4}:?)?$`
	// longestLine is how much of the cursor's line a [prompts.Display] holds.
	longestLine = 2048
	// closer is what a plugin that pairs brackets leaves after the cursor.
	closer = "^[)\\]}'\"`]"
)

// Size is a terminal's, in columns and rows. A zero means unknown.
type Size struct{ Width, Height int }

// rows counts the rows that a line takes.
func (s Size) rows(line string) int {
	if s.Width == 0 {
		return 1
	}
	return 1 + max(0, displaywidth.String(line)-1)/s.Width
}

// Shown reports whether the line that was empty on the screen before now holds
// the text and nothing else. White space is not compared, since editors indent
// and wrap. Of a text that the editor cannot show whole, all that shows must match.
func (t Typing) Shown(before, now Screen, size Size) bool {
	if !t.verbatim && matches(closer, now.Rest) {
		return false
	}
	if matches(`^[(\[{]`, now.Rest) && matches(`[)\]}]$`, t.Text) { // The cursor blinks at the matching bracket.
		now.Line += now.Rest
	}
	whole := visible(t.Text)
	if cut := longestLine - len(now.Line); cut >= 0 && cut < utf8.UTFMax && strings.HasSuffix(whole, visible(now.Line)) {
		return true
	}
	missing, used := whole, 0
	for _, row := range slices.Backward(now.lines()) {
		used += size.rows(row)
		forms := t.forms(row, before)
		for _, form := range forms {
			if head, holdsStart := strings.CutSuffix(form, missing); holdsStart && t.isPrompt(head, before) {
				return true
			}
		}
		at := slices.IndexFunc(forms, func(form string) bool { return len(form) < len(missing) && strings.HasSuffix(missing, form) })
		if at < 0 {
			return t.clipped(row, missing, before, size, used)
		}
		missing = missing[:len(missing)-len(forms[at])]
	}
	return missing != whole && t.overflows(before, size, used)
}

// Erased reports whether the line is again as it was on the screen before.
func (t Typing) Erased(before, now Screen) bool {
	return t.isPrompt(visible(now.Line), before) && (now.Line != "" || before.Line == "") && !matches(closer, now.Rest)
}

// forms returns a row as it stands, and without each thing that an editor may add to it.
func (t Typing) forms(row string, before Screen) []string {
	forms := []string{row, withoutRightPrompt(row, before)}
	if t.at.Kind.Name == "python" { // It marks a wrapped row.
		forms = append(forms, strings.TrimSuffix(row, `\`))
	}
	if t.at.Kind.Name == "zsh" && !strings.Contains(t.Text, `\n`) { // single_line_zle shows a newline so.
		forms = append(forms, strings.ReplaceAll(row, `\n`, ""))
	}
	for _, form := range forms {
		if at := find(margin, form+" "); at != nil {
			forms = append(forms, form[min(at[1], len(form)):])
		}
	}
	for i, form := range forms {
		forms[i] = visible(form)
	}
	return forms
}

// isPrompt reports whether head, the visible text before ours, is the prompt.
func (t Typing) isPrompt(head string, before Screen) bool {
	// A clock may have moved on, and a redraw may have wiped output before the prompt.
	noDigits := func(text string) string { return compiled(`\d`).ReplaceAllLiteralString(text, "0") }
	if noDigits(head) == noDigits(visible(before.Line)) || head != "" && head == visible(t.at.Text) {
		return true
	}
	k := t.at.Kind
	if k.shell || k.generic {
		return head != "" && strings.HasSuffix(visible(before.Line), head)
	}
	// irb changes its prompt as brackets open.
	at, _ := k.promptIn(head + " ")
	if at == nil {
		at = find(k.more, head+" ")
	}
	return at != nil && at[0] == 0 && at[1] >= len(head)
}

// clipped reports whether row is the first in view of a text whose start has
// scrolled out of the editor's window. rows counts it and those below it.
func (t Typing) clipped(row, missing string, before Screen, size Size, rows int) bool {
	shown, common := visible(row), 0
	for common < min(len(shown), len(missing)) && shown[len(shown)-1-common] == missing[len(missing)-1-common] {
		common++
	}
	head := shown[:len(shown)-common]
	matched := len(visible(t.Text)) - len(missing) + common
	marked := matches(clipMark, head) || matches(clipMark, strings.TrimPrefix(head, visible(before.Line))) || t.isPrompt(head, before)
	return (marked || rows > size.Height) && matched > 0 && t.overflows(before, size, rows)
}

// overflows reports whether a view of so many rows can be all that an editor has
// room for: one row that scrolls sideways, or about a screenful.
func (t Typing) overflows(before Screen, size Size, rows int) bool {
	const edges = "  " // for the marks there
	needed := 0
	for line := range strings.SplitSeq(before.Line+t.Text, "\n") {
		needed += size.rows(line + edges)
	}
	sideways := rows == 1 && needed > 1 && !strings.Contains(t.Text, "\n")
	screenful := needed >= size.Height-2 && rows >= size.Height/2
	return size.Width > 0 && (sideways || screenful)
}

// Typed returns what stands after the prompt on the cursor's line.
func (t Typing) Typed(before, now Screen) string {
	line := now.Line
	if matches(closer, now.Rest) {
		line += withoutRightPrompt(now.Rest, before)
	}
	return strings.TrimSpace(strings.TrimPrefix(line, strings.TrimRight(before.Line, " ")))
}

// lines returns the screen's lines up to the cursor.
func (s Screen) lines() []string { return append(slices.Clip(s.Above), s.Line) }

// visible drops white space, and the signs that editors show for a tab.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '␉' {
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "^I", ""))
}

// Rewritten returns what a shell ran in place of the text, if a plugin changed
// the line as Return was pressed. raw holds the bytes since the screen before.
func (e Exchange) Rewritten(before Screen, raw []byte, width int) (ran string, changed bool) {
	end, text := e.echoEnd(raw), e.Input.Text
	oneRow := !strings.Contains(text, "\n") && len(before.Line)+len(text) < width
	if end < 0 || !oneRow || e.At.State == Continues || !e.At.Kind.shell || e.At.Kind.Name == "fish" {
		return "", false
	}
	cleaner := Resume(before, width)
	_, _ = cleaner.Write(raw[:end])
	_, line := lastText(strings.Split(cleaner.Text(), "\n"))
	ran, whole := strings.CutPrefix(line, before.Line)
	if at := find(`^[`+sigils+`] `, line); !whole && at != nil { // The prompt has shrunk.
		ran = line[at[1]:]
	} else if !whole {
		return "", false
	}
	if visible(ran) == visible(text) {
		return "", false
	}
	ran = strings.TrimSpace(withoutRightPrompt(ran, before))
	return unwrapShell(ran), ran != "" && visible(ran) != visible(text)
}
