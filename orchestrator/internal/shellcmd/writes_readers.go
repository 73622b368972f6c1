package shellcmd

import (
	"slices"
	"strings"

	"cuemux/prompts/lazy"
)

const (
	// pureReaders write no file and run no program, whatever their arguments.
	pureReaders = ": [ test true false echo printf pwd exit return break continue wait sleep read set shift unset seq yes " +
		"ls cat head tail wc grep egrep fgrep stat du df cut tr nl tac rev paste join comm column fold expand od hexdump strings " +
		"diff cmp basename dirname realpath readlink which type whoami id uname hostname date printenv ps pgrep uptime nproc free tty " +
		"jq expr md5sum sha1sum sha256sum shasum cksum"
	// knownTools do nothing else when they are asked for their version.
	knownTools = "git node npm python python3 pip pip3 ruby perl rustc cargo gcc clang make docker tmux bash zsh"
	// gitReaders leave the files and the branches alone.
	gitReaders = "status diff log show blame grep shortlog describe rev-parse rev-list ls-files ls-tree cat-file merge-base " +
		"show-ref for-each-ref name-rev check-ignore diff-tree"
)

func isListed(list, word string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(" "+list+" ", " "+word+" ")
}

// hasAnyFlag also finds a letter in a group, and a long flag that is abbreviated or has a value.
func hasAnyFlag(args []string, flags string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return IsFlag(arg) && arg != "--" && slices.ContainsFunc(strings.Fields(flags), func(flag string) bool {
			if len(flag) == 2 {
				return arg[1] != '-' && strings.Contains(arg, flag[1:])
			}
			return len(name) > 2 && strings.HasPrefix(flag, name)
		})
	})
}

// printingSed matches the scripts that only choose lines, or substitute without the flags w and e.
var printingSed = lazy.Regexp(`^( *(` + sedAddress + `(,` + sedAddress + `)?)? *([pdq=]|s/` + sedPart + `/` + sedPart + `/[gip\d]*) *(;|$))+$`)

const sedAddress, sedPart = `(\d+|\$|\+\d+|/[^/\\\[\n]*/)`, `([^/\\\[\n]|\\.|\[[^/\]\n]+\])*`

// onlyReadsWith knows the programs that write only when their arguments say so.
func onlyReadsWith(program string, args, operands []string) bool {
	switch program {
	case "find":
		return !slices.ContainsFunc(args, func(arg string) bool {
			return isListed("-delete -exec -execdir -ok -okdir -fls -fprint -fprint0 -fprintf", arg)
		})
	case "rg":
		return !hasAnyFlag(args, "--pre --hostname-bin")
	case "fd":
		return !hasAnyFlag(args, "-x -X --exec --exec-batch")
	case "sort":
		return !hasAnyFlag(args, "-o --output --compress-program")
	case "tree":
		return !hasAnyFlag(args, "-o -R")
	case "file":
		return !hasAnyFlag(args, "-C --compile")
	case "uniq":
		return len(operands) < 2
	case "sed":
		return len(operands) > 0 && printingSed().MatchString(operands[0]) &&
			!slices.ContainsFunc(args, func(arg string) bool { return IsFlag(arg) && strings.Trim(arg[1:], "nEr") != "" })
	case "awk":
		return !slices.ContainsFunc(args, func(arg string) bool {
			return IsFlag(arg) && arg[1] != 'F' || strings.ContainsAny(arg, ">|@") || strings.Contains(arg, "system")
		})
	}
	return false
}

func gitOnlyReads(command string, args []string) bool {
	onlyFlags := func(allowed string) bool {
		return !slices.ContainsFunc(args, func(arg string) bool { return !isListed(allowed, arg) })
	}
	switch command {
	case "branch", "remote", "tag":
		return onlyFlags("-a -r -v -vv -l --all --list --show-current")
	case "stash", "worktree":
		return len(args) > 0 && args[0] == "list" && onlyFlags("list --porcelain")
	}
	return isListed(gitReaders, command) && !hasAnyFlag(args, "-O --output --ext-diff --open-files-in-pager")
}
