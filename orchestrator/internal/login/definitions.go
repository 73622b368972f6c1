package login

import (
	"maps"
	"slices"
	"strings"

	"cuemux/panes/shell"
	"cuemux/prompts/lazy"
)

// managers are the tools that change the calling shell's variables. Only a shell function can do
// that, so their function is used even though a program has the same name.
var managers = []string{"conda", "mamba", "micromamba", "pyenv", "rbenv", "nodenv", "goenv", "jenv", "rvm", "mise", "asdf", "sdk", "module", "spack"}

// hook matches the functions that a shell calls by itself.
var hook = lazy.Regexp(`^(chpwd|precmd|preexec|periodic|zshexit|zshaddhistory|command_not_found_handler?|TRAP[A-Z0-9]+)$`)

// Definitions is shell code for some of the person's functions and aliases.
type Definitions struct {
	Variables, Functions, Aliases []string
	// Names lists the functions and aliases.
	Names []string

	inBash bool
}

// For returns the functions and aliases that a command calls, with all that those
// use in turn. None takes the place of a builtin or of a program on path.
func (p *Profile) For(called []string, path string) (d Definitions) {
	d.inBash = p.Shell.Dialect() == "bash"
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
		d.Names = append(d.Names, name)
		if isFunction {
			d.Functions = append(d.Functions, function)
			queue = append(queue, p.mentionedIn(function)...)
		}
		if isAlias {
			d.Aliases = append(d.Aliases, "alias -- "+shell.Word(name)+"="+shell.Quote(alias))
			queue = append(queue, p.mentionedIn(alias)...)
		}
	}
	if len(d.Names) > 0 {
		d.Variables = p.variablesOf(strings.Join(slices.Concat(d.Functions, d.Aliases), "\n"))
	}
	return d
}

func (p *Profile) serves(name, path string) bool {
	if _, isFunction := p.functions[name]; isFunction && slices.Contains(managers, name) {
		return true
	}
	return !p.builtins[name] && !hook().MatchString(name) && FindProgram(name, path) == ""
}

// HasFunction reports whether the start-up files define this function.
func (p *Profile) HasFunction(name string) bool { return p.functions[name] != "" }

var (
	// commandWord is a possible name, and the expansion that may complete it: __sdk_"$command".
	commandWord = lazy.Regexp(`[\w.:+@-]+("?\$)?`)
	identifier  = lazy.Regexp(`[A-Za-z_]\w*`)
)

// mentionedIn returns every word of some code that may name a function or an alias.
func (p *Profile) mentionedIn(code string) (names []string) {
	const shortestPrefix = 3
	for _, word := range commandWord().FindAllString(code, -1) {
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
	for _, name := range identifier().FindAllString(code, -1) {
		if definition, has := p.variables[name]; has {
			found[name] = definition
		}
	}
	return slices.Sorted(maps.Values(found))
}

// Code returns the definitions as one script for the person's shell. Each is evaluated separately,
// so a syntax error in one does not affect the others.
func (d Definitions) Code() string {
	var code strings.Builder
	if d.inBash && len(d.Names) > 0 {
		code.WriteString("shopt -s expand_aliases extglob\n")
	}
	for _, definition := range slices.Concat(d.Variables, d.Functions) {
		code.WriteString("eval " + shell.Quote(definition) + "\n")
	}
	for _, alias := range d.Aliases {
		code.WriteString(alias + "\n")
	}
	return code.String()
}
