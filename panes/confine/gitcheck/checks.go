package gitcheck

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// checks asks git, for each verb, what a call would change. A check may add arguments.
var checks = map[string]func(*call) error{
	"checkout": checkCheckout, "switch": checkCheckout, "restore": checkRestore, "reset": checkReset,
	"merge": checkMerge, "pull": checkPull, "rebase": checkRebase, "cherry-pick": checkPick, "revert": checkPick,
	"stash": checkStash, "clean": checkClean, "rm": checkRemove, "worktree": checkWorktree,
	"config": checkConfig, "remote": checkRemote, "push": checkPush,
}

// movesHead are the verbs whose work is reviewed afterwards.
var movesHead = map[string]bool{"checkout": true, "switch": true, "reset": true, "merge": true, "pull": true, "rebase": true, "cherry-pick": true, "revert": true}

func (c *call) check() error {
	if check := checks[c.verb]; check != nil {
		return check(c)
	}
	return nil
}

func (c *call) keepsWorktree() bool {
	return c.verb == "reset" && !c.has("--hard", "--merge", "--keep")
}

// refuseFiles fails if one of these files or folders is, holds or lies in a protected path.
func (c *call) refuseFiles(files []string) error {
	for _, file := range files {
		path := filepath.Join(c.root, file)
		for _, p := range c.protected {
			switch {
			case !within(path, p.Name) && !within(p.Name, path):
			case p.Kind == Hidden:
				return fmt.Errorf("it has to change %s, which the setting `hide` covers", p.Name)
			default:
				return fmt.Errorf("it has to change %s, which is protected", max(path, p.Name))
			}
		}
	}
	return nil
}

func checkCheckout(c *call) error {
	operands, paths := c.operands("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
	target, tracks := "", c.has("-t", "--track")
	if len(operands) > 0 {
		if target = c.commit(operands[0]); target == "" { // git then looks for a remote's branch of that name
			target, _, _ = strings.Cut(c.output("for-each-ref", "--format=%(objectname)", "refs/remotes/*/"+operands[0]), "\n")
			tracks = target != ""
		} else if c.has("-b", "-B", "-c", "-C", "--create", "--force-create") {
			tracks = tracks || strings.HasPrefix(c.output("rev-parse", "--symbolic-full-name", operands[0]), "refs/remotes/")
		}
		if target != "" {
			operands = operands[1:]
		}
	}
	if paths = append(operands, paths...); len(paths) > 0 {
		return c.refuseFiles(c.changed(slices.Concat(strings.Fields(target), []string{"--"}, paths)...))
	}
	if tracks && !c.has("--no-track") && !c.canRecordUpstream() {
		return c.refuseConfig("; it works with --no-track")
	}
	if c.has("-f", "--force", "--discard-changes") {
		return c.refuseFiles(c.changed(first(strings.Fields(target), "HEAD")))
	}
	if target == "" {
		return nil
	}
	return c.refuseFiles(c.changed("HEAD", target))
}

func checkRestore(c *call) error {
	staged := c.has("-S", "--staged")
	if staged && !c.has("-W", "--worktree") {
		return nil
	}
	source := c.value("-s", "--source")
	if source == "" && staged {
		source = "HEAD"
	}
	operands, paths := c.operands("-s", "--source")
	return c.refuseFiles(c.changed(slices.Concat(strings.Fields(source), []string{"--"}, operands, paths)...))
}

func checkReset(c *call) error {
	operands, _ := c.operands()
	switch target := first(operands, "HEAD"); {
	case c.keepsWorktree():
		return nil
	case c.has("--hard"):
		return c.refuseFiles(c.changed(target, "--"))
	default:
		return c.refuseFiles(c.changed("HEAD", target, "--"))
	}
}

// resumes reports whether the call goes on with, or gives up, what an earlier one began.
func (c *call) resumes() bool {
	return c.has("--continue", "--abort", "--quit", "--skip", "--edit-todo")
}

func checkMerge(c *call) error {
	if c.resumes() {
		return nil
	}
	operands, _ := c.operands("-m", "--message", "-F", "--file", "-s", "--strategy", "-X", "--strategy-option")
	if len(operands) == 0 {
		operands = []string{"@{upstream}"}
	}
	return c.refuseMerge(operands)
}

// refuseMerge checks the files that the other side has changed, except where HEAD has the same
// content already.
func (c *call) refuseMerge(others []string) error {
	for _, other := range others {
		different := c.changed("HEAD", other, "--")
		slices.Sort(different)
		incoming := slices.DeleteFunc(c.changed("HEAD..."+other, "--"), func(name string) bool {
			_, found := slices.BinarySearch(different, name)
			return !found
		})
		if err := c.refuseFiles(incoming); err != nil {
			return err
		}
	}
	return nil
}

// checkPull has to fetch to know what comes. It does so only if git tracks a protected file, since
// a fetch may ask for a password.
func checkPull(c *call) error {
	tracked := []string{"ls-files", "--"}
	for _, p := range c.protected {
		if within(p.Name, c.root) && !within(p.Name, c.common) {
			tracked = append(tracked, ":(literal)"+p.Name)
		}
	}
	if len(tracked) == 2 || c.output(tracked...) == "" {
		return nil
	}
	operands, _ := c.operands("-s", "--strategy", "-X", "--strategy-option", "--depth", "--deepen", "-j", "--jobs")
	c.output(append([]string{"fetch", "--quiet"}, operands...)...)
	return c.refuseMerge([]string{"FETCH_HEAD"})
}

// checkRebase looks at the base, which a rebase checks out first.
func checkRebase(c *call) error {
	if c.resumes() {
		return nil
	}
	operands, _ := c.operands("--onto", "-x", "--exec", "-s", "--strategy", "-X", "--strategy-option")
	base := first(strings.Fields(c.value("--onto")), first(operands, "@{upstream}"))
	isUpToDate := len(operands) < 2 && c.output("merge-base", "HEAD", base) == c.commit(base)
	if isUpToDate && !c.has("-f", "--force-rebase", "--no-ff", "--onto") {
		return nil // git keeps the commits that need no change
	}
	return c.refuseFiles(c.changed("HEAD", base, "--"))
}

func checkPick(c *call) error {
	operands, _ := c.operands("-m", "--mainline", "--strategy", "-X", "--strategy-option")
	if len(operands) == 0 {
		return nil
	}
	return c.refuseFiles(names(c.output(slices.Concat([]string{"log", "--no-walk", "--format=", "--name-only", "--no-renames", "-z"}, operands, []string{"--"})...)))
}

func checkStash(c *call) error {
	operands, paths := c.operands("-m", "--message")
	switch action := first(operands, "push"); action {
	case "pop", "apply":
		stash := first(operands[1:], "stash")
		if _, err := strconv.Atoi(stash); err == nil {
			stash = "stash@{" + stash + "}"
		}
		untracked := names(c.output("ls-tree", "-r", "--full-tree", "--name-only", "-z", stash+"^3"))
		return c.refuseFiles(append(c.changed(stash+"^", stash, "--"), untracked...))
	case "push", "save":
		if action == "push" && len(operands) > 0 {
			paths = append(operands[1:], paths...)
		}
		if paths = append([]string{"--"}, paths...); len(paths) == 1 {
			paths = append(paths, ":/")
		}
		files := c.changed(append([]string{"HEAD"}, paths...)...)
		if list := []string{"ls-files", "--others", "--full-name", "-z"}; c.has("-a", "--all") {
			files = append(files, names(c.output(append(list, paths...)...))...)
		} else if c.has("-u", "--include-untracked") {
			files = append(files, names(c.output(slices.Concat(list, []string{"--exclude-standard"}, paths)...))...)
		}
		return c.refuseFiles(files)
	}
	return nil
}

// checkClean keeps git off the placeholders, and then asks it what it would remove.
func checkClean(c *call) error {
	for _, p := range c.protected {
		if name, found := strings.CutPrefix(p.Name, c.root); found && p.Kind == Placeholder {
			if c.has("-X") { // which removes only what is ignored
				name = "!" + name + "/.gitignore"
			}
			c.args = append([]string{"-e", name}, c.args...)
		}
	}
	if c.has("-n", "--dry-run", "-i", "--interactive") {
		return nil
	}
	prefix := c.output("rev-parse", "--show-prefix")
	var files []string
	options, paths := c.args, []string(nil)
	if at := slices.Index(c.args, "--"); at >= 0 {
		options, paths = c.args[:at], c.args[at:]
	}
	// --dry-run comes first too, since a final -e that lacks its pattern would take the last for one.
	preview := slices.Concat([]string{"clean", "--dry-run"}, options, []string{"--dry-run", "--no-quiet"}, paths)
	for line := range strings.Lines(c.output(preview...)) {
		if name, found := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "Would remove "); found {
			if unquoted, err := strconv.Unquote(name); err == nil {
				name = unquoted
			}
			files = append(files, prefix+name)
		}
	}
	if err := c.refuseFiles(files); err != nil {
		return fmt.Errorf("%w; -e leaves a path out", err)
	}
	return nil
}

func checkRemove(c *call) error {
	operands, paths := c.operands()
	if paths = append(operands, paths...); len(paths) == 0 || c.has("--cached", "-n", "--dry-run") {
		return nil
	}
	return c.refuseFiles(names(c.output(append([]string{"ls-files", "--full-name", "-z", "--"}, paths...)...)))
}

// checkWorktree refuses to remove or move a worktree whose pointers are protected.
func checkWorktree(c *call) error {
	operands, _ := c.operands()
	if len(operands) < 2 || operands[0] != "remove" && operands[0] != "move" {
		return nil
	}
	gitDir := c.output("-C", operands[1], "rev-parse", "--absolute-git-dir")
	if name, err := filepath.Rel(c.root, gitDir); err == nil && gitDir != c.common {
		return c.refuseFiles([]string{name})
	}
	return nil
}

// canRecordUpstream reports whether git's config is writable, or a link to the sandbox's copy.
func (c *call) canRecordUpstream() bool {
	_, err := os.Readlink(c.common + "/config")
	return err == nil || c.refuseConfig("") == nil
}

func (c *call) refuseConfig(remedy string) error {
	if slices.ContainsFunc(c.protected, func(p Path) bool { return p.Name == c.common+"/config" }) {
		return fmt.Errorf("it has to change %s/config, which is protected%s", c.common, remedy)
	}
	return nil
}

func checkConfig(c *call) error {
	if c.has("--global", "--system", "-f", "--file", "--blob", "-l", "--list", "--get", "--get-all", "--get-regexp", "--get-urlmatch", "--get-color", "--get-colorbool") {
		return nil
	}
	operands, rest := c.operands("--type", "--default", "--comment")
	operands = append(operands, rest...)
	switch action := first(operands, "list"); {
	case action == "get", action == "list" && !c.has("-e", "--edit"):
		return nil
	case action == "set":
		operands = operands[1:]
	case len(operands) == 1 && !c.has("--unset", "--unset-all", "--remove-section"):
		return nil
	}
	// Husky and its like set the same value at each install.
	if len(operands) == 2 && !c.has("--add") && c.canRecordUpstream() && c.output("config", "--local", "--get", operands[0]) == operands[1] {
		return nil
	}
	return c.refuseConfig("; `git -c NAME=VALUE` sets a value for one command")
}

func checkRemote(c *call) error {
	if operands, _ := c.operands(); slices.Contains([]string{"add", "rename", "remove", "rm", "set-url", "set-branches"}, first(operands, "")) {
		return c.refuseConfig("")
	}
	return nil
}

func checkPush(c *call) error {
	if c.has("-u", "--set-upstream") && !c.canRecordUpstream() {
		return c.refuseConfig("; it works without -u")
	}
	return nil
}
