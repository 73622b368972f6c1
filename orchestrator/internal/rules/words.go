package rules

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// unknown stands for an expansion that is no plain variable, and has no known value.
const unknown = "$…"

// fields returns the arguments that words become. A variable with no known
// value reads as "$NAME", so that a rule can name it.
func (s *scanner) fields(words ...*syntax.Word) []string {
	var all []string
	for _, word := range words {
		if word != nil {
			all = append(all, s.expand(word.Parts, false)...)
		}
	}
	return all
}

// text returns a word as one string, as in an assignment or a here-document.
func (s *scanner) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return strings.Join(s.expand(word.Parts, true), " ")
}

func (s *scanner) expand(parts []syntax.WordPart, quoted bool) (fields []string) {
	for _, part := range parts {
		values := s.part(part, quoted)
		if len(fields) > 0 && len(values) > 0 {
			fields[len(fields)-1] += values[0]
			values = values[1:]
		}
		if fields = append(fields, values...); !s.spend(size(fields)/64 + size(values)) {
			return nil
		}
	}
	return fields
}

func (s *scanner) part(part syntax.WordPart, quoted bool) []string {
	values := []string{unknown}
	switch part := part.(type) {
	case *syntax.Lit:
		return []string{unescape(part.Value, quoted)}
	case *syntax.SglQuoted:
		if part.Dollar {
			return []string{withEscapes(part.Value)}
		}
		return []string{part.Value}
	case *syntax.DblQuoted:
		if len(part.Parts) == 0 {
			return []string{""}
		}
		return s.expand(part.Parts, true)
	case *syntax.ParamExp:
		values = s.parameter(part)
	case *syntax.CmdSubst:
		if len(part.Stmts) == 1 {
			if output := s.output(part.Stmts[0]); output != "" {
				values = []string{strings.TrimRight(output, "\n")}
			}
		}
	}
	if quoted {
		return values
	}
	return strings.Fields(strings.Join(values, " "))
}

func (s *scanner) parameter(param *syntax.ParamExp) []string {
	if param.Param == nil || param.Length || param.Excl || param.Repl != nil || param.Slice != nil {
		return []string{unknown}
	}
	name := param.Param.Value
	s.define(name)
	values, known := s.variables[name]
	if position, err := strconv.Atoi(name); err == nil && position >= 1 && position <= len(s.arguments) {
		values, known = s.arguments[position-1:position], true
	} else if name == "@" || name == "*" {
		values, known = s.arguments, s.arguments != nil
	}
	defaults := []syntax.ParExpOperator{syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull}
	switch {
	case param.Exp != nil && !slices.Contains(defaults, param.Exp.Op):
		return []string{unknown}
	case known:
		return slices.Clone(values)
	case param.Exp != nil:
		return []string{s.text(param.Exp.Word)}
	}
	return []string{"$" + name}
}

// unescape removes the backslashes that quote a character.
func unescape(text string, quoted bool) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// withEscapes turns \n and its kin into their characters.
func withEscapes(text string) string {
	expanded, _, _ := expand.Format(&expand.Config{}, text, nil)
	return expanded
}

func (s *scanner) assign(assign *syntax.Assign) {
	if assign.Name == nil || assign.Naked {
		return
	}
	values := []string{s.text(assign.Value)}
	if assign.Array != nil {
		values = nil
		for _, element := range assign.Array.Elems {
			values = append(values, s.fields(element.Value)...)
		}
	}
	if old := s.variables[assign.Name.Value]; assign.Append && assign.Array != nil {
		values = slices.Concat(old, values)
	} else if assign.Append {
		values[0] = strings.Join(old, " ") + values[0]
	}
	if s.spend(size(values)) {
		s.variables[assign.Name.Value] = values
	}
}

// declaration returns the words of an export, a local or the like.
func (s *scanner) declaration(clause *syntax.DeclClause) []string {
	words := []string{clause.Variant.Value}
	for _, assign := range clause.Args {
		switch {
		case assign.Name == nil:
			words = append(words, s.text(assign.Value))
		case assign.Naked:
			words = append(words, assign.Name.Value)
		default:
			words = append(words, assign.Name.Value+"="+s.text(assign.Value))
		}
	}
	return words
}

// hereText returns a statement's here-document or here-string.
func (s *scanner) hereText(statement *syntax.Stmt) (text string) {
	for _, redirect := range statement.Redirs {
		if redirect.Hdoc != nil {
			text = s.text(redirect.Hdoc)
		} else if redirect.Op == syntax.WordHdoc {
			text = s.text(redirect.Word)
		}
	}
	return text
}

// output returns what a statement prints where the text alone tells, else "".
func (s *scanner) output(statement *syntax.Stmt) string {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return ""
	}
	words := s.fields(call.Args...)
	if len(words) == 0 {
		return ""
	}
	operands := words[1:]
	for len(operands) > 0 && isFlag(operands[0]) {
		operands = operands[1:]
	}
	switch program := programName(words[0]); {
	case program == "cat":
		return s.hereText(statement)
	case len(operands) == 0:
	case program == "printf" && strings.Contains(operands[0], "%"):
		return strings.Join(operands[1:], "\n")
	case program == "printf", program == "echo", program == "print":
		return withEscapes(strings.Join(operands, " "))
	case program == "which", program == "whence", program == "command" && words[1] == "-v":
		return operands[0]
	}
	return ""
}
