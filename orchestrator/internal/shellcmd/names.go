package shellcmd

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// CommandNames returns each word that may stand where a command's name does. It
// takes one pass and ignores quoting, so it errs on the side of more.
func CommandNames(text string) (names []string) {
	const most = 1000
	seen := map[string]bool{}
	for start := 0; start < len(text) && len(names) < most; {
		end := skip(text, start, func(c byte) bool { return strings.IndexByte(";&|(){}`\n", c) < 0 })
		redirection := start > 1 && text[start-1] == '&' && (text[start-2] == '>' || text[start-2] == '<')
		if name := firstName(text[start:end]); name != "" && !redirection && !seen[name] {
			seen[name], names = true, append(names, name)
		}
		start = end + 1
	}
	return names
}

func firstName(command string) string {
	quoted := false // within the value of an assignment
	for word := range strings.FieldsSeq(command) {
		name, _, assigns := strings.Cut(word, "=")
		inValue := quoted || assigns && syntax.ValidName(name)
		if inValue && (strings.Count(word, `"`)+strings.Count(word, `'`))%2 == 1 {
			quoted = !quoted
		}
		if !inValue && !syntax.IsKeyword(word) && !slices.Contains([]string{"eval", "noglob", "nocorrect", "type", "which", "command", "-v"}, word) {
			return strings.Trim(word, `"'`)
		}
	}
	return ""
}

// changesShell lists the commands whose only effect is on the shell that runs them.
var changesShell = []string{"cd", "pushd", "popd", "unset", "alias", "umask", "workon", "deactivate"}

// OnlyChangesShell reports whether a command does nothing but change its shell's
// folder, variables or definitions, all of which end with that shell.
func OnlyChangesShell(command string) (only bool) {
	const longest = 1 << 10
	first := firstName(command)
	plausible := first == "" || slices.Contains(changesShell, first) ||
		slices.Contains([]string{"export", "source", ".", "nvm", "conda", "pyenv"}, first) || strings.HasSuffix(first, "()")
	if len(command) > longest || !plausible { // spares nearly every command the parser
		return false
	}
	withSyntax(command, func(file *syntax.File) error {
		only = len(file.Stmts) > 0 && !slices.ContainsFunc(file.Stmts, doesMoreThanChangeShell)
		return nil
	})
	return only
}

// OnlyChangesFolder reports whether a command does nothing but change its shell's folder.
func OnlyChangesFolder(command string) bool {
	file, err := Parse(command)
	if err != nil {
		return false
	}
	for _, stmt := range file.Stmts {
		for _, part := range operands(stmt, syntax.AndStmt, syntax.OrStmt) {
			if name, _ := literalCall(part); name != "cd" && name != "pushd" && name != "popd" {
				return false
			}
		}
	}
	return true
}

func doesMoreThanChangeShell(stmt *syntax.Stmt) bool {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		return isPipe(cmd) || doesMoreThanChangeShell(cmd.X) || doesMoreThanChangeShell(cmd.Y)
	case *syntax.FuncDecl:
		return false
	case *syntax.DeclClause:
		return !slices.ContainsFunc(cmd.Args, func(arg *syntax.Assign) bool { return arg.Name != nil })
	case *syntax.CallExpr:
		return len(cmd.Args) > 0 && !changesOnlyShell(unquoted(cmd.Args))
	}
	return true
}

func changesOnlyShell(words []string) bool {
	if len(words) == 1 {
		return words[0] != "alias" && words[0] != "umask" && slices.Contains(changesShell, words[0])
	}
	switch words[0] {
	case "source", ".": // any other file may do real work
		return strings.HasSuffix(words[1], "activate") || strings.HasSuffix(words[1], "env") || strings.HasSuffix(words[1], "rc")
	case "nvm", "conda", "pyenv":
		return slices.Contains([]string{"use", "activate", "deactivate", "shell"}, words[1])
	}
	return slices.Contains(changesShell, words[0])
}
