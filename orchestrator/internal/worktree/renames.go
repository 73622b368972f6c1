package worktree

import (
	"context"
	"slices"
	"strings"
)

// FollowBranches updates the worktree after its branch or its base was renamed, as by `git branch -m`.
func (w *Worktree) FollowBranches(ctx context.Context) {
	w.Base, w.Branch = w.presentName(ctx, w.Base), strings.TrimPrefix(w.presentName(ctx, w.ref()), "refs/heads/")
}

// presentName finds a branch that has gone by the reflog, which git moves with it.
func (w *Worktree) presentName(ctx context.Context, ref string) string {
	if !strings.HasPrefix(ref, "refs/heads/") || w.commitOf(ctx, w.Repository, ref) != "" {
		return ref
	}
	entries, _ := w.git(ctx, w.Repository, "log", "--walk-reflogs", "--branches", "--no-show-signature", "--format=%gD",
		"--fixed-strings", "--grep-reflog=Branch: renamed "+ref+" to ")
	var names []string
	for entry := range strings.FieldsSeq(entries) {
		name, _, _ := strings.Cut(entry, "@{")
		names = append(names, "refs/heads/"+strings.TrimPrefix(name, "refs/heads/"))
	}
	if slices.Sort(names); len(slices.Compact(names)) != 1 { // none, or the name was used again
		return ref
	}
	return names[0]
}
