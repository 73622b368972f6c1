package shellcmd

import (
	"slices"
	"strings"
)

// role is what a word of a simple command means for its pattern.
type role int

const (
	// data is abstracted.
	data role = iota
	// script is code or names it, and is kept as written.
	script
	// subcommand is kept, without its quotes.
	subcommand
)

// roles returns the role of each word of a simple command.
func roles(words []string) []role {
	all := make([]role, len(words))
	at := programIndex(words)
	if at == len(words) {
		return all
	}
	all[at] = script
	program := ProgramName(words[at])
	if takesOnlyData(program) {
		return all
	}
	restIsCode, leading := takesOnlyCode(program), hasSubcommands(program)
	wantsScript := isInterpreter(program) || isFilter(program)
	for i := at + 1; i < len(words); i++ {
		word := words[i]
		isFlag := strings.HasPrefix(word, "-")
		flag, _, joined := strings.Cut(word, "=")
		isLongFlag := joined && len(flag) > 3 && skip(flag, 0, isNameByte) == len(flag)
		leading = leading && !isFlag && word != "" && isLetter(word[0]) && skip(word, 0, isSubcommandByte) == len(word)
		switch {
		case restIsCode, joined && isCodeFlag(flag), i > at+1 && isCodeFlag(words[i-1]):
			all[i] = script
		case len(word) > 2 && (word[:2] == "-c" || word[:2] == "-e") && !isLongFlag: // -c'…', but not -count=1
			all[i] = script
		case wantsScript && !isFlag:
			// After a flag this may be the flag's value, and the script still to come.
			all[i], wantsScript = script, strings.HasPrefix(words[i-1], "-") && words[i-1] != "-m"
		case leading:
			all[i] = subcommand
		}
		// An unknown program may be a wrapper, so a known name among its arguments counts too.
		name := ProgramName(word)
		restIsCode = restIsCode || takesOnlyCode(name) || name == "exec" || name == "shell"
		wantsScript = wantsScript || isInterpreter(name) || isFilter(name)
	}
	return all
}

func isSubcommandByte(c byte) bool { return isNameByte(c) || c == ':' }

// runsStdin reports whether what is piped into a command may be code.
func runsStdin(words []string) bool {
	words = words[programIndex(words):]
	return len(words) > 0 && (isInterpreter(ProgramName(words[0])) || takesOnlyCode(ProgramName(words[0])))
}

func isCodeFlag(word string) bool {
	return len(word) <= 5 && isShortFlag(word, "ceE") ||
		slices.Contains([]string{"--eval", "-eval", "--command", "-Command", "--execute", "--exec", "--expr", "--run", "--query", "-ex"}, word)
}

func isInterpreter(program string) bool {
	switch strings.TrimRight(program, "0123456789.") {
	case "python", "pypy", "ipython", "node", "deno", "tsx", "ruby", "perl", "php", "lua", "Rscript", "julia",
		"elixir", "sbcl", "osascript", "pwsh", "source":
		return true
	}
	return program == "." || IsShell(program)
}

// isFilter reports whether a program's first operand is a script for its input.
func isFilter(program string) bool {
	switch program {
	case "awk", "gawk", "mawk", "sed", "gsed", "jq", "yq":
		return true
	}
	return false
}

// takesOnlyCode reports whether a program's arguments are a command or query.
func takesOnlyCode(program string) bool {
	switch program {
	case "ssh", "mosh", "eval", "trap", "alias", "watch", "su", "tmux", "parallel", "hyperfine",
		"sqlite3", "duckdb", "psql", "mysql", "mongosh", "redis-cli":
		return true
	}
	return false
}

// takesOnlyData reports whether a program's -c and -e are followed by mere text.
func takesOnlyData(program string) bool {
	switch program {
	case "echo", "print", "printf", "grep", "egrep", "fgrep", "head", "tail", "cut", "wc", "ls", "ping", "test", "[":
		return true
	}
	return slices.Contains(searchers, program)
}

func hasSubcommands(program string) bool {
	switch program {
	case "git", "gh", "go", "cargo", "make", "just", "npm", "npx", "pnpm", "yarn", "bun", "uv", "pip", "poetry",
		"docker", "podman", "kubectl", "helm", "terraform", "aws", "gcloud", "az", "apt", "apt-get", "brew",
		"systemctl", "gradle", "mvn", "dotnet", "bundle", "rake", "mix":
		return true
	}
	return false
}

// searchers are rg and its kin.
var searchers = []string{"rg", "rga", "ag", "ack", "ack-grep", "ug", "ugrep", "ast-grep", "pt", "sift"}
