package checkpoint

import (
	"bufio"
	"context"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// branches says where a repository's branches are.
type branches struct {
	// Current is the branch that is checked out, or "HEAD" if none is.
	Current string            `json:"current,omitempty"`
	At      map[string]string `json:"at,omitempty"`
}

// readBranches reads git's files, since starting git would cost more than most commands.
func readBranches(ctx context.Context, dir string) branches {
	const heads = "refs/heads/"
	own, common := gitFolders(checkoutOf(dir))
	if own == "" {
		return branches{}
	}
	found := branches{Current: "HEAD", At: map[string]string{}}
	head := strings.TrimSpace(readSmall(filepath.Join(own, "HEAD")))
	readPacked := func(lines io.Reader) {
		for scanner := bufio.NewScanner(lines); scanner.Scan(); {
			commit, ref, _ := strings.Cut(scanner.Text(), " ")
			if name, isBranch := strings.CutPrefix(ref, heads); isBranch {
				found.At[name] = commit
			}
		}
	}
	if head == "ref: "+heads+".invalid" { // the refs are in a reftable
		listed, _ := askGit(ctx, dir, "for-each-ref", "--format=%(objectname) %(refname)", heads)
		readPacked(strings.NewReader(listed))
		head, _ = askGit(ctx, dir, "symbolic-ref", "HEAD")
		found.Current = strings.TrimPrefix(strings.TrimSpace(head), heads)
		return found
	}
	readPacked(strings.NewReader(readSmall(filepath.Join(common, "packed-refs"))))
	loose := filepath.Join(common, heads)
	_ = filepath.WalkDir(loose, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasSuffix(path, ".lock") {
			found.At[path[len(loose)+1:]] = strings.TrimSpace(readSmall(path))
		}
		return nil
	})
	if name, onBranch := strings.CutPrefix(head, "ref: "+heads); onBranch {
		found.Current = name
	} else {
		found.At["HEAD"] = head
	}
	for name, commit := range found.At {
		if len(commit) < 40 || strings.Trim(commit, "0123456789abcdef") != "" {
			delete(found.At, name)
		}
	}
	return found
}

// Move is a branch that a command moved, or deleted if To is empty.
type Move struct {
	Branch string `json:"branch"`
	From   string `json:"from"`
	To     string `json:"to,omitempty"`
}

// movesSince returns the branches that have moved. It ignores those that are neither checked out
// nor named in the command's words, since other worktrees move them at any time.
func (now branches) movesSince(before branches, words []string) (moves []Move) {
	if now.Current == "" {
		return nil
	}
	for name, from := range before.At {
		concerned := name == now.Current || name != "HEAD" && (name == before.Current || slices.Contains(words, name))
		renamed := name == before.Current && now.At[name] == "" && before.At[now.Current] == "" && now.At[now.Current] == from
		if concerned && !renamed && now.At[name] != from {
			moves = append(moves, Move{name, from, now.At[name]})
		}
	}
	slices.SortFunc(moves, func(a, b Move) int { return strings.Compare(a.Branch, b.Branch) })
	return moves
}
