package shellcmd

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"cuemux/prompts/lazy"
)

// Reading is what a command's text tells about the shell that it needs.
type Reading struct {
	// Zsh means that it uses something which only zsh has.
	Zsh bool
	// PlainCalls names the programs that the command calls, if it consists only of literal words and
	// lists, which mean the same in every shell. Otherwise it is nil.
	PlainCalls []string
	// Lone means that it is one simple command, which `sh -c` would exec in its own place.
	Lone bool
	// Builtin means that it is lone, but one that bash carries out itself.
	Builtin bool
	// SeesEval means that running it through eval would change its output, because it traces itself
	// or has a syntax error.
	SeesEval bool
	// Bare means that it has no pipeline, and cannot change its shell's folder.
	Bare bool
}

// Known is what a command's shell has before the text runs. The zero value is nothing.
type Known struct {
	// Variables says of each variable whether it is an array.
	Variables map[string]bool
	// IsCommand reports whether a name is a function's, an alias's or a program's. It may be nil.
	IsCommand func(name string) bool
}

// Read reads a command. Any text has a reading, and in doubt it is bash.
func Read(command string, known Known) Reading {
	text := strings.ToValidUTF8(command, "?")
	file, err := ParseAs(syntax.LangBash, text)
	if err != nil {
		return Reading{Zsh: onlyZshParses(text, err) || usesZsh(text, file, known), SeesEval: true}
	}
	r := Reading{Zsh: usesZsh(text, file, known), PlainCalls: plainCalls(file), Bare: true}
	// A final backslash would join the text to any line after it.
	r.SeesEval = strings.HasSuffix(text, `\`)
	traces, listsProcesses, substitutes := false, false, false
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			r.Bare = r.Bare && !isPipe(node)
		case *syntax.CmdSubst, *syntax.ProcSubst:
			substitutes = true
		case *syntax.ExtGlob: // an error of syntax, unless the option is on
			traces = traces || !strings.Contains(text, "extglob")
		case *syntax.ParamExp:
			traces = traces || node.Param != nil && node.Param.Value == "BASH_EXECUTION_STRING"
		case *syntax.CallExpr:
			if words := unquoted(node.Args); len(words) > 0 {
				r.Bare = r.Bare && !slices.Contains(changesFolder, strings.TrimPrefix(words[0], `\`)) && !strings.HasPrefix(words[0], "$")
				traces = traces || startsTracing(words)
				listsProcesses = listsProcesses || slices.ContainsFunc(words, processLister().MatchString)
			}
		}
		return true
	})
	// Without eval the text is in the shell's arguments, where pgrep -f or pkill -f would match it.
	// That is worse than a trace with one more level.
	r.SeesEval = r.SeesEval || traces && !listsProcesses
	r.Lone = r.Bare && !substitutes && isLone(file)
	r.Builtin = r.Lone && slices.Contains(loneBuiltins, file.Stmts[0].Cmd.(*syntax.CallExpr).Args[0].Lit())
	return r
}

// changesFolder lists the commands that can change the folder of the shell that runs them.
var changesFolder = []string{"cd", "chdir", "pushd", "popd", "source", ".", "eval", "builtin", "command"}

var processLister = lazy.Regexp(`^(\S*/)?(ps|pgrep|pkill|pidof|pstree|top)$|^/proc/`)

// startsTracing recognises the commands whose output shows how deeply eval is nested.
func startsTracing(words []string) bool {
	switch words[0] {
	case "set", "shopt":
		return slices.ContainsFunc(words[1:], func(word string) bool {
			return word == "xtrace" || word == "verbose" || strings.HasPrefix(word, "-") && strings.ContainsAny(word, "xv")
		})
	case "trap":
		return slices.ContainsFunc(words[1:], func(word string) bool { return strings.EqualFold(word, "ERR") || strings.EqualFold(word, "DEBUG") })
	}
	return false
}

func isLone(file *syntax.File) bool {
	if len(file.Stmts) != 1 {
		return false
	}
	stmt := file.Stmts[0]
	call, isCall := stmt.Cmd.(*syntax.CallExpr)
	if !isCall || stmt.Background || stmt.Negated || len(stmt.Redirs) > 0 || len(call.Args) == 0 {
		return false
	}
	return call.Args[0].Lit() != "read" // the one builtin here that can keep its shell waiting
}

// loneBuiltins lists those of bash that are of use in a command of their own.
var loneBuiltins = strings.Fields(`: [ alias compgen echo false hash help kill printf pwd shopt test true type ulimit umask`)

// unportableBuiltins lists the builtins of either shell that the other lacks, or gives another meaning.
var unportableBuiltins = strings.Fields(`. alias bind builtin caller command compgen complete compopt dirs disown enable eval exec fc getopts hash help
	history jobs kill mapfile popd printf pushd read readarray set shift shopt source test times trap type ulimit unset wait which`)

var plainWord = lazy.Regexp(`^(~$|~/|[\w\x{80}-\x{10ffff}./:,@%+-])[\w\x{80}-\x{10ffff}./:,@%+=-]*$`)

func plainCalls(file *syntax.File) (names []string) {
	plain := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.Word, *syntax.Lit:
		case *syntax.Stmt:
			plain = plain && !node.Background && len(node.Redirs) == 0
		case *syntax.BinaryCmd:
			plain = plain && !isPipe(node)
		case *syntax.CallExpr:
			plain = plain && len(node.Assigns) == 0 && !slices.ContainsFunc(node.Args, isNotPlain) && !slices.Contains(unportableBuiltins, joinParts(node.Args[0].Parts))
			if plain {
				names = append(names, joinParts(node.Args[0].Parts))
			}
			return false
		default:
			plain = false
		}
		return plain
	})
	if !plain {
		return nil
	}
	return names
}

func isNotPlain(word *syntax.Word) bool {
	return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		switch part := part.(type) {
		case *syntax.Lit:
			return !plainWord().MatchString(part.Value)
		case *syntax.SglQuoted, *syntax.DblQuoted:
			return strings.ContainsAny(joinParts([]syntax.WordPart{part}), `\$`)
		}
		return true
	})
}
