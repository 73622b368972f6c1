package rules

import (
	"slices"
	"strings"

	"cuemux/orchestrator/internal/shellcmd"
)

// runsNoArgument lists common programs whose arguments are data, names or their
// own subcommands. Where one can run a command, the table of wrappers says how.
const runsNoArgument = " : [ ack ag apk apropos apt apt-cache apt-get asdf aws az basename black brew bun bundle cargo cc chgrp chmod chown clang cmake code" +
	" composer conda ctest curl declare deno dirname dnf docker docker-compose dotnet dpkg du echo emacs eslint export false fd g++ gcc gcloud gem gh git" +
	" glab go gradle gradlew gsutil hash helm help hg info java jest jj journalctl just kill killall kubectl ldd ln local logger make man micromamba mise mix mvn mypy" +
	" nano ninja nix node npm nvim open pacman pgrep php pidof pip pipx pkg-config pkill pnpm podman poetry prettier print printenv printf ps pypy pytest python rake" +
	" read readlink readonly realpath rehash rpm rsync ruby ruff rustup scp service shellcheck shfmt snap svn systemctl tar terraform test tldr tmux tr tree" +
	" true tsc type typeset unalias unset unzip uv vi vim vitest wget whatis whence where whereis which yarn yum zip command "

// hasExecCommand lists the programs of runsNoArgument that do run a command after a subcommand such
// as `asdf exec`.
const hasExecCommand = " asdf aws az cargo composer deno gcloud gem gh mise nix pnpm podman rustup yarn "

// guess scans the arguments of a program that is not known, since it may be a
// wrapper such as fakeroot. Whatever matches there is asked about.
func (s *scanner) guess(program string, args []string, stdin string) {
	const mostWords = 12
	if s.guessing || len(args) == 0 || !s.judge.strict || isFileProgram(program) {
		return
	}
	if strings.Contains(runsNoArgument, " "+strings.TrimRight(program, "0123456789.")+" ") {
		at := slices.IndexFunc(args[:min(len(args), 3)], func(arg string) bool { return arg == "exec" || arg == "x" || arg == "ssh" })
		if at < 0 || !strings.Contains(hasExecCommand, " "+program+" ") {
			return
		}
		args = args[at+1:]
	}
	s.guessing = true
	defer func() { s.guessing = false }()
	for i, arg := range args[:min(len(args), mostWords)] {
		before := ""
		if i > 0 {
			before = args[i-1]
		}
		flag, value, joined := strings.Cut(arg, "=")
		s.inSubshell(func() {
			switch {
			case joined && takesScript(flag):
				s.script(value, stdin)
			case strings.ContainsAny(arg, " \n"):
				if takesScript(before) {
					s.script(arg, stdin)
				}
			case mayBeProgram(arg, before, i == len(args)-1):
				s.run(args[i:], stdin)
			}
		})
	}
}

func takesScript(flag string) bool {
	return slices.Contains([]string{"--", "-c", "-s", "-x", "--cmd", "--command", "--exec", "--run", "run", "exec"}, flag)
}

// mayBeProgram tells `tool curl URL` from `tool install curl` and `tool src/curl`.
func mayBeProgram(word, before string, isLast bool) bool {
	isPath := strings.Contains(word, "/") && !strings.HasPrefix(word, "./") && !strings.Contains(word, "bin/")
	namesPackage := slices.Contains([]string{"add", "help", "info", "install", "remove", "search", "show", "uninstall", "update", "upgrade"}, before)
	isLastOperand := isLast && before != "" && !takesScript(before)
	return word != "" && !shellcmd.IsFlag(word) && !isUnknown(word) && !isPath && !namesPackage && !isLastOperand
}
