package rules

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/prompts/shellparse"
)

// These bound the work on one script. Above any of them it counts as unparsed.
const (
	maxDepth = 2000
	// maxWork counts a byte of each word and nested script, and more for a node.
	maxWork, nodeWork = 16 << 20, 32
)

// scanner finds the simple commands of a script. It follows the variables,
// functions and aliases that the script itself defines with literal text.
type scanner struct {
	found     func(words []string)
	variables map[string][]string
	// arguments are $1 and the rest, or nil where they are not known.
	arguments []string
	functions map[string]*syntax.Stmt
	aliases   map[string]string
	// definitions are those of Script that have not been read yet.
	definitions []string
	// active names the functions and aliases that are being followed.
	active      []string
	depth, work int
	err         error
}

// scan calls found for each simple command. The error says why some may be missing.
func scan(script Script, found func(words []string)) error {
	s := &scanner{
		found: found, definitions: slices.Clone(script.Definitions),
		variables: map[string][]string{}, functions: map[string]*syntax.Stmt{}, aliases: map[string]string{},
	}
	for _, entry := range script.Env {
		name, value, _ := strings.Cut(entry, "=")
		s.variables[name] = []string{value}
	}
	statements, err := parse(script.Text)
	for _, statement := range statements {
		s.walk(statement, script.Stdin)
	}
	if syntax.IsIncomplete(err) && s.err == nil {
		err = incompleteError{err}
	}
	if err != nil && len(script.Text) <= maxScript {
		for _, fragment := range fragments(script.Text) {
			s.script(fragment, "")
		}
	}
	return cmp.Or(err, s.err)
}

// spend counts work, and reports whether the scan may go on.
func (s *scanner) spend(work int) bool {
	if s.work += work; s.work > maxWork || s.depth > maxDepth {
		s.err, s.work = shellparse.ErrTooComplex, maxWork+1
		return false
	}
	return true
}

// script scans text that a command of the script hands to a shell.
func (s *scanner) script(text, stdin string) {
	const parserWork = 1024
	if text == "" || !s.spend(len(text)+parserWork) {
		return
	}
	statements, err := parse(text)
	s.err = cmp.Or(s.err, err)
	for _, statement := range statements {
		s.walk(statement, stdin)
	}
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
		stdin = cmp.Or(s.hereText(node), stdin)
	case *syntax.BinaryCmd:
		if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
			s.walk(node.X, stdin)
			s.walk(node.Y, s.output(node.X))
			return
		}
	case *syntax.FuncDecl:
		if node.Name != nil {
			s.functions[node.Name.Value] = node.Body
		}
	case *syntax.ForClause:
		if loop, ok := node.Loop.(*syntax.WordIter); ok && loop.Name != nil {
			s.loop(loop, node.Do, stdin)
		}
	}
	syntax.Walk(root, func(child syntax.Node) bool {
		if child != nil && child != root {
			s.walk(child, stdin)
		}
		return child == root
	})
	switch node := root.(type) {
	case *syntax.Assign:
		s.assign(node)
	case *syntax.CallExpr:
		s.run(s.fields(node.Args...), stdin)
	case *syntax.DeclClause:
		s.run(s.declaration(node), stdin)
	}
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
		for _, statement := range body {
			s.walk(statement, stdin)
		}
	}
	if len(values) == 0 || len(values) > mostValues {
		delete(s.variables, loop.Name.Value)
	}
}

// run reports a simple command, and whatever it runs in turn.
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
	s.found(words)
	name, args := words[0], words[1:]
	s.define(name)
	if !slices.Contains(s.active, name) {
		s.active = append(s.active, name)
		if alias := s.aliases[name]; alias != "" {
			s.withArguments(args, func() { s.script(strings.TrimRight(alias, "; \n")+` "$@"`, stdin) })
		}
		if body := s.functions[name]; body != nil {
			s.withArguments(args, func() { s.walk(body, stdin) })
		}
		s.active = s.active[:len(s.active)-1]
	}
	s.unwrap(shellcmd.ProgramName(name), args, stdin)
}

func (s *scanner) withArguments(args []string, scan func()) {
	outer := s.arguments
	s.arguments = append([]string{}, args...)
	scan()
	s.arguments = outer
}

func size(words []string) (bytes int) {
	for _, word := range words {
		bytes += len(word) + 1
	}
	return bytes
}
