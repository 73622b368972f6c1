package checkpoint

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Loss describes the uncommitted work that the task destroyed: files that it deleted, emptied or
// put back to a commit's version, and whose content is neither in git nor at another path.
func (s Store) Loss(ctx context.Context, r Record) string {
	moved := map[Hash]bool{}
	for _, change := range r.Changes {
		moved[change.After.Hash] = change.After.Hash != Hash{}
	}
	var unheld, suspects, lost []Change
	for _, change := range withoutByproducts(r.Changes) {
		switch {
		case change.Unsure, change.MovedTo != "", change.Ignored && isGenerated(change):
		case change.lost() && !change.grew():
			unheld = append(unheld, change)
		case change.Before.Kind == File && change.Before.Size > 0 && change.Before.held() && !moved[change.Before.Hash]:
			suspects = append(suspects, change)
		}
	}
	committed := committedBlobs(ctx, r, suspects)
	inGit := func(state State) bool {
		content, err := s.objects().read(state)
		return err == nil && len(committed) > 0 && slices.ContainsFunc(blobNames(content), func(name string) bool { return committed[name] })
	}
	for _, change := range suspects {
		discarded := change.After.Kind != File || change.After.Size == 0 || inGit(change.After)
		if discarded && !inGit(change.Before) {
			lost = append(lost, change)
		}
	}
	parts := appendList(appendList(nil, "destroyed, and in no checkpoint:", unheld), "uncommitted work was discarded in", lost)
	return strings.Join(append(parts, Beyond{Stashes: r.Stashes}.describeLoss()...), "; ")
}

// isGenerated reports whether a path is in a folder that builds fill.
func isGenerated(change Change) bool {
	return slices.ContainsFunc(strings.Fields(generated+"build/ dist/ target/ out/ coverage/"), func(folder string) bool {
		return strings.Contains("/"+string(change.Path)+"/", "/"+folder)
	})
}

// committedBlobs returns the ids of git's blobs for the changed paths: in the commit from before
// the task, in HEAD and in the stash.
func committedBlobs(ctx context.Context, r Record, changes []Change) map[string]bool {
	blobs := map[string]bool{}
	if r.Head == "" || len(changes) == 0 {
		return blobs
	}
	const mostArguments = 200 // beyond that, the whole tree is listed
	paths := []string{"--"}
	for i := 0; i < len(changes) && len(changes) <= mostArguments; i++ {
		paths = append(paths, string(changes[i].Path))
	}
	for _, commit := range []string{r.Head, "HEAD", "refs/stash", "refs/stash^3"} {
		listed, _ := askGit(ctx, string(r.Root), append([]string{"ls-tree", "-r", "-z", commit}, paths...)...)
		for entry := range strings.SplitSeq(listed, "\x00") {
			if fields := strings.Fields(entry); len(fields) > 2 {
				blobs[fields[2]] = true
			}
		}
	}
	return blobs
}

// blobNames returns the ids that git could give this content: SHA-1 and SHA-256, with and without
// autocrlf.
func blobNames(content string) (names []string) {
	for _, text := range slices.Compact([]string{content, strings.ReplaceAll(content, "\r\n", "\n")}) {
		blob := fmt.Appendf(nil, "blob %d\x00%s", len(text), text)
		names = append(names, fmt.Sprintf("%x", sha1.Sum(blob)), fmt.Sprintf("%x", sha256.Sum256(blob)))
	}
	return names
}
