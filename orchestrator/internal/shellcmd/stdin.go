package shellcmd

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// searchers search stdin when it is a pipe, and the folder when it is not.
var searchers = []string{"rg", "rga", "ag", "ack", "ack-grep", "ug", "ugrep", "ast-grep", "pt", "sift"}

// SearchesStdin reports whether the command runs rg or one of its kin with the
// command's own stdin: not later in a pipeline, not with stdin redirected, and
// not with "-" for a path, which asks for stdin on purpose.
func SearchesStdin(command string) bool {
	if !namesSearcher(command) {
		return false
	}
	found := false
	if withSyntax(command, func(file *syntax.File) error { found = inheritsSearch(file); return nil }) {
		return found
	}
	return roughlySearches(command)
}

// namesSearcher spares nearly every command the parser.
func namesSearcher(text string) bool {
	for i := 0; i < len(text); i++ {
		start := i
		if i = skip(text, i, isNameByte); i > start && slices.Contains(searchers, text[start:i]) {
			return true
		}
	}
	return false
}

// inheritsSearch visits the commands under root that share its stdin.
func inheritsSearch(root syntax.Node) (found bool) {
	syntax.Walk(root, func(node syntax.Node) bool {
		if found {
			return false
		}
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			if isPipe(node) {
				found = inheritsSearch(node.X)
				return false
			}
		case *syntax.ProcSubst:
			return node.Op != syntax.CmdOut
		case *syntax.Stmt:
			if slices.ContainsFunc(node.Redirs, replacesStdin) {
				found = expandsSearch(node)
				return false
			}
		case *syntax.CallExpr:
			found = callsSearch(unquoted(node.Args))
		}
		return !found
	})
	return found
}

// expandsSearch looks at the substitutions that run before a statement's
// redirections apply.
func expandsSearch(stmt *syntax.Stmt) bool {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok &&
		slices.ContainsFunc(call.Args, func(word *syntax.Word) bool { return inheritsSearch(word) }) {
		return true
	}
	return slices.ContainsFunc(stmt.Redirs, func(redirect *syntax.Redirect) bool { return inheritsSearch(redirect) })
}

func replacesStdin(redirect *syntax.Redirect) bool {
	if redirect.N != nil {
		return redirect.N.Value == "0"
	}
	return strings.HasPrefix(redirect.Op.String(), "<")
}

func callsSearch(words []string) bool {
	words = words[programIndex(words):]
	if len(words) == 0 {
		return false
	}
	switch program, args := programName(words[0]), words[1:]; {
	case slices.Contains(searchers, program):
		return !asksForStdin(args)
	case program == "eval":
		// Passing over "eval eval …" keeps the time linear.
		return SearchesStdin(strings.Join(slices.DeleteFunc(args, func(arg string) bool { return arg == "eval" }), " "))
	case isShell(program):
		flag := slices.IndexFunc(args, func(arg string) bool { return isShortFlag(arg, "c") })
		return flag >= 0 && flag+1 < len(args) && SearchesStdin(args[flag+1])
	}
	return false
}

// asksForStdin tells the path "-" from the pattern "-".
func asksForStdin(args []string) bool {
	hasPattern := false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-e" || arg == "--regexp":
			hasPattern = true
			i++
		case (arg == "-" || arg == "/dev/stdin") && hasPattern:
			return true
		case arg == "-" || arg == "-f" || arg == "--file" || !strings.HasPrefix(arg, "-"):
			hasPattern = true
		}
	}
	return false
}

// roughlySearches serves where the parser does not. It cuts the text at every
// operator, quoted or not.
func roughlySearches(text string) bool {
	for piped := false; text != ""; {
		end := skip(text, 0, func(c byte) bool { return strings.IndexByte(";&|(){}`\n", c) < 0 })
		piece := text[:min(end, parseLimit)]
		if !piped && namesSearcher(piece) && !strings.Contains(piece, "<") {
			words := slices.DeleteFunc(strings.Fields(piece), syntax.IsKeyword)
			words = words[programIndex(words):]
			if len(words) > 0 && slices.Contains(searchers, programName(words[0])) && !asksForStdin(words[1:]) {
				return true
			}
		}
		switch text = text[end:]; {
		case strings.HasPrefix(text, "||"):
			piped, text = false, text[2:]
		case text != "":
			piped, text = text[0] == '|' || piped && strings.TrimSpace(piece) == "", text[1:]
		}
	}
	return false
}
