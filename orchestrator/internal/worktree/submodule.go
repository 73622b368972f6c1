package worktree

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
)

// submodule is an entry of .gitmodules.
type submodule struct{ name, path string }

func (g Git) submodulesOf(ctx context.Context, dir string) (found []submodule) {
	if !exists(filepath.Join(dir, ".gitmodules")) {
		return nil
	}
	entries, _ := g.list(ctx, dir, "config", "-z", "--file", ".gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	for _, entry := range entries {
		if key, path, _ := strings.Cut(entry, "\n"); filepath.IsLocal(path) && filepath.Clean(path) != "." {
			found = append(found, submodule{strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path"), path})
		}
	}
	return found
}

func isCheckout(dir string) bool { return exists(filepath.Join(dir, ".git")) }

// cloneSubmodules gives the checkout in dir the submodules that the one in source
// has. It clones them from there, which needs no network and no sign-in.
func (g Git) cloneSubmodules(ctx context.Context, source, dir string) (notes []string) {
	for _, module := range g.submodulesOf(ctx, dir) {
		from, to := filepath.Join(source, module.path), filepath.Join(dir, module.path)
		if !isCheckout(from) {
			notes = append(notes, fmt.Sprintf("the submodule %s is empty, as in the main checkout", module.path))
			continue
		}
		local := invocation{Git: g, dir: dir, env: []string{
			"GIT_LITERAL_PATHSPECS=1", "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=2",
			"GIT_CONFIG_KEY_0=submodule." + module.name + ".url", "GIT_CONFIG_VALUE_0=" + from,
			"GIT_CONFIG_KEY_1=submodule." + module.name + ".active", "GIT_CONFIG_VALUE_1=true",
		}}
		_, err := local.run(ctx, "submodule", "update", "--checkout", "--", module.path)
		if origin, _ := g.git(ctx, from, "config", "remote.origin.url"); origin != "" && isCheckout(to) {
			_, _ = g.git(ctx, to, "config", "remote.origin.url", origin)
		}
		if err != nil {
			notes = append(notes, fmt.Sprintf("the submodule %s is not checked out (%v); `git submodule update` there fetches it", module.path, err))
			continue
		}
		notes = append(notes, g.cloneSubmodules(ctx, from, to)...)
	}
	return notes
}

// modulesFolder returns where git keeps the repositories of a checkout's submodules.
func (g Git) modulesFolder(ctx context.Context, dir string) (string, error) {
	gitDir, err := g.git(ctx, dir, "rev-parse", "--absolute-git-dir")
	return filepath.Join(gitDir, "modules"), err
}

// unsavedSubmodule returns the name of a submodule with commits that no remote
// and no main checkout has, or "". A worktree's submodules are repositories of
// their own, which are deleted with it.
func (w *Worktree) unsavedSubmodule(ctx context.Context, modules string) (name string, err error) {
	mainModules, err := w.modulesFolder(ctx, w.Repository)
	if err != nil {
		return "", err
	}
	err = filepath.WalkDir(modules, func(path string, entry fs.DirEntry, err error) error {
		repository := filepath.Dir(path)
		if err != nil || entry.Name() != "objects" || !exists(filepath.Join(repository, "HEAD")) {
			return err
		}
		relative, _ := filepath.Rel(modules, repository)
		// The work tree that the repository's config names may be gone.
		in := func(gitDir string) invocation {
			return invocation{Git: w.Git, dir: w.Path, env: []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + w.Path}}
		}
		unpushed, err := in(repository).run(ctx, "rev-list", "--all", "--not", "--remotes")
		if err != nil {
			return err
		}
		if unpushed != "" {
			main := in(filepath.Join(mainModules, relative))
			main.stdin = unpushed + "\n"
			if found, err := main.run(ctx, "cat-file", "--batch-check"); err != nil || strings.Contains(found, " missing") {
				name = relative
				return fs.SkipAll
			}
		}
		return fs.SkipDir
	})
	return name, err
}
