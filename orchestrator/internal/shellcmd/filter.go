package shellcmd

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Filter is the first command of the run of tail, head and grep commands that ends a pipeline.
type Filter struct {
	Program string
	// From and To are its place in the text, and Stage in the pipeline.
	From, To, Stage int
	// StopsEarly means that it, or a filter after it, may end before its input does.
	StopsEarly bool
	// Last means that no command follows the pipeline.
	Last bool
	// AfterDiff means that its input is a comparison, whose status of 1 is no failure.
	AfterDiff bool
}

// FinalFilter returns the filter of the text's last pipeline that has one. It looks only at
// top-level pipelines in the foreground, whose output goes to the caller. It returns none where an
// extra process in the pipeline would be visible, as under `set -x` or in the output of ps.
func FinalFilter(text string) (found Filter, ok bool) {
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	if !mentions("|") || !mentions("tail", "head", "grep", "rg") || mentions("xtrace", "trap ", "lastpipe") {
		return Filter{}, false
	}
	file, err := Parse(text)
	if err != nil {
		return Filter{}, false
	}
	var commands []*syntax.Stmt
	for _, stmt := range file.Stmts {
		if !stmt.Background && !stmt.Coprocess && !stmt.Disown {
			commands = append(commands, operands(stmt, syntax.AndStmt, syntax.OrStmt)...)
		}
	}
	for i, command := range commands {
		if name, args := literalCall(command); name == "set" && slices.ContainsFunc(args, func(arg string) bool { return hasShortFlag(arg, "x") }) {
			return Filter{}, false
		}
		if filter, has := filterOf(operands(command, syntax.Pipe, syntax.PipeAll)); has {
			found, ok = filter, true
			found.Last = i == len(commands)-1
		}
	}
	return found, ok
}

// operands flattens the commands that the operators join.
func operands(stmt *syntax.Stmt, operators ...syntax.BinCmdOperator) []*syntax.Stmt {
	if timed, ok := stmt.Cmd.(*syntax.TimeClause); ok && timed.Stmt != nil {
		return operands(timed.Stmt, operators...)
	}
	if binary, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && slices.Contains(operators, binary.Op) {
		return append(operands(binary.X, operators...), operands(binary.Y, operators...)...)
	}
	return []*syntax.Stmt{stmt}
}

func filterOf(stages []*syntax.Stmt) (filter Filter, ok bool) {
	if name, _ := literalCall(stages[0]); name == "ps" || name == "pgrep" || name == "pstree" {
		return Filter{}, false
	}
	for i := len(stages) - 1; i > 0; i-- {
		name, args := literalCall(stages[i])
		searches := slices.Contains([]string{"grep", "egrep", "fgrep", "rg"}, name)
		if !searches && name != "head" && name != "tail" || !keepsItsStreams(stages[i]) {
			break
		}
		stops := name == "head" || searches && slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--") || hasShortFlag(arg, "mqlL") })
		from, to := int(stages[i].Cmd.Pos().Offset()), int(stages[i].Cmd.End().Offset())
		for _, redirect := range stages[i].Redirs {
			from, to = min(from, int(redirect.Pos().Offset())), max(to, int(redirect.End().Offset()))
		}
		filter, ok = Filter{Program: name, From: from, To: to, Stage: i, StopsEarly: filter.StopsEarly || stops}, true
	}
	if ok {
		name, args := literalCall(stages[0])
		filter.AfterDiff = name == "diff" || name == "cmp" || name == "git" && slices.Contains(args, "diff")
	}
	return filter, ok
}

// keepsItsStreams reports whether a command redirects nothing but its errors.
func keepsItsStreams(stmt *syntax.Stmt) bool {
	return !slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return r.N == nil || r.N.Value != "2" || r.Hdoc != nil })
}

// literalCall returns a simple command's program and arguments, with "" for each
// word that is more than plain text.
func literalCall(stmt *syntax.Stmt) (name string, args []string) {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return "", nil
	}
	for _, word := range call.Args[1:] {
		args = append(args, word.Lit())
	}
	return ProgramName(call.Args[0].Lit()), args
}

func hasShortFlag(arg, letters string) bool {
	return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.ContainsAny(arg, letters)
}
