package rules

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/prompts/lazy"
)

// isGitCommand reports whether a word is one of git's own commands, which no alias can replace.
func isGitCommand(word string) bool {
	const own = " add am apply archive bisect blame branch bundle cat-file check-ignore checkout cherry cherry-pick clean clone commit config describe diff" +
		" fetch for-each-ref format-patch fsck gc grep help init log ls-files ls-remote ls-tree merge merge-base mv notes prune pull push range-diff rebase" +
		" reflog remote reset restore rev-list rev-parse revert rm shortlog show show-ref sparse-checkout stage stash status submodule switch symbolic-ref" +
		" tag update-index update-ref version worktree "
	return strings.Contains(own, " "+word+" ")
}

var gitAliasName = lazy.Regexp(`^[\w-]{1,64}$`)

// git follows git's aliases: those of the person's settings, and those that the script sets.
func (s *scanner) git(args []string, stdin string) {
	at := subcommandIndex("git", args)
	if at == len(args) {
		return
	}
	dir := s.dir
	for i, arg := range args {
		setting, isAlias := strings.CutPrefix(arg, "alias.")
		switch name, text, joined := strings.Cut(setting, "="); {
		case i > 0 && i < at && args[i-1] == "-C":
			dir = s.path(arg)
		case isAlias && joined && i < at:
			s.gitAliases[name] = text
		case isAlias && args[at] == "config" && i+1 < len(args):
			s.gitAliases[name] = args[i+1]
		}
	}
	name, rest := args[at], args[at+1:]
	if isGitCommand(name) || !gitAliasName().MatchString(name) {
		return
	}
	s.once("git "+name, func() {
		text := s.gitAlias(name, dir)
		if script, isShell := strings.CutPrefix(text, "!"); isShell {
			s.inSubshell(func() { s.withArguments(rest, func() { s.script(strings.TrimRight(script, "; \n")+` "$@"`, stdin) }) })
		} else if words, _ := shellcmd.Fields(text); len(words) > 0 {
			s.run(slices.Concat([]string{"git"}, args[:at], words, rest), stdin)
		}
	})
}

// gitAlias asks git itself, which knows all its files and their includes.
func (s *scanner) gitAlias(name, dir string) string {
	const lookupWork = maxWork / 64
	text, known := s.gitAliases[name]
	if known || dir == "" || s.elsewhere || !s.judge.strict || !s.spend(lookupWork) {
		return text
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	lookup := exec.CommandContext(ctx, "git", "config", "--get", "alias."+name)
	if info, err := os.Stat(dir); err == nil && info.IsDir() { // the script may be about to make it
		lookup.Dir = dir
	}
	out, _ := lookup.Output() // it fails where there is no such alias
	if ctx.Err() != nil {
		s.err, s.work = errors.New("git did not tell its aliases in time"), maxWork+1
	}
	s.gitAliases[name] = strings.TrimSpace(string(out))
	return s.gitAliases[name]
}
