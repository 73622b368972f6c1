package shellcmd

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"cuemux/prompts/lazy"
)

// BeyondOldBash says what a command uses that bash 3.2, which macOS has, lacks or misreads.
type BeyondOldBash struct {
	// ZshHas means that zsh has some of it, and ZshLacks that some needs a newer bash.
	ZshHas, ZshLacks bool
}

var (
	// newRange matches {1..9..2} and {01..10}.
	newRange      = lazy.Regexp(`\{-?\w+\.\.-?\w+\.\.-?\d+\}|\{0\d+\.\.\d+\}`)
	unicodeEscape = lazy.Regexp(`\\[uU][[:xdigit:]]`)
)

// ReadForOldBash finds what keeps a command from meaning in bash 3.2 what it means in a newer one.
func ReadForOldBash(command string) (b BeyondOldBash) {
	b.ZshHas = strings.Contains(command, "**/") // It takes ** for *, and would silently miss files.
	if file, err := ParseAs(syntax.LangBash, strings.ToValidUTF8(command, "?")); err == nil {
		syntax.Walk(file, func(node syntax.Node) bool {
			b.ZshHas, b.ZshLacks = b.ZshHas || isNewAndInZsh(node), b.ZshLacks || isNewAndNotInZsh(node)
			return true
		})
	}
	return b
}

func isNewAndInZsh(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.CmdSubst:
		return !node.Backquotes && hidesItsEnd(node)
	case *syntax.BinaryCmd:
		return node.Op == syntax.PipeAll
	case *syntax.Redirect:
		return node.Op == syntax.AppAll || node.N != nil && strings.HasPrefix(node.N.Value, "{")
	case *syntax.CaseItem:
		return node.Op == syntax.Fallthrough
	case *syntax.UnaryTest:
		return node.Op == syntax.TsVarSet
	case *syntax.DeclClause:
		return declares(node, "Aglu")
	case *syntax.ParamExp:
		return isNegative(node.Index) || node.Slice != nil && isNegative(node.Slice.Length)
	case *syntax.SglQuoted:
		return node.Dollar && unicodeEscape().MatchString(node.Value)
	case *syntax.CallExpr:
		return hasNewRange(node.Args)
	case *syntax.WordIter:
		return hasNewRange(node.Items)
	}
	return false
}

func isNewAndNotInZsh(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.CoprocClause:
		return true
	case *syntax.CaseItem:
		return node.Op == syntax.Resume
	case *syntax.DeclClause:
		return node.Variant.Value != "export" && declares(node, "n")
	case *syntax.ParamExp:
		operators := []syntax.ParExpOperator{syntax.UpperFirst, syntax.UpperAll, syntax.LowerFirst, syntax.LowerAll, syntax.OtherParamOps}
		return node.Exp != nil && slices.Contains(operators, node.Exp.Op)
	case *syntax.CallExpr:
		words := append(unquoted(node.Args), "", "")
		return words[0] == "mapfile" || words[0] == "readarray" || words[0] == "wait" && words[1] == "-n"
	}
	return false
}

// hidesItsEnd reports whether bash 3.2 may miss the end of a $(…). It only counts quotes and
// brackets there, those of a case's patterns and of a here-document too. So it fails at
// git commit -m "$(cat <<'EOF' …)" if the message has an apostrophe.
func hidesItsEnd(substitution *syntax.CmdSubst) (hides bool) {
	syntax.Walk(substitution, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CaseClause:
			hides = true
		case *syntax.Redirect:
			hides = hides || node.Hdoc != nil && slices.ContainsFunc(node.Hdoc.Parts, func(part syntax.WordPart) bool {
				text, isText := part.(*syntax.Lit)
				return isText && strings.ContainsAny(text.Value, "'\"`()\\")
			})
		}
		return !hides
	})
	return hides
}

// declares reports whether a declare or its like has one of these option letters.
func declares(clause *syntax.DeclClause, letters string) bool {
	return slices.ContainsFunc(clause.Args, func(arg *syntax.Assign) bool {
		return arg.Name == nil && arg.Value != nil && strings.HasPrefix(arg.Value.Lit(), "-") && strings.ContainsAny(arg.Value.Lit(), letters)
	})
}

func isNegative(number syntax.ArithmExpr) bool {
	signed, isSigned := number.(*syntax.UnaryArithm)
	return isSigned && signed.Op == syntax.Minus
}

func hasNewRange(words []*syntax.Word) bool {
	return slices.ContainsFunc(words, func(word *syntax.Word) bool {
		return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
			text, isText := part.(*syntax.Lit)
			return isText && newRange().MatchString(text.Value)
		})
	})
}
