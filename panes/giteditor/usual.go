package giteditor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuemux/panes/proc"
)

const rebaseList = "git-rebase-todo"

// isUsualAnswer reports whether people save this file as git prepared it. The
// arguments are those of the git commands that want it edited.
func isUsualAnswer(path string, arguments []string) bool {
	given := func(words ...string) bool {
		return slices.ContainsFunc(arguments, func(argument string) bool {
			name, _, _ := strings.Cut(argument, "=")
			return slices.Contains(words, name)
		})
	}
	gitDir := filepath.Dir(path)
	switch filepath.Base(path) {
	case rebaseList: // rebase.autoSquash shows only in the list
		return given("--autosquash") || !given("--edit-todo") && slices.ContainsFunc(steps(path), isSquash)
	case "MERGE_MSG", "SQUASH_MSG":
		return true
	case "COMMIT_EDITMSG":
		if done := steps(gitDir + "/rebase-merge/done"); len(done) > 0 && slices.Contains([]string{"reword", "r"}, done[len(done)-1]) {
			return false
		}
		// A commit that concludes one of these has its message already.
		concludes := slices.ContainsFunc([]string{"MERGE_HEAD", "SQUASH_MSG", "REVERT_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"}, func(name string) bool {
			_, err := os.Stat(filepath.Join(gitDir, name))
			return err == nil && (name != "REBASE_HEAD" || len(steps(gitDir+"/MERGE_MSG")) > 0)
		})
		return given("--amend", "--continue", "--squash", "rebase", "revert", "merge", "pull") || concludes && !given("cherry-pick")
	}
	return false
}

func isSquash(step string) bool { return step == "fixup" || step == "squash" }

// steps returns the first word of each line of a file, comments aside.
func steps(path string) (words []string) {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); len(fields) > 0 && !strings.HasPrefix(line, "#") {
			words = append(words, fields[0])
		}
	}
	return words
}

// gitArguments returns the arguments of the git that started this editor, and of
// the gits that directly started that one, as a rebase starts a commit.
func gitArguments() (arguments []string) {
	const shellsBetween = 2
	for depth, ancestor := range proc.Ancestors(os.Getpid()) {
		if strings.HasPrefix(ancestor.Name, "git") {
			arguments = append(arguments, proc.Args(ancestor.PID)...)
		} else if len(arguments) > 0 || depth >= shellsBetween {
			break
		}
	}
	return arguments
}
