package confine

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// access is what a command may do with a path. On one path the later one wins.
type access int

const (
	writable access = iota
	readOnly
	hidden
)

// mount gives a path, and all below it, an access.
type mount struct {
	path   string
	access access
}

// Within reports whether a path is a folder or lies below it.
func Within(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

// mountsOf returns the plan's paths, outer ones first, without those that change
// nothing. resolve gives a path's real name, or "" to leave it out.
func mountsOf(plan Plan, resolve func(string) string) []mount {
	var wanted []mount
	for kind, paths := range [][]string{writable: plan.Write, readOnly: slices.Concat(plan.ReadOnly, plan.Reserved), hidden: plan.Hide} {
		for _, path := range paths {
			if path = resolve(path); path != "" {
				wanted = append(wanted, mount{path, access(kind)})
			}
		}
	}
	slices.SortFunc(wanted, func(a, b mount) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.access, b.access)) })
	var mounts []mount
	for _, m := range wanted {
		outer := mount{"/", readOnly}
		for _, earlier := range mounts {
			if Within(m.path, earlier.path) {
				outer = earlier
			}
		}
		if m.access == outer.access || m.access == readOnly && outer.access == hidden {
			continue
		}
		if outer.access == writable {
			mounts = append(mounts, between(outer.path, m.path)...)
		}
		mounts = append(mounts, m)
	}
	return mounts
}

// between returns the folders on the way to a protected path. They are mounted
// too, since a mount point cannot be renamed: `mv .git old` would free .git/hooks.
func between(outer, path string) (folders []mount) {
	for dir := filepath.Dir(path); dir != outer && Within(dir, outer); dir = filepath.Dir(dir) {
		folders = append(folders, mount{dir, writable})
	}
	slices.Reverse(folders)
	return folders
}
