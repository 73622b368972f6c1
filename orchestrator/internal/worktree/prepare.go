package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuemux/store/textfile"
)

// includeFile names, in the syntax of .gitignore, the ignored files that a new
// worktree gets a copy of. Claude Code reads the same file.
const includeFile = ".worktreeinclude"

// prepare adds what a checkout alone does not bring, and says what is still missing.
func (w *Worktree) prepare(ctx context.Context) (notes []string) {
	notes = w.cloneSubmodules(ctx, w.Repository, w.Path)
	names, err := w.included(ctx)
	if err == nil {
		// Some folders ignore themselves, as Husky's does, so their rules go first.
		err = w.copyIn(ctx, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isIgnoreFile(name) }))
		// A file that this branch does not ignore would soon be committed, secrets and all.
		err = cmp.Or(err, w.copyIn(ctx, w.ignoredOf(ctx, w.Path, slices.DeleteFunc(names, isIgnoreFile))))
	}
	if err != nil {
		notes = append(notes, fmt.Sprintf("not all that %s names was copied: %.300s", includeFile, err))
	}
	return notes
}

// MissingIgnored returns a note on the ignored files that the main checkout has
// and the worktree does not, if there are any.
func (w *Worktree) MissingIgnored(ctx context.Context) []string {
	missing := w.missingIgnored(ctx)
	if len(missing) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the worktree lacks the ignored %s; make what it needs with setup, or name it in %s", summary(missing), includeFile)}
}

func isIgnoreFile(name string) bool { return filepath.Base(name) == ".gitignore" }

// included returns the ignored files of the main checkout that a worktree gets.
func (w *Worktree) included(ctx context.Context) ([]string, error) {
	patterns, err := textfile.Read(filepath.Join(w.Repository, includeFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// Husky keeps hooks in an ignored folder. Without it, commits silently skip them.
	if hooks, _ := w.git(ctx, w.Repository, "config", "core.hooksPath"); filepath.IsLocal(hooks) && !strings.HasPrefix(hooks, "~") {
		patterns = fmt.Appendf(patterns, "\n/%s/\n", filepath.Clean(hooks))
	}
	if len(patterns) == 0 {
		return nil, nil
	}
	// git needs a regular file, and reads only UTF-8.
	decoded, err := os.CreateTemp("", "cuemux-include")
	if err != nil {
		return nil, err
	}
	defer os.Remove(decoded.Name())
	if _, err := decoded.Write(patterns); errors.Join(err, decoded.Close()) != nil {
		return nil, fmt.Errorf("cannot write %s", decoded.Name())
	}
	names, err := w.list(ctx, w.Repository, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+decoded.Name(), "--", ":!"+folderName)
	// A name that ends in a slash is another repository.
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "/") })
	return w.ignoredOf(ctx, w.Repository, names), err
}

// ignoredOf returns those of the names that the checkout in dir ignores.
func (g Git) ignoredOf(ctx context.Context, dir string, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	output, _ := invocation{Git: g, dir: dir, stdin: strings.Join(names, "\x00")}.run(ctx, "check-ignore", "-z", "--stdin")
	return splitNUL(output)
}

// copyIn copies files from the main checkout. It goes on after a failure, and returns the first.
func (w *Worktree) copyIn(ctx context.Context, names []string) (failure error) {
	// Through a Root, a symbolic link on the branch cannot lead a copy out of the worktree.
	root, err := os.OpenRoot(w.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		failure = cmp.Or(failure, w.copyOne(root, name))
	}
	return failure
}

func (w *Worktree) copyOne(root *os.Root, name string) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	if target, isLink := w.linkTarget(name); isLink {
		return root.Symlink(target, name)
	}
	from, err := os.Open(filepath.Join(w.Repository, name))
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	to, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// linkTarget returns where the copy of a symbolic link must point. A relative
// link that leaves the repository becomes absolute.
func (w *Worktree) linkTarget(name string) (target string, isLink bool) {
	target, err := os.Readlink(filepath.Join(w.Repository, name))
	if within := filepath.Join(filepath.Dir(name), target); err == nil && !filepath.IsAbs(target) && !filepath.IsLocal(within) {
		target = filepath.Join(w.Repository, within)
	}
	return target, err == nil
}

// missingIgnored returns the ignored files and folders of the main checkout that
// the worktree does not have, the shallowest first.
func (w *Worktree) missingIgnored(ctx context.Context) []string {
	names, _ := w.list(ctx, w.Repository, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	names = slices.DeleteFunc(names, func(name string) bool {
		litter := slices.Contains([]string{".DS_Store", "__pycache__", ".idea"}, filepath.Base(name))
		return litter || strings.HasPrefix(name, folderName+"/") || exists(filepath.Join(w.Path, name))
	})
	depth := func(name string) int { return strings.Count(filepath.Clean(name), "/") }
	slices.SortStableFunc(names, func(a, b string) int { return depth(a) - depth(b) })
	return names
}
