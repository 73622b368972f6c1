package rules

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// unknown stands for an expansion whose value is not known, other than a plain variable.
const unknown = "$…"

// pipedFile begins the word for <(command), and what the command prints follows it.
const pipedFile = "/dev/fd/…"

// fields returns the arguments that words become. A variable with no known
// value reads as "$NAME", so that a rule can name it.
func (s *scanner) fields(words ...*syntax.Word) []string {
	var all []string
	for _, word := range words {
		for _, alternative := range braces(word) {
			if !s.spend(nodeWork * len(alternative.Parts)) {
				return nil
			}
			all = append(all, s.expand(alternative.Parts, unquoted)...)
		}
	}
	return all
}

// braces returns the first words that a{b,c} stands for.
func braces(word *syntax.Word) (words []*syntax.Word) {
	const mostWords, mostBraces = 32, 16
	if word == nil {
		return nil
	}
	count := 0
	for _, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			count += strings.Count(literal.Value, "{")
		}
	}
	split := &syntax.Word{Parts: slices.Clone(word.Parts)} // a loop's body is scanned again
	if count == 0 || count > mostBraces || !syntax.SplitBraces(split) {
		return []*syntax.Word{word}
	}
	for alternative, err := range expand.BracesSeq(nil, split) {
		if err != nil || len(words) == mostWords {
			break
		}
		words = append(words, alternative)
	}
	return words
}

// quoting is the place of a word, which decides what is split and unescaped.
type quoting int

const (
	unquoted quoting = iota
	// assigned is the value in an assignment: unquoted, but not split.
	assigned
	doubleQuoted
)

// text returns a word as one string, as in an assignment.
func (s *scanner) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return strings.Join(s.expand(word.Parts, assigned), " ")
}

func (s *scanner) expand(parts []syntax.WordPart, place quoting) (fields []string) {
	for _, part := range parts {
		values := s.part(part, place)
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

func (s *scanner) part(part syntax.WordPart, place quoting) []string {
	values := []string{unknown}
	switch part := part.(type) {
	case *syntax.Lit:
		return []string{unescape(part.Value, place == doubleQuoted)}
	case *syntax.SglQuoted:
		if part.Dollar {
			return []string{withEscapes(part.Value)}
		}
		return []string{part.Value}
	case *syntax.DblQuoted:
		if len(part.Parts) == 0 {
			return []string{""}
		}
		return s.expand(part.Parts, doubleQuoted)
	case *syntax.ParamExp:
		values = s.parameter(part)
	case *syntax.CmdSubst:
		if len(part.Stmts) == 1 {
			if output := s.output(part.Stmts[0], ""); output != "" {
				values = []string{strings.TrimRight(output, "\n")}
			}
		}
	case *syntax.ProcSubst: // it names a file, which a shell or `source` would run
		if len(part.Stmts) == 1 {
			return []string{pipedFile + s.output(part.Stmts[0], "")}
		}
	}
	if place != unquoted {
		return values
	}
	return s.split(strings.Join(values, " "))
}

// split returns a text's words. Short words take many times the text's memory, so the work is
// counted before the text is split.
func (s *scanner) split(text string) []string {
	if !s.spend(8 * len(text)) {
		return nil
	}
	return strings.Fields(text)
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

// assignments returns the words in front of a command, or after export and the like.
func (s *scanner) assignments(assigns []*syntax.Assign) (words []string) {
	for _, assign := range assigns {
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
