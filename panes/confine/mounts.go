package confine

import (
	"cmp"
	"path/filepath"
	"slices"
)

// access is what a command may do with a path. If a path has several, the greatest wins.
type access int

const (
	writable access = iota
	readOnly
	hidden
	// shown is read-only, and counts only inside what is hidden.
	shown
)

// mount gives a path, and all below it, an access.
type mount struct {
	path   string
	access access
	// holdsOthers says that later mounts lie at or below the path.
	holdsOthers bool
	// pins says that the mount changes no access, and only keeps a folder from being renamed.
	pins bool
}

// mountsOf returns the plan's paths, outer ones first, without those that change
// nothing. resolve gives a path's real name, or "" to leave it out.
func mountsOf(plan Plan, resolve func(string) string) []mount {
	var wanted []mount
	for kind, paths := range [][]string{writable: plan.Write, readOnly: slices.Concat(plan.ReadOnly, plan.Reserved), hidden: plan.Hide, shown: plan.Show} {
		for _, path := range paths {
			if path = resolve(path); path != "" {
				wanted = append(wanted, mount{path: path, access: access(kind)})
			}
		}
	}
	slices.SortFunc(wanted, func(a, b mount) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.access, b.access)) })
	var mounts []mount
	latest := map[string]int{} // the index of the last mount on each path
	add := func(m mount) { latest[m.path], mounts = len(mounts), append(mounts, m) }
	for _, m := range wanted {
		outer := &mount{path: "/", access: readOnly}
		for dir := m.path; ; dir = filepath.Dir(dir) {
			if i, found := latest[dir]; found {
				outer = &mounts[i]
				break
			} else if dir == filepath.Dir(dir) {
				break
			}
		}
		if m.access == outer.access || m.access == readOnly && outer.access != writable || m.access == shown && outer.access != hidden {
			continue
		}
		if outer.holdsOthers = true; outer.access == writable {
			for _, dir := range between(outer.path, m.path) {
				add(mount{path: dir, access: writable, holdsOthers: true, pins: true})
			}
		}
		add(m)
	}
	return mounts
}

// between returns the folders on the way to a protected path. They are mounted
// too, since a mount point cannot be renamed: `mv .git old` would free .git/hooks.
func between(outer, path string) (folders []string) {
	for dir := filepath.Dir(path); dir != outer && dir != filepath.Dir(dir) && Within(dir, outer); dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	slices.Reverse(folders)
	return folders
}
