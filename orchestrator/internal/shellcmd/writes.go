package shellcmd

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Writing is what a command's text tells about the files that it writes.
type Writing struct {
	// Targets are the paths and patterns that it names to a redirection, or to a
	// program such as rm. Relative ones are from the folder in which it starts, or from "~/".
	Targets []string
	// Bounded means that it writes nowhere else.
	Bounded bool
	// Folder is where its first cd leads, if the text says.
	Folder string
	// Wanders means that a cd leads to a folder that the text does not tell.
	Wanders bool
	// Branches are the operands of its git commands that may write. Any of them may name a branch.
	Branches []string
}

// Nothing reports whether the command provably cannot write.
func (w Writing) Nothing() bool { return w.Bounded && len(w.Targets) == 0 }

// Writes reads a command for what it writes. In doubt it may write anywhere.
func Writes(command string) Writing {
	const mostTargets = 200
	file, err := ParseAs(syntax.LangBash, command)
	if err != nil {
		return Writing{}
	}
	scan := writeScan{Writing: Writing{Bounded: true}, folders: []string{"."}}
	syntax.Walk(file, scan.visit)
	if len(scan.Targets) > mostTargets {
		scan.Targets, scan.Bounded = scan.Targets[:mostTargets], false
	}
	scan.Branches = scan.Branches[:min(len(scan.Branches), mostTargets)]
	return scan.Writing
}

// ChangesMeaning reports whether variables (NAME=value) or the code of definitions
// could make a command run something other than its text says.
func ChangesMeaning(env, definitions []string) bool {
	return slices.ContainsFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !isHarmlessVariable(name)
	}) || slices.ContainsFunc(definitions, func(code string) bool {
		return !strings.Contains(code, "OLDPWD=") && !Writes(code).Nothing()
	})
}

type writeScan struct {
	Writing
	// folders are those that the shell may be in, since a cd may fail or be in a subshell.
	folders []string
}

// unknownWord stands for a word that is known only when the command runs.
const unknownWord = "\x00"

func (s *writeScan) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Redirect:
		s.redirect(node)
	case *syntax.CallExpr:
		words := make([]string, len(node.Args))
		for i, word := range node.Args {
			words[i] = knownText(word)
		}
		s.call(words)
	case *syntax.Assign:
		s.Bounded = s.Bounded && (node.Name == nil && node.Value != nil && IsFlag(node.Value.Lit()) || node.Name != nil && isHarmlessVariable(node.Name.Value))
	case *syntax.WordIter:
		s.Bounded = s.Bounded && isHarmlessVariable(node.Name.Value)
	case *syntax.FuncDecl, *syntax.ExtGlob: // zsh runs the code in *(e:…:)
		s.Bounded = false
	}
	return true
}

// isHarmlessVariable rules out the likes of PATH and GIT_PAGER, which choose what runs.
func isHarmlessVariable(name string) bool {
	return name == strings.ToLower(name) && name != "path" || strings.HasPrefix(name, "LC_") ||
		slices.Contains([]string{"LANG", "TZ", "NO_COLOR", "COLUMNS", "IFS"}, name)
}

// knownText returns a word without its quotes, or unknownWord.
func knownText(word *syntax.Word) string {
	var text strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if strings.Contains(part.Value, "{") && part.Value != "{}" {
				return unknownWord
			}
			for i := 0; i < len(part.Value); i++ {
				if part.Value[i] == '\\' && i+1 < len(part.Value) {
					i++
				}
				text.WriteByte(part.Value[i])
			}
		case *syntax.SglQuoted:
			if part.Dollar {
				return unknownWord
			}
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			for _, inner := range part.Parts {
				literal, known := inner.(*syntax.Lit)
				if !known {
					return unknownWord
				}
				text.WriteString(literal.Value)
			}
		default:
			return unknownWord
		}
	}
	return text.String()
}

func (s *writeScan) redirect(redirect *syntax.Redirect) {
	if !strings.Contains(redirect.Op.String(), ">") {
		return
	}
	target := knownText(redirect.Word)
	isDescriptor := redirect.Op == syntax.DplOut && strings.Trim(target, "0123456789-") == ""
	if !isDescriptor && !slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty"}, target) {
		s.write(target)
	}
}

func (s *writeScan) write(targets ...string) {
	for _, target := range targets {
		switch {
		case strings.HasPrefix(target, "~/"): // unless it was quoted
			s.Targets, s.Bounded = append(s.Targets, target), false
		case target == unknownWord, strings.HasPrefix(target, "~"):
			s.Bounded = false
		case path.IsAbs(target):
			s.Targets = append(s.Targets, target)
		case slices.Contains(s.folders, unknownWord):
			s.Bounded = false
		case target != "":
			for _, folder := range s.folders {
				s.Targets = append(s.Targets, path.Join(folder, target))
			}
		}
	}
}

func (s *writeScan) changeFolder(operands []string) {
	const mostFolders = 8
	switch {
	case len(operands) != 1 || operands[0] == unknownWord || operands[0] == "-" || strings.HasPrefix(operands[0], "~") ||
		len(s.folders) >= mostFolders || slices.Contains(s.folders, unknownWord):
		s.folders, s.Wanders = []string{unknownWord}, true
		return
	case len(s.folders) == 1:
		s.Folder = operands[0]
	}
	if path.IsAbs(operands[0]) {
		s.folders = append(s.folders, operands[0])
		return
	}
	for _, folder := range s.folders {
		s.folders = append(s.folders, path.Join(folder, operands[0]))
	}
}

func (s *writeScan) call(words []string) {
	if len(words) == 0 {
		return
	}
	program, args := strings.TrimPrefix(strings.TrimPrefix(words[0], "/usr/bin/"), "/bin/"), words[1:]
	operands := slices.DeleteFunc(slices.Clone(args), IsFlag)
	if len(args) == 1 && args[0] == "--version" && isListed(knownTools, program) {
		return
	}
	switch {
	case program == "cd" || program == "pushd":
		s.changeFolder(operands)
	case program == "git":
		s.git(args)
	case isListed(pureReaders, program), !slices.Contains(args, unknownWord) && onlyReadsWith(program, args, operands):
	case program == "sed" && slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-i") }) && len(operands) > 1:
		s.write(operands[1:]...)
		s.Bounded = false // its script can write too, and it may leave a backup
	case (program == "sqlite3" || program == "duckdb") && len(operands) > 0:
		s.write(operands[0])
		s.Bounded = false // its journal and its dot commands write elsewhere
	case program == "cp" || program == "ln":
		s.write(operands[max(len(operands)-1, 0):]...)
		s.Bounded = s.Bounded && len(operands) > 1 && !hasAnyFlag(args, "-t -b --target-directory --backup")
	case isListed("rm rmdir mv touch mkdir tee chmod truncate unlink", program):
		s.write(operands...)
		s.Bounded = s.Bounded && !hasAnyFlag(args, "-t -b --target-directory --backup")
	case program == "command" && len(args) > 0 && strings.EqualFold(args[0], "-v"), program == "env" && len(args) == 0:
	case program == "xargs":
		inner, _ := Unwrap(words)
		s.Bounded = s.Bounded && len(inner.Words) > 0
		s.call(append(slices.Clip(inner.Words), unknownWord))
	case isListed("command builtin timeout nice", program):
		inner, _ := Unwrap(words)
		s.call(inner.Words)
	default:
		s.Bounded = false
	}
}

func (s *writeScan) git(args []string) {
	for len(args) > 1 && (args[0] == "-C" || isListed("--no-pager -P --no-optional-locks", args[0])) {
		if args[0] == "-C" {
			defer func(folders []string) { s.folders = folders }(slices.Clone(s.folders))
			s.changeFolder(args[1:2])
			args = args[1:]
		}
		args = args[1:]
	}
	if len(args) > 0 && !slices.Contains(args, unknownWord) && gitOnlyReads(args[0], args[1:]) {
		return
	}
	operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return IsFlag(arg) || len(arg) > 200 })
	if len(operands) == 3 && args[0] == "worktree" && args[1] == "remove" {
		s.write(operands[2])
		return
	}
	s.Bounded = false
	s.Branches = append(s.Branches, operands...)
	if len(operands) > 1 && isListed("checkout restore rm mv clean", operands[0]) {
		s.write(operands[1:]...)
	}
}
