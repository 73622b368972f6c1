package rules

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"cuemux/orchestrator/internal/shellcmd"
)

// path returns the file that a word names, from the folder that the script is in by now.
func (s *scanner) path(word string) string {
	for _, home := range []string{"~", "$HOME"} {
		if rest, found := within(home, word); found {
			return filepath.Join(os.Getenv("HOME"), rest)
		}
	}
	if rest, found := within("$PWD", word); found {
		return filepath.Join(s.dir, rest)
	}
	if filepath.IsAbs(word) {
		return filepath.Clean(word)
	}
	return filepath.Join(s.dir, word)
}

// changeFolder follows cd and pushd. A folder that is not known changes nothing.
func (s *scanner) changeFolder(program string, args []string) {
	operands := slices.DeleteFunc(slices.Clone(args), shellcmd.IsFlag)
	switch target := cmp.Or(append(operands, "~")...); {
	case program == "popd" || target == "-":
		s.dir, s.previousDir = cmp.Or(s.previousDir, s.dir), s.dir
	case !strings.Contains(s.path(target), "$") && len(s.path(target)) <= longestPath:
		s.dir, s.previousDir = s.path(target), s.dir
	}
}

// inSubshell calls scan and then restores the folder, since a subshell's cd ends with it.
func (s *scanner) inSubshell(scan func()) {
	dir, previous := s.dir, s.previousDir
	scan()
	s.dir, s.previousDir = dir, previous
}

const longestPath = 4096

// use judges the file that a word names.
func (s *scanner) use(access Access, word string) (judged bool) {
	const lookupWork = 1024
	if !s.judge.wantsFiles || s.elsewhere || s.guessing || word == "" || len(word) > longestPath || !s.spend(lookupWork) {
		return false
	}
	s.judge.file(access, s.path(word))
	return true
}

// useOperands judges a program's files, and those that its globs stand for.
func (s *scanner) useOperands(program string, args []string) {
	showsOnlyNames := slices.Contains([]string{"cd", "file", "find", "ls", "stat"}, program)
	for _, use := range filesOf(program, args) {
		if s.use(use.access, use.word) && !showsOnlyNames {
			s.useMatches(use.access, s.path(use.word))
		}
	}
}

func (s *scanner) useMatches(access Access, path string) {
	dir, glob := filepath.Split(path)
	if !strings.ContainsAny(glob, "*?[") {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		isHidden := entry.Name()[0] == '.' && glob[0] != '.'
		// Reading a folder that a glob matches is not judged: `grep -r x *` is treated like `grep -r x
		// .`.
		if matched, _ := filepath.Match(glob, entry.Name()); s.spend(nodeWork) && matched && !isHidden && (access == Edit || !entry.IsDir()) {
			s.judge.file(access, dir+entry.Name())
		}
	}
}

// redirect judges a statement's redirections, and remembers what they write.
func (s *scanner) redirect(statement *syntax.Stmt, stdin string) {
	for _, redirect := range statement.Redirs {
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc, syntax.DplIn:
		case syntax.RdrIn:
			s.use(Read, s.text(redirect.Word))
		case syntax.RdrInOut:
			s.use(Read, s.text(redirect.Word))
			s.use(Edit, s.text(redirect.Word))
		default:
			word := s.text(redirect.Word)
			if redirect.Op == syntax.DplOut && strings.Trim(word, "0123456789-") == "" || word == os.DevNull {
				continue
			}
			s.use(Edit, word)
			if redirect.N == nil || redirect.N.Value == "1" {
				s.write(word, s.output(statement, stdin), strings.Contains(redirect.Op.String(), ">>"))
			}
		}
	}
}

// write remembers a file's text, in case the script goes on to run it.
func (s *scanner) write(word, text string, appends bool) {
	path := s.path(word)
	if appends {
		text = s.written[path] + "\n" + text
	}
	if s.spend(len(text)/8 + len(path) + nodeWork) {
		s.written[path] = text
	}
}

// trackFiles follows the programs that put known text into a file.
func (s *scanner) trackFiles(program string, args []string, stdin string) {
	switch operands := func() []string { return slices.DeleteFunc(slices.Clone(args), shellcmd.IsFlag) }; program {
	case "tee":
		for _, word := range operands() {
			s.write(word, stdin, slices.Contains(args, "-a") || slices.Contains(args, "--append"))
		}
	case "cp", "mv", "install", "ln":
		if words := operands(); len(words) >= 2 {
			from, to := words[len(words)-2], words[len(words)-1]
			if text := s.written[s.path(from)]; text != "" {
				s.write(to, text, false)
				s.write(to+"/"+filepath.Base(from), text, false)
			}
		}
	}
}

// runWritten scans a file that the script has written, unless it is for another interpreter.
func (s *scanner) runWritten(word string, args []string, stdin string) {
	if len(s.written) == 0 {
		return
	}
	path := s.path(word)
	text := s.written[path]
	if line, _, _ := strings.Cut(strings.TrimSpace(text), "\n"); strings.HasPrefix(line, "#!") &&
		!slices.ContainsFunc(strings.Fields(line[2:]), func(word string) bool { return shellcmd.IsShell(shellcmd.ProgramName(word)) }) {
		return
	}
	s.once(path, func() { s.withArguments(args, func() { s.script(text, stdin) }) })
}
