package login

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"cuemux/panes/shell"
)

// managers change the calling shell's variables, which only their function can do,
// so it is used although a program has the same name.
var managers = []string{"conda", "mamba", "micromamba", "pyenv", "rbenv", "nodenv", "goenv", "jenv", "rvm", "mise", "asdf", "sdk", "module", "spack"}

// hook matches the functions that a shell calls by itself.
var hook = regexp.MustCompile(`^(chpwd|precmd|preexec|periodic|zshexit|zshaddhistory|command_not_found_handler?|TRAP[A-Z0-9]+)$`)

// Definitions is shell code for some of the person's functions and aliases.
type Definitions struct {
	Variables, Functions, Aliases []string
}

// For returns the functions and aliases that a command calls, with all that those
// use in turn. None takes the place of a builtin or of a program on path.
func (p *Profile) For(called []string, dialect, path string) (d Definitions) {
	if dialect == "sh" {
		return d
	}
	seen := map[string]bool{}
	queue := slices.Clone(called)
	for ; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		function, isFunction := p.functions[name]
		alias, isAlias := p.aliases[name]
		if seen[name] || !isFunction && !isAlias {
			continue
		}
		seen[name] = true
		if !p.serves(name, path) {
			continue
		}
		if isFunction && p.FunctionsRunIn(dialect) {
			d.Functions = append(d.Functions, function)
			queue = append(queue, p.mentionedIn(function)...)
		}
		if isAlias {
			d.Aliases = append(d.Aliases, "alias -- "+shell.Word(name)+"="+shell.Quote(alias))
			queue = append(queue, p.mentionedIn(alias)...)
		}
	}
	if p.FunctionsRunIn(dialect) {
		d.Variables = p.variablesOf(strings.Join(slices.Concat(d.Functions, d.Aliases), "\n"))
	}
	return d
}

func (p *Profile) serves(name, path string) bool {
	if _, isFunction := p.functions[name]; isFunction && slices.Contains(managers, name) {
		return true
	}
	return !p.builtins[name] && !hook.MatchString(name) && FindProgram(name, path) == ""
}

// FunctionsRunIn reports whether a shell can run the person's functions. zsh can
// imitate bash well enough, and bash cannot imitate zsh.
func (p *Profile) FunctionsRunIn(dialect string) bool {
	return dialect == p.Dialect || dialect == "zsh" && p.Dialect == "bash"
}

// HasFunction reports whether the start-up files define this function.
func (p *Profile) HasFunction(name string) bool { return p.functions[name] != "" }

var (
	// commandWord is a possible name, and the expansion that may complete it: __sdk_"$command".
	commandWord = regexp.MustCompile(`[\w.:+@-]+("?\$)?`)
	identifier  = regexp.MustCompile(`[A-Za-z_]\w*`)
)

// mentionedIn returns every word of some code that may name a function or an alias.
func (p *Profile) mentionedIn(code string) (names []string) {
	const shortestPrefix = 3
	for _, word := range commandWord.FindAllString(code, -1) {
		prefix := strings.TrimRight(word, `"$`)
		names = append(names, prefix)
		if prefix == word || len(prefix) < shortestPrefix {
			continue
		}
		for name := range p.functions {
			if strings.HasPrefix(name, prefix) {
				names = append(names, name)
			}
		}
	}
	return names
}

// variablesOf returns the definitions of the unexported variables that some code mentions.
func (p *Profile) variablesOf(code string) []string {
	if strings.Contains(code, "autoload") {
		code += " fpath"
	}
	found := map[string]string{}
	for _, name := range identifier.FindAllString(code, -1) {
		if definition, has := p.variables[name]; has {
			found[name] = definition
		}
	}
	return slices.Sorted(maps.Values(found))
}

// Code returns the definitions as one script, for a shell of this dialect. A
// definition that it cannot read is skipped, and spoils no other.
func (p *Profile) Code(d Definitions, dialect string) string {
	var code strings.Builder
	evaluate := "eval "
	if dialect != p.Dialect {
		evaluate = "emulate ksh -c " // a function defined so keeps ksh's arrays and word splitting
	}
	for _, definition := range slices.Concat(d.Variables, d.Functions) {
		code.WriteString(evaluate + shell.Quote(definition) + "\n")
	}
	for _, alias := range d.Aliases {
		code.WriteString(alias + "\n")
	}
	if dialect == "bash" && code.Len() > 0 {
		return "shopt -s expand_aliases extglob\n" + code.String()
	}
	return code.String()
}
