package rules

import (
	"slices"
	"strings"

	"cuemux/orchestrator/internal/shellcmd"
)

// command is a simple command, without quotes or redirections.
type command struct {
	// program and args use the usual names of the program and its subcommand. Prose, such as a commit
	// message, is replaced by "…".
	program string
	args    []string
	// flags has each of the flags in every spelling that is known.
	flags []string
	// written joins the words as they are. text is the same without messages, and
	// bare is text without the program's folder.
	written, text, bare string
	// assigns and input are the variables in front of it, and its standard input.
	assigns, input string
	// guessed means that these words follow a program which may or may not run them.
	guessed bool
}

func newCommand(words []string) *command {
	name := shellcmd.ProgramName(words[0])
	args := withoutMessages(name, words[1:])
	c := &command{written: strings.Join(words, " ")}
	c.text = strings.Join(slices.Concat(words[:1], args), " ")
	c.bare = name + c.text[len(words[0]):]
	c.program, c.args = usualNames(name, args)
	c.flags = allSpellings(c.program, c.args)
	return c
}

// messageFlags lists the flags whose value is prose. What it mentions is not run.
var messageFlags = map[string]string{
	"git": "-m --message --grep",
	"gh":  "-t --title -b --body --notes",
	"hg":  "-m --message",
	"jj":  "-m --message",
	"svn": "-m --message",
}

func withoutMessages(program string, args []string) []string {
	flags := messageFlags[program]
	// In these subcommands of git, -m is not followed by a message.
	if flags == "" || program == "git" && slices.Contains([]string{"branch", "checkout", "switch", "restore", "rebase", "show", "diff"}, subcommandOf(program, args)) {
		return args
	}
	args = slices.Clone(args)
	for i := 0; i < len(args); i++ {
		switch flag, _, joined := strings.Cut(args[i], "="); {
		case strings.HasPrefix(flag, "-m") && len(args[i]) > 2 && program != "gh":
			args[i] = "-m…"
		case !shellcmd.IsFlag(flag) || !shellcmd.ListsFlag(flags, flag):
		case joined:
			args[i] = flag + "=…"
		case i+1 < len(args):
			i++
			args[i] = "…"
		}
	}
	return args
}

// subcommandIndex returns the position of the first operand, or len(args).
func subcommandIndex(program string, args []string) int {
	for i, arg := range args {
		isValue := i > 0 && shellcmd.IsFlag(args[i-1]) && slices.Contains(strings.Fields(globalValued[program]), args[i-1])
		if !shellcmd.IsFlag(arg) && !isValue && !isUnknown(arg) {
			return i
		}
	}
	return len(args)
}

func subcommandOf(program string, args []string) string {
	if at := subcommandIndex(program, args); at < len(args) {
		return args[at]
	}
	return ""
}

// isUnknown reports whether a word is a variable or a substitution with no known value.
func isUnknown(word string) bool { return strings.HasPrefix(word, "$") && !strings.Contains(word, "/") }
