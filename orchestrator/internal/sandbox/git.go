package sandbox

import (
	"os"
	"path/filepath"
	"strings"

	"cuemux/panes/confine"
	"cuemux/prompts/lazy"
	"cuemux/store/textfile"
)

// addRepository lets a command commit, without changing what git runs. The
// repository's folder may lie outside the project, as a linked worktree's does.
// A command whose folder is in another worktree of that repository may write there.
func addRepository(plan *confine.Plan, project, dir string, clients ClientFiles) {
	root, common := repositoryOf(project)
	if common == "" {
		return
	}
	plan.Write = append(plan.Write, common)
	roots := []string{root}
	// The main worktree is left out: a worker in a linked one must not change it.
	if other, its := repositoryOf(realPath(dir)); its == common && other != root && other != filepath.Dir(common) {
		plan.Write, roots = append(plan.Write, other), append(roots, other)
		protectProject(plan, other, clients)
	}
	protectGitFolder(plan, common)
	home := os.Getenv("HOME")
	hooks, included := readConfigs(home, common+"/config", home+"/.gitconfig", home+"/.config/git/config", "/etc/gitconfig")
	plan.ReadOnly = append(plan.ReadOnly, included...)
	for _, root := range roots {
		if root+"/.git" != common {
			plan.ReadOnly = append(plan.ReadOnly, root+"/.git")
		}
		for _, folder := range hooks {
			// Husky's hooks in .husky/_ run the scripts in .husky.
			plan.ReadOnly = append(plan.ReadOnly, strings.TrimSuffix(expand(folder, home, root), "/_"))
		}
	}
	for _, worktree := range folders(common + "/worktrees") {
		plan.ReadOnly = append(plan.ReadOnly, under(worktree, "commondir", "gitdir", "config.worktree")...)
	}
}

// protectGitFolder also protects the folders of submodules.
func protectGitFolder(plan *confine.Plan, dir string) {
	plan.ReadOnly = append(plan.ReadOnly, under(dir, "config", "config.worktree")...)
	plan.GitConfigs = append(plan.GitConfigs, dir+"/config")
	plan.Reserved = append(plan.Reserved, dir+"/hooks")
	// A commondir file would make git take its config and hooks from another folder.
	plan.Forbidden = append(plan.Forbidden, dir+"/commondir")
	protectModules(plan, dir+"/modules")
}

// protectModules protects each submodule's git folder below dir. It recurses, since a submodule's
// name may hold slashes.
func protectModules(plan *confine.Plan, dir string) {
	for _, module := range folders(dir) {
		if _, err := os.Lstat(module + "/HEAD"); err == nil {
			protectGitFolder(plan, module)
		} else {
			protectModules(plan, module)
		}
	}
}

// repositoryOf returns the root of the worktree that holds a folder, and the
// repository's common folder. That is "" if there is none that can be trusted.
func repositoryOf(dir string) (root, common string) {
	for root = dir; root != filepath.Dir(root); root = filepath.Dir(root) {
		info, err := os.Lstat(root + "/.git")
		if err != nil {
			continue
		}
		if info.IsDir() {
			if entries, err := os.ReadDir(root + "/.git"); err == nil && len(entries) == 0 {
				continue // Codex's sandbox leaves an empty one in /tmp.
			}
			return root, root + "/.git"
		}
		// A command can write a .git file, but not the pointer back to it.
		gitDir := follow(root, strings.TrimPrefix(readSmall(root+"/.git"), "gitdir:"))
		if filepath.Base(filepath.Dir(gitDir)) == "worktrees" && follow(gitDir, readSmall(gitDir+"/gitdir")) == root+"/.git" {
			// Its commondir file is not read: a forged one could name any folder.
			return root, filepath.Dir(filepath.Dir(gitDir))
		}
		if back := coreWorktree().FindStringSubmatch(readSmall(gitDir + "/config")); back != nil && follow(gitDir, back[1]) == root {
			return root, gitDir // a submodule
		}
		break
	}
	return "", ""
}

var coreWorktree = lazy.Regexp(`(?im)^\s*worktree\s*=\s*"?([^"\r\n]+)`)

// follow returns the real path that one of git's pointers in dir names.
func follow(dir, pointer string) string {
	if pointer = strings.TrimSpace(pointer); !filepath.IsAbs(pointer) {
		pointer = filepath.Join(dir, pointer)
	}
	return realPath(pointer)
}

// readSmall returns the start of a file that a confined command may have replaced.
func readSmall(path string) string { return textfile.ReadStart(path, 1<<20) }

func folders(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
