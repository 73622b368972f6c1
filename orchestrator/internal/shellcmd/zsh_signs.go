package shellcmd

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"cuemux/prompts/lazy"
)

var (
	zshBuiltins = strings.Fields(`autoload bindkey compadd compdef compinit disable echotc echoti emulate float foreach functions getln integer
		limit nocorrect noglob print pushln rehash repeat sched setopt strftime sysopen sysread syswrite ttyctl unfunction unhash unlimit unsetopt vared
		whence where zargs zcalc zcompile zformat zle zmodload zmv zparseopts zpty zregexparse zselect zstat zstyle zsystem ztcp`)
	// zshFlags matches a builtin of both shells with a flag or an operand that only zsh's has.
	zshFlags = lazy.Regexp(`^((typeset|declare|local|export|readonly)( [-+]\w+)* -\w*[ELRTUZ]|(typeset|declare|local)( -\w+)* -F ?\d* \w+=|` +
		`read( -[rs]+)* (-[rs]*[Akq]|\w*\?)|set -A|alias -[gsL]|hash -d \w+=|type -w|` +
		`set [-+]o (?i:(no_?)?(extended_?glob|null_?glob|glob_?dots|sh_?word_?split|ksh_?arrays|nomatch|err_?return|rc_?\w+))|` +
		`(source|\.) \S*(\.zsh|\.zshrc|\.zshenv|\.zprofile)( |$))`)
	// zshVariables have a value in zsh alone. $path is not among them: a command
	// that has forgotten to set it must not get the folders of PATH.
	zshVariables = strings.Fields(`ZSH_VERSION ZSH_NAME ZSH_PATCHLEVEL ZSH_ARGZERO ZSH_EVAL_CONTEXT ZSH_SUBSHELL ZSH_SCRIPT ZSH_EXECUTION_STRING
		pipestatus funcstack functrace funcfiletrace funcsourcetrace zsh_eval_context fpath module_path dirstack reswords nameddirs jobstates`)
	// zshCommonNames are special in zsh, but ordinary enough that a sourced bash file may set them.
	zshCommonNames = strings.Fields(`status argv ARGC match MATCH mbegin mend MBEGIN MEND`)
	// zshTables count only with a subscript: an unset $commands must not become every program on PATH.
	zshTables = strings.Fields(`path commands functions aliases options parameters builtins signals`)

	bashBuiltins  = strings.Fields(`shopt mapfile readarray compgen caller`)
	bashVariables = lazy.Regexp(`^(BASH(_\w+|PID)|PIPESTATUS|FUNCNAME)$`)

	modifiers    = lazy.Regexp(`^(([aAcelPqQru]|[ht]\d*)(:|$))+$|^g?s[^\w\s]`)
	numberRange  = lazy.Regexp(`^-?\d+, ?-?\d+$`)
	numericGlob  = lazy.Regexp(`^<\d*-\d*>`)
	afterName    = lazy.Regexp(`^\[(-?[1-9]\d*(,-?\d+)?|[@*]|\$?#?[A-Za-z_]\w*(,-?\d+)?|\(\w+\)[^\]]*)\]`)
	textRange    = lazy.Regexp(`^\[-?[1-9]\d*,-?\d+\]`)
	shortPrefix  = lazy.Regexp(`\$(\+(commands|functions|aliases|builtins|parameters)\[|[#=~^+]([A-Za-z_]\w*))`)
	assignsNames = []string{"read", "mapfile", "readarray", "getopts", "printf", "let", "unset"}
)

// signs collects what in a text that bash can parse belongs to one shell alone.
type signs struct {
	text  string
	known Known
	// set says of each variable that the text assigns whether it is an array.
	set       map[string]bool
	functions map[string]bool
	// readsCode means that the text may get variables from code that is not in it.
	readsCode bool
	zsh, bash bool
}

// usesZsh reports whether a text uses a builtin, variable or form that only zsh has. A text that
// also uses bash's own features does not count: it is written for both shells, or its zsh is a
// mistake.
func usesZsh(text string, file *syntax.File, known Known) bool {
	s := signs{text: text, known: known, set: map[string]bool{}, functions: map[string]bool{}}
	syntax.Walk(file, s.noteDefinitions)
	syntax.Walk(file, s.noteUses)
	return s.zsh && !s.bash
}

func (s *signs) assign(name string, isArray bool) { s.set[name] = s.set[name] || isArray }

func (s *signs) isSet(name string) bool {
	_, here := s.set[name]
	_, before := s.known.Variables[name]
	return here || before
}

func (s *signs) isArray(name string) bool { return s.set[name] || s.known.Variables[name] }

func (s *signs) noteDefinitions(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Assign:
		if node.Name != nil && !s.extendsPath(node) {
			s.assign(node.Name.Value, node.Array != nil || node.Index != nil)
		}
	case *syntax.WordIter:
		s.assign(node.Name.Value, false)
	case *syntax.BinaryArithm:
		if name, is := node.X.(*syntax.Word); is && node.Op == syntax.Assgn {
			s.assign(name.Lit(), false)
		}
	case *syntax.FuncDecl:
		if node.Name != nil {
			s.functions[node.Name.Value] = true
		}
	case *syntax.CallExpr:
		words := unquoted(node.Args)
		if len(words) == 0 {
			break
		}
		s.readsCode = s.readsCode || words[0] == "source" || words[0] == "." || words[0] == "eval"
		if slices.Contains(assignsNames, words[0]) {
			for _, word := range words[1:] {
				name, _, _ := strings.Cut(word, "=")
				s.assign(name, false)
			}
		}
	}
	return true
}

// extendsPath recognises path+=(dir) and path=(dir $path).
func (s *signs) extendsPath(assign *syntax.Assign) bool {
	name := assign.Name.Value
	return (name == "path" || name == "fpath") && assign.Array != nil && !s.isSet(name) &&
		(assign.Append || strings.Contains(s.source(assign.Array), "$"+name))
}

func (s *signs) source(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(s.text))
	return s.text[min(int(node.Pos().Offset()), end):end]
}

// from returns enough of the text from a position on for any of the patterns above.
func (s *signs) from(at syntax.Pos) string {
	start := min(int(at.Offset()), len(s.text))
	return s.text[start:min(start+100, len(s.text))]
}

func (s *signs) noteUses(node syntax.Node) bool {
	found := false
	switch node := node.(type) {
	case *syntax.CallExpr:
		found = s.callsZsh(unquoted(node.Args)) || slices.ContainsFunc(node.Args, s.isQualified)
	case *syntax.WordIter:
		found = slices.ContainsFunc(node.Items, s.isQualified)
	case *syntax.ArrayElem:
		found = node.Value != nil && s.isQualified(node.Value)
	case *syntax.DeclClause:
		found = zshFlags().MatchString(s.from(node.Pos()))
	case *syntax.Assign:
		found = node.Name != nil && s.extendsPath(node)
	case *syntax.ParamExp:
		found = s.expandsAsZsh(node)
	case *syntax.Word:
		found = s.hasShortPrefix(node.Parts)
	case *syntax.DblQuoted:
		found = s.hasShortPrefix(node.Parts)
	case *syntax.Redirect: // file<1-9>.txt, and >! for >|
		found = numericGlob().MatchString(s.from(node.OpPos)) || node.Word.Lit() == "!" && strings.Contains(s.source(node), ">!")
	}
	s.zsh = s.zsh || found
	return true
}

func (s *signs) callsZsh(words []string) bool {
	for len(words) > 1 && words[0] == "builtin" {
		words = words[1:]
	}
	if len(words) == 0 || s.functions[words[0]] {
		return false
	}
	s.bash = s.bash || slices.Contains(bashBuiltins, words[0])
	if slices.Contains(zshBuiltins, words[0]) {
		return s.known.IsCommand == nil || !s.known.IsCommand(words[0])
	}
	if name, _, _ := strings.Cut(words[0], "="); len(name) > 1 && name[0] == '{' && isLetter(name[1]) && !strings.ContainsAny(name, ",.:") { // {ls; pwd}
		return true
	}
	return zshFlags().MatchString(strings.Join(words[:min(len(words), 8)], " "))
}

// isQualified reports whether a word ends in a zsh glob qualifier, as *(.) does. bash has a pattern
// of the same form, but only with the option extglob.
func (s *signs) isQualified(word *syntax.Word) bool {
	last, is := word.Parts[len(word.Parts)-1].(*syntax.ExtGlob)
	return is && (last.Op == syntax.GlobZeroOrMore || last.Op == syntax.GlobZeroOrOne) &&
		qualifiers().MatchString("("+last.Pattern.Value+")") && !strings.Contains(s.text, "extglob")
}

func (s *signs) expandsAsZsh(exp *syntax.ParamExp) bool {
	if exp.Param == nil {
		return false
	}
	name := exp.Param.Value
	s.bash = s.bash || bashVariables().MatchString(name) || s.expandsAsBash(exp)
	subscript := ""
	if exp.Short {
		subscript = afterName().FindString(s.from(exp.End()))
	}
	switch {
	case exp.Slice != nil && exp.Slice.Offset != nil: // ${file:t}, unless t is a number
		offset := s.source(exp.Slice.Offset)
		if _, written, _ := strings.Cut(s.source(exp), name); modifiers().MatchString(strings.Trim(written[strings.IndexByte(written, ':')+1:], "}")) && !s.isSet(offset) {
			return true
		}
	case exp.Index != nil && numberRange().MatchString(s.source(exp.Index)) && !strings.Contains(s.text, " -A"):
		return true
	}
	if s.isSet(name) {
		return subscript != "" && (s.isArray(name) || textRange().MatchString(subscript))
	}
	// ${status:-ok} expects a variable that may be unset, and ${options[@]} a list of the caller's.
	expectsUnset := exp.Exp != nil && exp.Index == nil
	looksUp := subscript != "" || exp.Index != nil && (name == "path" || s.source(exp.Index) != "@" && s.source(exp.Index) != "*")
	return slices.Contains(zshVariables, name) || !s.readsCode &&
		(slices.Contains(zshCommonNames, name) && !expectsUnset || slices.Contains(zshTables, name) && looksUp)
}

// expandsAsBash recognises ${!name}, ${name,,} and ${list[0]}, which zsh refuses or leaves empty.
func (s *signs) expandsAsBash(exp *syntax.ParamExp) bool {
	changesCase := exp.Exp != nil && slices.Contains([]syntax.ParExpOperator{syntax.UpperFirst, syntax.UpperAll, syntax.LowerFirst, syntax.LowerAll}, exp.Exp.Op)
	return exp.Excl || changesCase || exp.Index != nil && s.source(exp.Index) == "0" && !strings.Contains(strings.ToLower(s.text), "ksh")
}

// hasShortPrefix finds $#name, $+commands[git], $=words and their kin, which bash
// reads as "$#" or "$" and then text.
func (s *signs) hasShortPrefix(parts []syntax.WordPart) bool {
	return slices.ContainsFunc(parts, func(part syntax.WordPart) bool {
		text := s.from(part.Pos())
		if !strings.HasPrefix(text, "$") {
			return false
		}
		match := shortPrefix().FindStringSubmatch(text)
		return match != nil && strings.HasPrefix(text, match[0]) && (match[3] == "" || s.isSet(match[3]) || match[3] == "path")
	})
}
