package shell

import (
	"iter"
	"strings"

	"cuemux/prompts/lazy"
)

// A session's shell dumps its state when the command starts and when it ends, as
// pairs of key and value, each ended by NUL:
//
//	variable NAME, function NAME, alias NAME, option extglob   the code that defines it
//	export NAME       the bare value of an exported variable
//	declarations      what bash's `declare -p` prints; of the bare values after it, only those count that it calls exported
//	declarations of bash 3   the same, from that version
//	previous folder
//	folder            the last pair

// parseDump returns the code for each definition, and the folder. It returns nil
// for a dump that was cut short.
func parseDump(dump string) map[string]string {
	state := map[string]string{}
	var exported map[string]bool // nil unless the shell gives declarations
	for words := strings.Split(dump, "\x00"); len(words) > 2; words = words[2:] {
		key, value := words[0], words[1]
		switch name, bare := strings.CutPrefix(key, "export "); {
		case key == "declarations":
			exported = addDeclarations(state, value)
		case key == "declarations of bash 3": // It leaves its internal escape before these two bytes.
			exported = addDeclarations(state, strings.NewReplacer("\x01\x01", "\x01", "\x01\x7f", "\x7f").Replace(value))
		case key == "previous folder":
			state[previousFolder] = "OLDPWD=" + Quote(value)
		case !bare:
			state[key] = value
		case !isShellsOwn(name) && (exported == nil || exported[name]):
			state["variable "+name] = "export " + name + "=" + Quote(value)
		}
	}
	if _, whole := state["folder"]; !whole {
		return nil
	}
	return state
}

const previousFolder = "variable OLDPWD"

// isShellsOwn reports whether a variable describes the shell that runs now, and so is not carried.
func isShellsOwn(name string) bool {
	switch name {
	case textVariable, "_", "IFS", "PWD", "OLDPWD", "SHLVL", "FUNCNAME", "PIPESTATUS", "LINENO", "RANDOM", "SRANDOM", "SECONDS",
		"SHELLOPTS", "DIRSTACK", "GROUPS", "HISTCMD", "EPOCHSECONDS", "EPOCHREALTIME":
		return true
	}
	return strings.HasPrefix(name, "__cuemux_") || strings.HasPrefix(name, "BASH") && name != "BASH_ENV" || strings.HasPrefix(name, "COMP_")
}

// addDeclarations adds the variables in bash's `declare -p` output to state. It skips those whose
// only attribute is export, and returns their names: their bare values follow in the dump.
func addDeclarations(state map[string]string, declarations string) (exported map[string]bool) {
	exported = map[string]bool{}
	for line := range splitUnquoted(declarations, '\n') {
		words := strings.SplitN(line, " ", 3) // declare -FLAGS NAME=VALUE
		if len(words) < 3 {
			continue
		}
		if name, _, hasValue := strings.Cut(words[2], "="); words[1] == "-x" && hasValue {
			exported[name] = true
		} else if !isShellsOwn(name) {
			state["variable "+name] = "unset " + name + "; " + withBareArray(line)
		}
	}
	return exported
}

// withBareArray takes off the quotes that bash before 4.4 puts around an array's elements.
func withBareArray(declaration string) string {
	if start, value, _ := strings.Cut(declaration, "="); strings.HasPrefix(value, "'(") && strings.HasSuffix(value, ")'") {
		return start + "=" + strings.ReplaceAll(value[1:len(value)-1], `'\''`, "'")
	}
	return declaration
}

// splitUnquoted splits what a shell has printed at each separator outside quotes.
func splitUnquoted(text string, separator byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		var quote byte
		escapes, start := true, 0
		for i := 0; i < len(text); i++ {
			switch c := text[i]; {
			case c == '\\' && escapes:
				i++
			case quote != 0:
				if c == quote {
					quote, escapes = 0, true
				}
			case c == '"' || c == '\'':
				quote, escapes = c, c == '"' || i > 0 && text[i-1] == '$'
			case c == separator:
				if !yield(text[start:i]) {
					return
				}
				start = i + 1
			}
		}
		yield(text[start:])
	}
}

// These are compiled when needed, since every runner starts with this package.
var (
	declaration = lazy.Regexp(`(?s)^unset \w+; (?:declare|typeset|export)((?: -[\w-]+)*) (\w+=.*?)\n?$`)
	bashIndex   = lazy.Regexp(`^(\w+=\()?\[\d+\]=`)
)

// translate returns a variable's definition in words that both bash and zsh read, or "".
func translate(name, code string) string {
	match := declaration().FindStringSubmatch(code)
	if match == nil {
		if strings.HasPrefix(code, "export ") || strings.HasPrefix(code, "unset -v ") {
			return code
		}
		return ""
	}
	flags, assignment := "", match[2]
	for _, flag := range "aAirx" {
		if strings.ContainsRune(match[1], flag) {
			flags += " -" + string(flag)
		}
	}
	if strings.HasPrefix(code, "unset "+name+"; export ") {
		flags += " -x"
	}
	if strings.Contains(flags, "a") { // bash numbers the elements from 0
		var words []string
		for word := range splitUnquoted(assignment, ' ') {
			words = append(words, bashIndex().ReplaceAllString(word, "$1"))
		}
		assignment = strings.Join(words, " ")
	}
	return "unset " + name + "; typeset" + flags + " " + assignment
}
