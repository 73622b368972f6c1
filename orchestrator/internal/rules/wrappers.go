package rules

import (
	"slices"
	"strings"
)

// wrapper describes a program that runs the command in its arguments.
type wrapper struct {
	// valued lists the flags that take the next word, and scripts those whose
	// value is shell text.
	valued, scripts string
	// operands counts the words before the command, such as timeout's duration.
	operands int
	// joins means that a shell gets the command's words as one text.
	joins bool
}

const (
	dockerFlags = "-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --mount --platform --entrypoint"
	sudoFlags   = "-u --user -g --group -D --chdir -p --prompt -C -R -T -U -r -t"
	timeFlags   = "-s --signal -k --kill-after"
)

// wrappers is keyed by a program, or by a program and its subcommand.
var wrappers = map[string]wrapper{
	"-": {}, "builtin": {}, "busybox": {}, "chronic": {}, "command": {}, "coproc": {}, "nocorrect": {}, "noglob": {},
	"nohup": {}, "setsid": {}, "unbuffer": {}, "source": {}, ".": {}, "bunx": {}, "uvx": {valued: "--from --with"},
	"caffeinate": {valued: "-t -w"},
	"chroot":     {operands: 1},
	"chrt":       {operands: 1},
	"doas":       {valued: sudoFlags},
	"env":        {valued: "-u --unset -C --chdir -P", scripts: "-S --split-string"},
	"eval":       {joins: true},
	"exec":       {valued: "-a"},
	"flock":      {valued: "-w --timeout -E", scripts: "-c --command", operands: 1},
	"gtimeout":   {valued: timeFlags, operands: 1},
	"ionice":     {valued: "-c --class -n --classdata"},
	"nice":       {valued: "-n --adjustment"},
	"nix-shell":  {scripts: "--run --command", operands: anyOperands},
	"npx":        {valued: "-p --package", scripts: "-c --call"},
	"parallel":   {valued: "-j --jobs -I -n", joins: true},
	"repeat":     {operands: 1},
	"runuser":    {valued: "-u --user -g", scripts: "-c --command"},
	"script":     {scripts: "-c --command", operands: 1},
	"ssh":        {valued: "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w", operands: 1, joins: true},
	"sshpass":    {valued: "-p -f -d -P"},
	"stdbuf":     {valued: "-i -o -e"},
	"strace":     {valued: "-e -o -p -s -u -E -P"},
	"su":         {scripts: "-c --command", operands: anyOperands},
	"sudo":       {valued: sudoFlags},
	"taskset":    {operands: 1},
	"time":       {valued: "-f --format -o --output"},
	"timeout":    {valued: timeFlags, operands: 1},
	"watch":      {valued: "-n --interval", joins: true},
	"xargs":      {valued: "-I -J -L -n -P -s -d -a -E --max-args --max-procs --delimiter --arg-file"},
	"xvfb-run":   {valued: "-n -s -e -f"},

	"bundle exec": {}, "pipenv run": {}, "pnpm exec": {}, "poetry run": {}, "python -m": {}, "python3 -m": {}, "yarn exec": {},
	"conda run":        {valued: "-n --name -p --prefix"},
	"cuemux run":       {valued: "--timeout --cwd --session --description --env", joins: true},
	"direnv exec":      {operands: 1},
	"docker exec":      {valued: dockerFlags, operands: 1},
	"docker run":       {valued: dockerFlags, operands: 1},
	"kubectl exec":     {valued: "-n --namespace -c --container --context", operands: 1},
	"npm exec":         {valued: "-p --package", scripts: "-c --call"},
	"podman exec":      {valued: dockerFlags, operands: 1},
	"podman run":       {valued: dockerFlags, operands: 1},
	"tmux new":         {valued: "-s -n -c -x -y -e -F", joins: true},
	"tmux new-session": {valued: "-s -n -c -x -y -e -F", joins: true},
	"tmux new-window":  {valued: "-t -n -c -e -F", joins: true},
	"tmux send-keys":   {valued: "-t", joins: true},
	"uv run":           {valued: "--with --python -p --project --directory --group --extra --env-file"},
}

// anyOperands is for a program that takes its command only in a flag.
const anyOperands = 1 << 20

var shells = []string{"sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "fish", "$SHELL"}

// unwrap scans whatever a program runs on behalf of its arguments or its stdin.
func (s *scanner) unwrap(program string, args []string, stdin string) {
	w, wraps := wrappers[program]
	if !wraps && len(args) > 0 {
		if w, wraps = wrappers[program+" "+args[0]]; wraps {
			args = args[1:]
		}
	}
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
