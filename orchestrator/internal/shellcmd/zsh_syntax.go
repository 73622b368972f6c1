package shellcmd

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"cuemux/prompts/lazy"
)

// onlyZshParses reports whether a text that bash rejects is zsh, and not a mistake.
func onlyZshParses(text string, bashErr error) bool {
	var at syntax.Pos
	if wrong, is := errors.AsType[syntax.ParseError](bashErr); is {
		at = wrong.Pos
	} else if foreign, is := errors.AsType[syntax.LangError](bashErr); !is {
		return false
	} else if at = foreign.Pos; slices.Contains(foreign.Langs, syntax.LangZsh) {
		return true
	}
	if zshOnlyForm().MatchString(linesAround(text, int(at.Offset()))) {
		return true
	}
	file, err := ParseAs(syntax.LangZsh, text)
	return err == nil && !hasStrayParentheses(file)
}

// zshOnlyForm matches what the parser does not know even as zsh: the short loops
// and conditions, `always`, and some of the arithmetic.
var zshOnlyForm = lazy.Regexp(`(?m)(^|[;&|({]|\b(do|then|else))\s*(` +
	`(for|foreach)( +\w+)+ +\([^(]|for +\w+ +\w+( +\w+)* +in |for +\w+ +in [^;\n]*; *([^d\s]|d[^o]|do\w)|for *\(\(.*\)\) *[^\s;d]|repeat +\S+ |` +
	`(if|while|until) +(\[\[.*\]\]|\(\(.*\)\)) +[{\w]|case +\S+ +\{)` +
	`|\} +always +\{|\(\( *(\[##?\d|##?\w)|\$\{[(=~^+]|\(#[a-zA-Z]\w*[^()\s]*\)`)

// linesAround returns the line of an offset with the one before it.
func linesAround(text string, offset int) string {
	offset = min(offset, len(text))
	start := strings.LastIndexByte(text[:offset], '\n')
	start = strings.LastIndexByte(text[:max(start, 0)], '\n') + 1
	line, _, _ := strings.Cut(text[offset:], "\n")
	return text[start:offset] + line
}

// hasStrayParentheses finds a word such as app/(auth)/page.tsx, whose author
// forgot to quote it. bash refuses it, while zsh would take it for app/auth/page.tsx.
func hasStrayParentheses(file *syntax.File) (stray bool) {
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, is := node.(*syntax.CallExpr); is {
			stray = stray || slices.ContainsFunc(call.Args, func(word *syntax.Word) bool {
				bare := withoutQuoted(word)
				return strings.Contains(bare, "(") && !isZshGlob(bare)
			})
		}
		return !stray
	})
	return stray
}

// withoutQuoted returns a word with "_" for each part that is quoted or expanded.
func withoutQuoted(word *syntax.Word) string {
	var text strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(escapedCharacter().ReplaceAllString(part.Value, "_"))
		case *syntax.ExtGlob:
			text.WriteString(part.Op.String() + part.Pattern.Value + ")")
		default:
			text.WriteByte('_')
		}
	}
	return text.String()
}

var (
	escapedCharacter = lazy.Regexp(`\\.`)
	// qualifiers matches the list that may end a glob, such as the (.om[1,3]) of *(.om[1,3]).
	qualifiers = lazy.Regexp(`\((#q)?([-^,./@=p*rwxAIERWXsStUGFMTNDn]|%[bc]?|[oO][nLlamcdN]|[amc][Mwhmsd]?[-+]?[\d_]+|L[kKmMgGtTpP]?[-+]?[\d_]+|` +
		`[ldugY][-+]?\d+|f[-+=]?[0-7?]+|\[-?[\d_]+(,-?[\d_]+)?\]|\+\w+|[oO]?e[:_{\['].*|[ugfP]:[^:]*:|:[a-zA-Z&].*)+\)$`)
	alternatives = lazy.Regexp(`\([^()]*\|[^()]*\)`)
)

// isZshGlob reports whether the parentheses in a word are those of a glob of zsh.
func isZshGlob(word string) bool {
	if at := qualifiers().FindStringIndex(word); at != nil && at[0] > 0 {
		// Without a pattern, f(x) is likelier another language's call, and app/(s) a folder.
		return strings.ContainsAny(word[:at[0]], "*?[>") || strings.ContainsAny(word[at[0]:], "N:./@")
	}
	return alternatives().MatchString(word) || strings.Contains(word, "(#") || strings.Contains(word, "/)#")
}
