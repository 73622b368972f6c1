package confine

import (
	"path/filepath"
	"slices"
)

// MayWrite returns a test of whether a command in the sandbox could replace a
// path, which has no links above it. It is for what cuemux writes on a command's behalf.
func (p Plan) MayWrite() func(path string) bool {
	mounts := mountsOf(p, func(path string) string {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		return path
	})
	return func(path string) bool {
		for _, m := range slices.Backward(mounts) {
			if Within(path, m.path) {
				return m.access == writable && !slices.Contains(p.Forbidden, path)
			}
		}
		return false
	}
}
