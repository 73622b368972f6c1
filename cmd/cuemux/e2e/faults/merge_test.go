package faults

import (
	"os"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAMergeOutlivesItsServer(t *testing.T) {
	t.Parallel()
	for _, style := range []string{"--no-ff", "--squash"} {
		t.Run(style, func(t *testing.T) {
			t.Parallel()
			box := rig.New(t)
			box.Write(box.Home+"/.gitconfig", "[user]\nname = a\nemail = a@example.test\n[branch \"main\"]\nmergeOptions = "+style+"\n")
			sh(t, box, "git init -qb main; git commit -q --allow-empty -m start")
			c, merge := box.Serve(), rig.Args{"target": "work", "merge": true}
			worktree := rig.Decode[struct{ Cwd string }](t, c.Text("tabs_spawn", rig.Args{"command": "/bin/sh -i", "worktree": "work"})).Cwd
			sh(t, box, "cd "+worktree+"; touch file; git add .; git commit -qm work")
			// The hook talks once the server, which would have read that, is dead.
			box.Write(".git/hooks/commit-msg", "#!/bin/sh\ntouch ../hooked; until [ -e ../go ]; do sleep 0.05; done; echo checked\n")
			go func() { _, _ = c.Call(t.Context(), "tabs_close", merge) }()
			rig.Eventually(t, func() error { _, err := os.Stat(box.Root + "/hooked"); return err })
			c.Kill()
			box.Write(box.Root+"/go", "")

			mentions(t, box.Serve().Text("tabs_close", merge), "main already has all of work")
			if left := sh(t, box, "git status --porcelain; git ls-tree --name-only main"); left != "file\n" {
				t.Errorf("the checkout has %q", left)
			}
		})
	}
}
