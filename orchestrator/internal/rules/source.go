package rules

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// source judges a script by its own text, for the rules that are about more than
// a command's words. A here-document and a comment are no part of a command.
func (s *scanner) source(text string, statements []*syntax.Stmt) {
	if !s.judge.wantsSource && !s.judge.wantsOutline || s.guessing {
		return
	}
	slice := func(start, end syntax.Pos) (from, to int) {
		to = min(int(end.Offset()), len(text))
		return min(int(start.Offset()), to), to
	}
	outline := []byte(text)
	// Operators inside quotes are only text, so they are blanked out of the outline.
	disarm := func(node syntax.Node) {
		from, to := slice(node.Pos(), node.End())
		for i := from; i < to; i++ {
			if strings.IndexByte(operators+"=", outline[i]) >= 0 {
				outline[i] = '_'
			}
		}
	}
	disarmLiterals := func(parts []syntax.WordPart) {
		for _, part := range parts {
			if literal, is := part.(*syntax.Lit); is {
				disarm(literal)
			}
		}
	}
	depth := 0
	visit := func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			depth--
			return true
		case *syntax.SglQuoted:
			disarm(node)
		case *syntax.DblQuoted:
			disarmLiterals(node.Parts)
		case *syntax.Redirect:
			if node.Hdoc != nil {
				disarmLiterals(node.Hdoc.Parts)
			}
		case *syntax.Stmt:
			if end, isSimple := endOfSimple(node); isSimple && s.judge.wantsSource {
				if from, to := slice(node.Pos(), end); s.spend(to - from) {
					s.judge.source(text[from:to])
				}
			}
		}
		if depth > maxDepth { // the scan of the commands will report it
			return false
		}
		depth++
		return true
	}
	for _, statement := range statements {
		syntax.Walk(statement, visit)
	}
	s.judge.script(text, " "+spreadOperators(string(outline)))
}

// endOfSimple returns where a simple command ends, with its redirections.
func endOfSimple(statement *syntax.Stmt) (end syntax.Pos, isSimple bool) {
	switch statement.Cmd.(type) {
	case nil:
	case *syntax.CallExpr, *syntax.DeclClause, *syntax.TestClause:
		end = statement.Cmd.End()
	default:
		return end, false
	}
	for _, redirect := range statement.Redirs {
		if redirect.Word.End().Offset() > end.Offset() {
			end = redirect.Word.End()
		}
	}
	return end, true
}

const operators = "|;&<>()`"

// spreadOperators makes "a|b" and "a  | 'b'" the same text.
func spreadOperators(text string) string {
	var spread strings.Builder
	gap := false
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\'':
		case c <= ' ':
			gap = true
		default:
			isOperator := strings.IndexByte(operators, c) >= 0
			if (gap || isOperator) && spread.Len() > 0 {
				spread.WriteByte(' ')
			}
			spread.WriteByte(c)
			gap = isOperator
		}
	}
	return spread.String()
}
