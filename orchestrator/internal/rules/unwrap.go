package rules

import (
	"slices"
	"strings"

	"cuemux/orchestrator/internal/shellcmd"
)

// unwrap scans whatever a program runs on behalf of its arguments or its stdin.
// It reports false if the program is not one of those that are known to do so.
func (s *scanner) unwrap(program string, args []string, stdin string) (known bool) {
	if inner, wraps := shellcmd.Unwrap(append([]string{program}, args...)); wraps {
		s.wrapped(program, inner, stdin)
		return true
	}
	switch {
	case shellcmd.IsShell(program) || program == "$SHELL":
		s.inSubshell(func() { s.shell(args, stdin) })
	case program == "git":
		s.git(args, stdin)
	case program == "cd" || program == "pushd" || program == "popd":
		s.changeFolder(program, args)
	case program == "find" || program == "fd":
		s.actions(args)
	case program == "hyperfine" || program == "concurrently": // each operand is a command line
		for _, arg := range args {
			if !shellcmd.IsFlag(arg) {
				s.inSubshell(func() { s.script(arg, "") })
			}
		}
	case program == "set":
		if len(args) > 0 && args[0] == "--" {
			s.arguments = args[1:]
		}
	case program == "trap":
		if i := slices.IndexFunc(args, func(arg string) bool { return !shellcmd.IsFlag(arg) }); i >= 0 {
			s.inSubshell(func() { s.script(args[i], "") })
		}
	case program == "alias":
		for _, definition := range args {
			name, text, _ := strings.Cut(definition, "=")
			s.aliases[name] = text
			s.inSubshell(func() { s.script(text, "") }) // it may be used in a later command of the session
		}
	default:
		return false
	}
	return true
}

func (s *scanner) wrapped(program string, inner shellcmd.Wrapped, stdin string) {
	if inner.Elsewhere && !s.elsewhere {
		s.elsewhere = true
		s.inSubshell(func() { s.wrapped(program, inner, stdin) })
		s.elsewhere = false
		return
	}
	for _, script := range inner.Scripts {
		s.inSubshell(func() { s.script(script, stdin) })
	}
	switch {
	case program == "xargs":
		s.run(slices.Concat(inner.Words, s.split(stdin)), "")
	case inner.ReadsStdin:
		s.inSubshell(func() { s.script(stdin, "") })
	case inner.Joined:
		s.script(strings.Join(inner.Words, " "), stdin)
	default:
		s.run(inner.Words, stdin)
	}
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
		if shellcmd.ListsFlag("-o -O --rcfile --init-file", "-"+flag[1:]) || strings.HasSuffix(flag, "o") {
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
