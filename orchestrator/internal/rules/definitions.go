package rules

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"cuemux/prompts/lazy"
)

// definedName finds the name in code such as `alias gp=…`, `typeset -x A=…` or `deploy () {`.
var definedName = lazy.Regexp(`^(?:unset \S+; )?(?:(?:alias|export|typeset|declare|function) +(?:[-+]\S* +)*)?'?([^\s=(']+)`)

// define reads the shell's earlier definitions of a name, when the script first uses it. A person's
// shell can have thousands, so none is parsed before that. A definition that cannot be parsed is
// ignored, so its name is judged like any program's.
func (s *scanner) define(name string) {
	const longestHead = 64
	for i, code := range s.definitions {
		if !strings.Contains(code[:min(len(code), len(name)+longestHead)], name) {
			continue
		}
		if match := definedName().FindStringSubmatch(code); match == nil || match[1] != name {
			continue
		}
		s.definitions[i] = ""
		statements, _ := parse(strings.ToValidUTF8(code, "?"))
		for _, statement := range statements {
			s.takeDefinition(name, statement.Cmd)
		}
	}
	s.spend(len(s.definitions))
}

// takeDefinition records a function, alias or variable, unless the script has defined that name
// itself, since the script's definition is newer.
func (s *scanner) takeDefinition(name string, definition syntax.Command) {
	var assigns []*syntax.Assign
	switch node := definition.(type) {
	case *syntax.FuncDecl:
		if s.functions[name] == nil {
			s.functions[name] = node.Body
		}
	case *syntax.DeclClause:
		assigns = node.Args
	case *syntax.CallExpr:
		assigns = node.Assigns
		for _, word := range s.fields(node.Args...) {
			if text, isAlias := strings.CutPrefix(word, name+"="); isAlias && s.aliases[name] == "" {
				s.aliases[name] = text
			}
		}
	}
	if _, set := s.variables[name]; !set {
		for _, assign := range assigns {
			s.assign(assign)
		}
	}
}
