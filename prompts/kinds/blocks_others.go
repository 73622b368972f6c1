package kinds

import "strings"

// nodeBlock uses the editor mode, in which a line may start with "." or "else".
func nodeBlock(b block) Plan {
	const eraseLine, finish = "\x15", "\x04"
	if code, open := javascript.mask(b.text); !b.several() || !b.sight.Raw || open || depth(code) > 0 {
		return b.lines(b.text)
	}
	// The mode repeats each line's indentation on the next, even in a string.
	keys := ".editor\r" + strings.ReplaceAll(b.text, "\n", "\r"+eraseLine) + "\r" + eraseLine + finish
	return Plan{Inputs: []Input{{Keys: keys, Text: ".editor\n" + b.text + "\n"}}}
}

func unwrapNode(typed string) string { return strings.TrimPrefix(typed, ".editor\n") }

// The binding is irb's own, so that new local variables last.
const rubyEval = `IRB.CurrentContext.workspace.binding.eval("`

// rubyBlock sends a string, which irb's editor does not indent.
func rubyBlock(b block) Plan {
	const opens = `(?m)(?:^|[=;(]) *(?:if|unless|while|until|case|begin|for|class|module)\b.*?(?:\bdo\b|$|;)|` +
		`\bdef +[\w.]+[?!=]?(?:\(.*\))?(?: *(?:$|;)| +[\w*&])|\bdo\b`
	if !b.several() || !ruby.closed(compiled(`(?s)<<[~-]?['"]?[A-Z_]+.*?\n\s*[A-Z_]+(?:\n|$)`).ReplaceAllString(b.text, "\n"), opens) {
		return b.lines(b.text)
	}
	return b.lines(rubyEval + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `#`, `\#`, "\t", `\t`, "\n", `\n`).Replace(b.text) + `")`)
}

func unwrapRuby(typed string) string {
	if text, is := between(typed, rubyEval, `")`); is {
		return unescape(text)
	}
	return typed
}

// elixirBlock puts the block in brackets, so that a line may start with "|>".
func elixirBlock(b block) Plan {
	text := b.withoutTabs(elixir)
	if !b.several() || !elixir.closed(b.text, `(?m)(?:^|[^\w.:])(?:do|fn)\b(?:[^:]|$)`) {
		return b.lines(text)
	}
	return b.wrapped("(\n" + text + "\n)")
}

func unwrapElixir(typed string) string {
	if text, is := between(typed, "(\n", "\n)"); is {
		return text
	}
	return typed
}

// lispBlock sends one form at a time, since each is answered with a prompt. A
// debugger's command, such as "restart 0", stays with its arguments.
func lispBlock(b block) (plan Plan) {
	all := b.earlier + b.text
	code, _ := lisp.mask(all)
	start, open := 0, 0
	send := func(end int) {
		form := code[start:end]
		from := max(len(b.earlier), end-len(strings.TrimLeft(form, " \t\n")))
		if to := start + len(strings.TrimRight(form, " \t\n")); from < to {
			text := all[from:to]
			if matches(`^\s*#[-+]`, form) && b.earlier == "" && !unclosed(text) {
				text = "(progn " + text + ")" // A form that the reader skips gets no prompt.
			}
			plan.Inputs = append(plan.Inputs, b.input(text))
		}
		start = end
	}
	for at := range len(code) {
		switch code[at] {
		case '(':
			open++
		case ')':
			open = max(0, open-1)
		}
		ends := open == 0 && (code[at] == ')' || code[at] == '\n')
		if ends && !awaitsForm(code[start:at+1]) {
			send(at + 1)
		}
	}
	send(len(code))
	return plan
}

// awaitsForm reports whether code is a reader conditional or a quote that still lacks its form.
func awaitsForm(code string) bool {
	code = strings.TrimSpace(code)
	if rest, is := strings.CutPrefix(strings.Replace(code, "#-", "#+", 1), "#+"); is {
		for at := range len(rest) {
			if depth(rest[:at+1]) == 0 && strings.IndexByte(") \t\n", rest[at]) >= 0 {
				return blank(rest[at+1:])
			}
		}
		return true
	}
	return code == "'" || code == "`"
}

// unclosed reports whether a Lisp's reader would wait for more after text.
func unclosed(text string) bool {
	code, open := lisp.mask(text)
	return open || strings.Count(code, "(") > strings.Count(code, ")")
}

// Swallowed reports whether text is unfinished at a REPL that does not say so.
func (k *Kind) Swallowed(text string) bool { return k.silent && k.block != nil && unclosed(text) }
