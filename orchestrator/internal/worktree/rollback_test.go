package worktree

import "testing"

// A filter that fails stops git among the files, as a full disk does.
func TestAMergeThatFailsAmongItsFilesTakesThemBack(t *testing.T) {
	t.Parallel()
	const filter = "echo 'last filter=broken' >.git/info/attributes; git config filter.broken.required true; git config filter.broken.clean cat; git config filter.broken.smudge "
	for name, main := range map[string]string{
		"fast-forward":   "",
		"a merge commit": "echo 10 >>file; git commit -qam later",
		"squashed":       "git config branch.main.mergeOptions --squash",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, "seq 3 | tee other gone >a; git add .; git commit -qm other")
			w := r.add("work", "")
			r.in(w.Path, "(echo 0; seq 9) >file; rm gone a; mkdir a; echo new | tee a/b .env last; ln -s file b; git add -f .; git commit -qm ours")
			r.in(r.top, filter+"false; echo mine >>other; "+main)
			before := r.in(r.top, everything+"; ls -R")
			_, err := w.Merge(r.ctx)
			r.contains(err, "broken")
			r.equal(r.in(r.top, everything+"; ls -R"), before)

			r.in(r.top, filter+"'echo edited >file; false'")
			_, err = w.Merge(r.ctx)
			r.contains(err, "edited meanwhile (file)")
			r.equal(r.in(r.top, "cat file"), "edited")
		})
	}
}
