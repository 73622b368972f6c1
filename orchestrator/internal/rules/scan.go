package rules

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/prompts/shellparse"
)

// These bound the work on one script. Above any of them it counts as unparsed.
const (
	maxDepth = 2000
	// maxWork is in units of about one byte scanned. A syntax node costs nodeWork.
	maxWork, nodeWork = 16 << 20, 32
)

// scanner finds the simple commands of a script, and shows them to a judge. It
// follows the variables, functions, aliases and files that the script itself
// makes from literal text.
type scanner struct {
	judge     *judge
	variables map[string][]string
	// arguments are $1 and the rest, or nil where they are not known.
	arguments []string
	functions map[string]*syntax.Stmt
	aliases   map[string]string
	// definitions holds the entries of Script.Definitions that have not been parsed yet.
	definitions []string
	// written holds the text of each file that the script writes, by its path.
	written map[string]string
	// gitAliases holds the aliases that the script defines, or that have been looked up.
	gitAliases       map[string]string
	dir, previousDir string
	// assigns holds the variables in front of the command that is being scanned.
	assigns string
	// elsewhere is set within a command for another machine, and guessing within
	// the arguments of a program that may or may not run them.
	elsewhere, guessing bool
	// active names the functions, aliases and files that are being followed.
	active      []string
	depth, work int
	heap        shellparse.HeapLimit
	err         error
}

// scan shows a script to a judge. The error says why some commands may be missing.
func scan(script Script, j *judge) (incomplete bool, err error) {
	s := &scanner{
		judge: j, dir: script.Dir, definitions: slices.Clone(script.Definitions),
		variables: map[string][]string{}, functions: map[string]*syntax.Stmt{}, aliases: map[string]string{},
		written: map[string]string{}, gitAliases: map[string]string{},
	}
	for _, entry := range script.Env {
		name, value, _ := strings.Cut(entry, "=")
		s.variables[name] = []string{value}
	}
	incomplete = s.script(script.Text, script.Stdin)
	return incomplete, s.err
}

// spend counts work, and reports whether the scan may go on.
func (s *scanner) spend(work int) bool {
	if s.work += work; s.work > maxWork || s.depth > maxDepth || s.heap.Exceeded(work) {
		s.err, s.work = shellparse.ErrTooComplex, maxWork+1
		return false
	}
	return true
}

// script scans shell text, and reports whether it ends inside a construct.
func (s *scanner) script(text, stdin string) (incomplete bool) {
	const parserWork = 1024
	if text == "" || !s.spend(len(text)+parserWork) {
		return false
	}
	text = strings.ToValidUTF8(text, "?")
	statements, err := parse(text)
	if !errors.Is(err, errTooLong) {
		s.source(text, statements)
	}
	for _, statement := range statements {
		s.walk(statement, stdin)
	}
	incomplete = syntax.IsIncomplete(err) && s.err == nil
	if err != nil && (errors.Is(err, errTooLong) || !s.pieces(text, stdin)) && !s.guessing {
		s.err = cmp.Or(s.err, err)
	}
	return incomplete
}

// pieces scans a text that cannot be parsed whole, and reports whether every piece could be.
func (s *scanner) pieces(text, stdin string) (whole bool) {
	const parserWork = 256
	whole = true
	for piece, err := range shellcmd.Fragments(text) {
		if err != nil || !s.spend(len(piece)+parserWork) {
			return false
		}
		if strings.TrimSpace(piece) == "" {
			continue
		}
		statements, err := parse(piece)
		whole = whole && err == nil
		s.source(piece, statements)
		for _, statement := range statements {
			s.walk(statement, stdin)
		}
	}
	return whole
}

// walk scans a node whose standard input is stdin, or unknown if that is empty.
func (s *scanner) walk(root syntax.Node, stdin string) {
	s.depth++
	defer func() { s.depth-- }()
	if !s.spend(nodeWork) {
		return
	}
	switch node := root.(type) {
	case *syntax.Stmt:
		stdin = s.input(node, stdin)
		s.redirect(node, stdin)
	case *syntax.Subshell, *syntax.CmdSubst, *syntax.ProcSubst:
		s.inSubshell(func() { s.walkChildren(root, stdin) })
		return
	case *syntax.BinaryCmd:
		if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
			s.inSubshell(func() { s.walk(node.X, stdin) })
			s.walk(node.Y, s.output(node.X, stdin))
			return
		}
	case *syntax.FuncDecl:
		if node.Name != nil {
			s.functions[node.Name.Value] = node.Body
		}
		s.inSubshell(func() { s.walkChildren(root, stdin) })
		return
	case *syntax.ForClause:
		if loop, ok := node.Loop.(*syntax.WordIter); ok && loop.Name != nil {
			s.loop(loop, node.Do, stdin)
		}
	}
	s.walkChildren(root, stdin)
	switch node := root.(type) {
	case *syntax.Assign:
		s.assign(node)
	case *syntax.CallExpr:
		s.assigns = strings.Join(s.assignments(node.Assigns), " ")
		s.run(s.fields(node.Args...), stdin)
	case *syntax.DeclClause:
		s.run(append([]string{node.Variant.Value}, s.assignments(node.Args)...), stdin)
	}
}

func (s *scanner) walkChildren(root syntax.Node, stdin string) {
	syntax.Walk(root, func(child syntax.Node) bool {
		if child != nil && child != root {
			s.walk(child, stdin)
		}
		return child == root
	})
}

// loop scans a for loop's body with each of its first values.
func (s *scanner) loop(loop *syntax.WordIter, body []*syntax.Stmt, stdin string) {
	const mostValues = 32
	values := s.fields(loop.Items...)
	for _, value := range values[:min(len(values), mostValues)] {
		if s.work > maxWork/4 { // nested loops multiply; the body is still scanned once
			delete(s.variables, loop.Name.Value)
			return
		}
		s.variables[loop.Name.Value] = []string{value}
		s.inSubshell(func() {
			for _, statement := range body {
				s.walk(statement, stdin)
			}
		})
	}
	if len(values) == 0 || len(values) > mostValues {
		delete(s.variables, loop.Name.Value)
	}
}

// run judges a simple command, and whatever it runs in turn.
func (s *scanner) run(words []string, stdin string) {
	s.depth++
	defer func() { s.depth-- }()
	if len(words) == 0 || !s.spend(size(words)) {
		return
	}
	if script, piped := strings.CutPrefix(words[0], pipedFile); piped {
		s.script(script, stdin)
		return
	}
	name, args := words[0], words[1:]
	program := shellcmd.ProgramName(name)
	c := newCommand(words)
	c.assigns, c.guessed, s.assigns = s.assigns, s.guessing, ""
	if !takesProse(program) && s.spend(len(stdin)/8) {
		c.input = stdin
	}
	s.judge.command(c)
	if s.judge.wantsFiles {
		s.useOperands(program, args)
	}
	s.trackFiles(program, args, stdin)
	s.runWritten(name, args, stdin)
	s.define(name)
	alias, body := s.aliases[name], s.functions[name]
	s.once(name, func() {
		if alias != "" {
			s.withArguments(args, func() { s.script(strings.TrimRight(alias, "; \n")+` "$@"`, stdin) })
		}
		if body != nil {
			s.withArguments(args, func() { s.walk(body, stdin) })
		}
	})
	if !s.unwrap(program, args, stdin) && alias == "" && body == nil {
		s.guess(program, args, stdin)
	}
}

// takesProse reports whether a program's input is a file's text or a message, which it does not act on.
func takesProse(program string) bool {
	return program == "cat" || program == "tee" || messageFlags[program] != ""
}

// once calls follow, unless the name is being followed already. That ends a recursion.
func (s *scanner) once(name string, follow func()) {
	if !slices.Contains(s.active, name) {
		s.active = append(s.active, name)
		follow()
		s.active = s.active[:len(s.active)-1]
	}
}

func (s *scanner) withArguments(args []string, scan func()) {
	outer := s.arguments
	s.arguments = append([]string{}, args...)
	scan()
	s.arguments = outer
}

// size is the memory that words take.
func size(words []string) (bytes int) {
	const header = 16
	for _, word := range words {
		bytes += len(word) + header
	}
	return bytes
}
