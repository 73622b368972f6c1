package rules

import (
	"slices"
	"strings"
)

// unwrap scans whatever a program runs on behalf of its arguments or its stdin.
func (s *scanner) unwrap(program string, args []string, stdin string) {
	w, args, wraps := wrapperOf(program, args)
	switch {
	case slices.Contains(shells, program):
		s.shell(args, stdin)
	case program == "command" && len(args) > 0 && strings.EqualFold(args[0], "-v"): // only looks the program up
	case program == "xargs":
		s.run(append(slices.Clone(s.wrapped(w, args, stdin)), strings.Fields(stdin)...), "")
	case wraps:
		s.runWrapped(w, args, stdin, program == "ssh" || program == "su" || program == "sudo")
	case program == "find" || program == "fd":
		s.actions(args)
	case program == "set" && len(args) > 0 && args[0] == "--":
		s.arguments = args[1:]
	case program == "trap":
		if i := slices.IndexFunc(args, func(arg string) bool { return !isFlag(arg) }); i >= 0 {
			s.script(args[i], "")
		}
	case program == "alias":
		for _, definition := range args {
			name, text, _ := strings.Cut(definition, "=")
			s.aliases[name] = text
			s.script(text, "") // it may be used in a later command of the session
		}
	}
}

// wrapperOf looks up a program and its subcommands, and returns the arguments after them.
func wrapperOf(program string, args []string) (w wrapper, rest []string, found bool) {
	const mostWords = 12
	if w, found = wrappers[program]; found {
		return w, args, true
	}
	key := program
	for i, arg := range args[:min(len(args), mostWords)] {
		if w, found = wrappers[key+" "+arg]; found {
			return w, args[i+1:], true
		}
		if isValue := i > 0 && mayTakeValue(program, args[i-1]); !isFlag(arg) && !isValue {
			key += " " + arg
		}
	}
	return w, args, false
}

// runWrapped scans a wrapper's command. Without one, some wrappers start a shell.
func (s *scanner) runWrapped(w wrapper, args []string, stdin string, startsShell bool) {
	switch words := s.wrapped(w, args, stdin); {
	case len(words) == 0 && startsShell:
		s.script(stdin, "")
	case w.joins:
		s.script(strings.Join(words, " "), stdin)
	default:
		s.run(words, stdin)
	}
}

// wrapped returns the words after a wrapper's own, and scans the scripts in its flags.
func (s *scanner) wrapped(w wrapper, args []string, stdin string) []string {
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		switch {
		case joined && !isFlag(flag) && !w.joins && !strings.ContainsAny(flag, "/ "): // NAME=value
		case !isFlag(flag) && w.operands == 0:
			return args[i:]
		case !isFlag(flag):
			w.operands--
		case listsFlag(w.after, flag):
			return args[i+1:]
		case listsFlag(w.scripts, flag):
			if !joined && i+1 < len(args) {
				i++
				value = args[i]
			}
			s.script(value, stdin)
		case listsFlag(w.valued, flag) && !joined:
			i++
		}
	}
	return nil
}

// listsFlag also finds the last of a group of one-letter flags: -u in -Eu.
func listsFlag(list, flag string) bool {
	const longestGroup = 4
	if len(flag) <= longestGroup && isLetters(flag[1:]) {
		flag = "-" + flag[len(flag)-1:]
	}
	return slices.Contains(strings.Fields(list), flag)
}

// shell scans the text after -c, else the script file as a command, else stdin.
func (s *scanner) shell(args []string, stdin string) {
	var letters string
	for len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], "+")) {
		flag := args[0]
		args = args[1:]
		if !strings.HasPrefix(flag, "--") {
			letters += flag
		}
		if listsFlag("-o -O --rcfile --init-file", "-"+flag[1:]) || strings.HasSuffix(flag, "o") {
			args = args[min(1, len(args)):]
		}
	}
	switch {
	case len(args) > 0 && strings.Contains(letters, "c"):
		s.withArguments(args[min(2, len(args)):], func() { s.script(args[0], stdin) })
	case len(args) == 0 || strings.Contains(letters, "s"):
		s.withArguments(args, func() { s.script(stdin, "") })
	default:
		s.run(args, stdin)
	}
}

// actions scans the commands that find and fd run for each file.
func (s *scanner) actions(args []string) {
	for i := 0; i < len(args); i++ {
		if slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir", "-x", "-X", "--exec", "--exec-batch"}, args[i]) {
			words := args[i+1:]
			if end := slices.IndexFunc(words, func(word string) bool { return word == ";" || word == "+" }); end >= 0 {
				words = words[:end]
			}
			s.run(words, "")
			i += len(words)
		}
	}
}
