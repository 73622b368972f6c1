package shellcmd

import (
	"slices"
	"strings"
)

// Wrapped is what a wrapper, such as sudo, timeout or `docker exec`, runs.
type Wrapped struct {
	// Words are the command, and always the last of the wrapper's own words.
	Words []string
	// Joined means that a shell gets Words as one text.
	Joined bool
	// Scripts holds the shell text in the wrapper's flags, as in `su -c TEXT`.
	Scripts []string
	// ReadsStdin means that it has no command, and starts a shell on its input.
	ReadsStdin bool
	// Elsewhere means that it runs on another machine or in a container.
	Elsewhere bool
}

// Unwrap takes one wrapper off a simple command, whose words have no quotes. It
// reports false if the program is no wrapper that it knows.
func Unwrap(words []string) (inner Wrapped, wraps bool) {
	if len(words) == 0 {
		return inner, false
	}
	program := ProgramName(words[0])
	w, args, wraps := wrapperOf(program, words[1:])
	onlyLooksUp := program == "command" && len(args) > 0 && strings.EqualFold(args[0], "-v")
	if !wraps || onlyLooksUp {
		return inner, false
	}
	inner = Wrapped{Joined: w.joins, Elsewhere: w.elsewhere}
	inner.Words, inner.Scripts = w.command(args)
	inner.ReadsStdin = w.shell && len(inner.Words) == 0
	return inner, true
}

// CommandIndex returns the position of the program that a simple command finally runs on
// this machine, behind assignments and wrappers, or len(words) if there is none.
func CommandIndex(words []string) int {
	for at := 0; ; {
		at += programIndex(words[at:])
		inner, wraps := Unwrap(words[at:])
		if !wraps || inner.Elsewhere || inner.Joined || len(inner.Words) == 0 {
			return at
		}
		at = len(words) - len(inner.Words)
	}
}

// wrapperOf looks up a program and its subcommands, and returns the arguments after them.
func wrapperOf(program string, args []string) (w wrapper, rest []string, found bool) {
	const mostWords = 12
	if w, found = wrappers[program]; found {
		return w, args, true
	}
	key := program
	if strings.HasPrefix(program, "python") {
		key = strings.TrimRight(program, "0123456789.")
	}
	for i, arg := range args[:min(len(args), mostWords)] {
		if w, found = wrappers[key+" "+arg]; found {
			return w, args[i+1:], true
		}
		if isValue := i > 0 && MayTakeValue(program, args[i-1]); !IsFlag(arg) && !isValue {
			key += " " + arg
		}
	}
	return w, args, false
}

// command returns the words after a wrapper's own, and the scripts in its flags.
func (w wrapper) command(args []string) (words, scripts []string) {
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		switch {
		case joined && !IsFlag(flag) && !w.joins && !strings.ContainsAny(flag, "/ "): // NAME=value
		case flag == "-": // as in `env -` and `su -`
		case !IsFlag(flag) && w.operands == 0:
			return args[i:], scripts
		case !IsFlag(flag):
			w.operands--
		case ListsFlag(w.after, flag):
			return args[i+1:], scripts
		case ListsFlag(w.scripts, flag):
			if !joined && i+1 < len(args) {
				i++
				value = args[i]
			}
			scripts = append(scripts, value)
		case ListsFlag(w.valued, flag) && !joined:
			i++
		}
	}
	return nil, scripts
}

// IsFlag reports whether a word is a flag. A lone "-" is an operand.
func IsFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

// ListsFlag reports whether a flag is in a list such as "-u --user". It also
// finds the last of a group of one-letter flags: -u in -Eu.
func ListsFlag(list, flag string) bool {
	const longestGroup = 4
	if len(flag) <= longestGroup && skip(flag, 1, isLetter) == len(flag) {
		flag = "-" + flag[len(flag)-1:]
	}
	return slices.Contains(strings.Fields(list), flag)
}

// MayTakeValue reports whether the word after this one, before a subcommand, may
// be its value. Git's are listed, or `git --no-pager stash push` would count as `git push`.
func MayTakeValue(program, word string) bool {
	if program == "git" {
		return slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}, word)
	}
	return IsFlag(word) && !strings.Contains(word, "=")
}
