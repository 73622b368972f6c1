package checkpoint

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Beyond is what a task did that no checkpoint covers, and that an undo therefore leaves.
type Beyond struct {
	Moves []Move `json:"moves,omitempty"`
	// Left is the branch that was checked out before, if another is now.
	Left string `json:"left,omitempty"`
	// Stashes are the commits of those that it dropped.
	Stashes []string `json:"stashes,omitempty"`
	// Outside are the absolute paths that it named, and that have gone.
	Outside []Path `json:"outside,omitempty"`
}

// HasLoss reports whether any of it may have been somebody's only copy.
func (b Beyond) HasLoss() bool { return len(b.Stashes)+len(b.Outside) > 0 }

func (b Beyond) describeLoss() (parts []string) {
	gone := make([]Change, len(b.Outside))
	for i, path := range b.Outside {
		gone[i] = Change{Path: path, Before: State{Kind: File}}
	}
	parts = appendList(parts, "gone from outside the project, and in no checkpoint:", gone)
	const most = 20
	var ids []string
	for _, commit := range b.Stashes[:min(len(b.Stashes), most)] {
		ids = append(ids, fmt.Sprintf("%.10s", commit))
	}
	if more := len(b.Stashes) - most; more > 0 {
		ids = append(ids, fmt.Sprintf("and %d more that `git fsck` lists", more))
	}
	if len(ids) > 0 {
		parts = append(parts, fmt.Sprintf("dropped from the stash, which `git stash apply ID` brings back: %s", strings.Join(ids, ", ")))
	}
	return parts
}

// readStashes returns the stash's commits, the latest first, if a command's words may drop some. One
// that is popped is not lost, and other worktrees share the stash.
func readStashes(ctx context.Context, request Request) []string {
	if !slices.Contains(request.Branches, "drop") && !slices.Contains(request.Branches, "clear") {
		return nil
	}
	listed, _ := askGit(ctx, string(request.Root), "rev-list", "--walk-reflogs", "refs/stash", "--")
	return strings.Fields(listed)
}

// existingOutside expands patterns to what a command could destroy outside its root. Temporary files are no loss.
func existingOutside(patterns []Path) (found []Path) {
	const most = 200
	home, _ := os.UserHomeDir()
	isIn := func(path Path, folder string) bool { return folder != "" && path.within(Path(realPath(folder))) }
	for _, pattern := range patterns {
		if (isIn(pattern, os.TempDir()) || isIn(pattern, "/tmp")) && !isIn(pattern, home) {
			continue
		}
		matches, _ := filepath.Glob(string(pattern))
		for _, match := range matches[:min(len(matches), most-len(found))] {
			found = append(found, Path(match))
		}
	}
	slices.SortFunc(found, comparePaths)
	return slices.Compact(found)
}

func stillExists(path Path) bool {
	_, err := os.Lstat(string(path))
	return !isGone(err)
}
