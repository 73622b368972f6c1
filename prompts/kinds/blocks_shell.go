package kinds

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// fishBlock types the rest of an open string: fish escapes a paste there.
func fishBlock(b block) Plan {
	const newline = "\x1b\r"
	plan := pastedBlock(b)
	if _, open := ruby.mask(b.earlier); open && b.sight.Raw { // The two quote alike.
		plan.Inputs[0].Keys = strings.NewReplacer("\n", newline, "\t", pasteStart+"\t"+pasteEnd).Replace(b.text) + "\r"
	}
	return plan
}

// shellBlock has the shell read the whole block first. Typed line by line, a
// command could take the next line as its input.
func shellBlock(b block) Plan {
	plan, planned := b.evaluated()
	switch {
	case planned:
		return plan
	case b.several() && b.complete(), b.misread():
		return b.wrapped(evalOf(b.text))
	}
	return b.lines(b.text)
}

// zshBlock pastes, which keeps a block together without eval.
func zshBlock(b block) Plan {
	if !b.sight.Editing || b.at.Relayed || b.text == "" {
		return shellBlock(b)
	}
	plan, planned := b.evaluated()
	switch {
	case planned:
		return plan
	case b.misread():
		return b.paste(evalOf(b.text))
	}
	return b.paste(b.text)
}

func (b block) complete() bool { return b.earlier == "" && !b.at.Kind.unfinished(b.text) }

// misread reports whether an interactive shell would read the text otherwise
// than a script: "!" and a leading "^" recall history, and zsh has no comments.
func (b block) misread() bool {
	if !b.sight.Raw && b.at.Kind.Name == "sh" {
		return false
	}
	mayBeZsh := b.at.Kind.Name == "zsh" || b.at.Relayed
	return matches(`(?m)![^\s=]|^\^`, b.text) || mayBeZsh && matches(`(?:^|[\s;&|(])#`, b.text)
}

// evaluated plans the texts that bash and zsh treat alike: it refuses a part of
// a block that would be misread, and sends a large block in escaped pieces.
// Each piece fits on the screen, where it can be checked, and holds many lines.
func (b block) evaluated() (plan Plan, planned bool) {
	const mostLines, mostBytes, piece = 15, 1000, 600
	large := strings.Count(b.text, "\n") > mostLines || len(b.text) > mostBytes
	if !large && !b.misread() {
		return Plan{}, false
	}
	if !b.complete() {
		const refusal = `the shell would misread a "!", "^" or "#" in this part of a block; send the block whole, after cancelling any open part with C-c`
		return Plan{Refusal: refusal}, b.misread()
	}
	if !large {
		return Plan{}, false
	}
	form := dollarQuotes
	if b.at.Kind.Name == "sh" {
		form = printfQuotes
	}
	var text strings.Builder
	text.WriteString(form.start)
	start := 0
	for _, r := range b.text {
		if text.Len()-start > piece {
			text.WriteString(form.lineBreak)
			start = text.Len()
		}
		switch r {
		case '\n':
			text.WriteString(`\n`)
		case '\\', '\'', '!', '\t':
			fmt.Fprintf(&text, form.escape, r)
		default:
			text.WriteRune(r)
		}
	}
	return b.wrapped(text.String() + form.end), true
}

// evalForm is a way to write a block as one escaped string that spans lines.
type evalForm struct{ start, lineBreak, end, escape string }

var (
	dollarQuotes = evalForm{"eval $'", "'\\\n$'", "'", `\x%02x`}
	// printfQuotes is for a shell that may lack $'…'.
	printfQuotes = evalForm{`eval "$(printf %b '`, "'\\\n'", `')"`, `\0%03o`}
)

func evalOf(text string) string { return "eval '" + strings.ReplaceAll(text, `'`, `'\''`) + "'" }

func unwrapShell(typed string) string {
	if text, is := between(typed, "eval '", "'"); is && strings.ContainsAny(text, "\n!^#") {
		return strings.ReplaceAll(text, `'\''`, `'`)
	}
	for _, form := range []evalForm{dollarQuotes, printfQuotes} {
		if text, is := between(typed, form.start, form.end); is && strings.Contains(text, `\`) && utf8.ValidString(text) {
			text = strings.NewReplacer(form.lineBreak, "", `"`, `\"`, `\0`, `\`).Replace(text)
			if text, err := strconv.Unquote(`"` + text + `"`); err == nil {
				return text
			}
		}
	}
	return typed
}
