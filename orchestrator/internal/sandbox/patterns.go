package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuemux/panes/confine"
)

// finder turns the entries of a list of paths into the paths that they name now.
type finder struct {
	home, project string
	// trees holds, by folder, the folders in and below it. So a tree is walked
	// once for each command, however many patterns there are.
	trees map[string][]*listing
}

// found is what a list of entries names.
type found struct {
	paths, excepted []string
	// names holds, by folder, the patterns that a new file there could match.
	names map[string][]string
}

// find reads entries as .gitignore does: a pattern without a slash matches at
// any depth of the project, and "!" excepts what the others match. A plain path
// is only itself, and need not exist.
func (f *finder) find(entries []string) (found, error) {
	all := found{names: map[string][]string{}}
	excepted := map[string]bool{}
	for _, entry := range entries {
		entry, excepts := strings.CutPrefix(entry, "!")
		dir, pattern, err := f.split(entry)
		if err != nil {
			return all, err
		}
		paths, folders := f.match(dir, pattern)
		for _, path := range paths {
			if excepts {
				excepted[path], all.excepted = true, append(all.excepted, path)
				folder := realPath(filepath.Dir(path))
				all.names[folder] = append(all.names[folder], "!"+filepath.Base(path))
			} else {
				all.paths = append(all.paths, path)
			}
		}
		for _, folder := range folders {
			if folder = realPath(folder); !excepts {
				all.names[folder] = append(all.names[folder], pattern[len(pattern)-1])
			}
		}
	}
	all.paths = slices.DeleteFunc(all.paths, func(path string) bool { return excepted[path] })
	return all, nil
}

// split returns the folder from which an entry starts, and its steps from there. Variables are
// expanded from the server's environment, because the agent can set the command's.
func (f *finder) split(entry string) (dir string, steps []string, err error) {
	text := entry
	if _, missing := os.Lstat(expand(entry, f.home, f.project)); missing != nil {
		text = os.Expand(entry, func(name string) string {
			value := os.Getenv(name)
			if value == "" && strings.HasPrefix(entry, "$") {
				err = fmt.Errorf("the path %q names $%s, which is not set for cuemux", entry, name)
			} else if value == "" {
				return "$" + name
			}
			return value
		})
	}
	text = filepath.Clean(text)
	for strings.HasSuffix(text, "/**") {
		text = filepath.Dir(text)
	}
	switch {
	case !hasWildcard(text):
		return expand(text, f.home, f.project), nil, err
	case strings.HasPrefix(text, "~/"):
		return f.home, strings.Split(text[2:], "/"), err
	case filepath.IsAbs(text):
		return "/", strings.Split(text[1:], "/"), err
	case !strings.Contains(strings.TrimSuffix(entry, "/"), "/"):
		return f.project, []string{"**", text}, err
	}
	return f.project, strings.Split(text, "/"), err
}

func hasWildcard(text string) bool { return strings.ContainsAny(text, `*?[\`) }

// match returns the paths that the steps lead to, and the folders in which a
// further match is likely to appear.
func (f *finder) match(dir string, steps []string) (paths, folders []string) {
	for len(steps) > 0 && !hasWildcard(steps[0]) {
		dir, steps = filepath.Join(dir, steps[0]), steps[1:]
	}
	if len(steps) == 0 || len(steps) == 1 && steps[0] == "**" {
		return []string{dir}, nil
	}
	var places []*listing
	if steps[0] != "**" {
		places = []*listing{list(dir)}
	} else if places, steps = f.tree(dir), steps[1:]; steps[0] == "**" {
		return f.match(dir, steps)
	}
	for i, place := range places {
		before := len(paths)
		for _, name := range place.names {
			// A name such as [id] also stands for itself.
			if matches, _ := filepath.Match(steps[0], name); matches || name == steps[0] {
				deeper, their := f.match(filepath.Join(place.dir, name), steps[1:])
				paths, folders = append(paths, deeper...), append(folders, their...)
			}
		}
		if len(steps) == 1 && (i == 0 || len(paths) > before) {
			folders = append(folders, place.dir)
		}
	}
	return paths, folders
}

// tree returns a folder and those below it, without dependencies and caches. A folder above the
// project, or one that holds the home folder, is too large to walk: only the folder itself and the
// project's tree are returned.
func (f *finder) tree(dir string) []*listing {
	if known, ok := f.trees[dir]; ok {
		return known
	}
	tree := []*listing{list(dir)}
	switch {
	case dir != f.project && confine.Within(f.project, dir):
		tree = append(tree, f.tree(f.project)...)
	case !confine.Within(f.home, dir):
		for i := 0; i < len(tree); i++ {
			for _, name := range tree[i].folders {
				if name == ".git" || name == "node_modules" {
					continue
				}
				if inner := list(filepath.Join(tree[i].dir, name)); !inner.has("pyvenv.cfg") && !inner.has("CACHEDIR.TAG") {
					tree = append(tree, inner)
				}
			}
		}
	}
	if f.trees == nil {
		f.trees = map[string][]*listing{}
	}
	f.trees[dir] = tree
	return tree
}

// expand makes a path absolute. A relative one is in the project.
func expand(path, home, project string) string {
	switch {
	case path == "~" || strings.HasPrefix(path, "~/"):
		return filepath.Join(home, path[1:])
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(project, path)
}
