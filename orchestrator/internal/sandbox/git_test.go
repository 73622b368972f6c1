package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cuemux/panes/confine"
)

// tree writes files, in whose texts ROOT stands for the folder that it returns.
func tree(t *testing.T, files map[string]string) string {
	root := realPath(t.TempDir())
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "ROOT", root)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestARepositoryIsWritableOnlyWhereBothPointersAgree(t *testing.T) {
	root := tree(t, map[string]string{
		"main/.git/config":                  "[core]\n\thooksPath = .husky/_\n",
		"main/.git/worktrees/linked/gitdir": "ROOT/linked/.git\n",
		"main/.git/modules/lib/HEAD":        "",
		"main/.git/modules/lib/config":      "[core]\n\tworktree = ../../../lib\n",
		"main/lib/.git":                     "gitdir: ../.git/modules/lib\n",
		"linked/.git":                       "gitdir: ROOT/main/.git/worktrees/linked\n",
		"forged/.git":                       "gitdir: ROOT/main/.git/worktrees/linked\n",
		"forged-module/.git":                "gitdir: ROOT/main/.git/modules/lib\n",
	})
	for _, c := range []struct {
		project, dir string
		want         []string
	}{
		{"main", "main", []string{"main/.git"}},
		{"main", "linked", []string{"main/.git", "linked"}},
		{"main", "forged", []string{"main/.git"}},
		{"linked", "main", []string{"main/.git"}},
		{"main/lib", "main/lib", []string{"main/.git/modules/lib"}},
		{"forged", "forged", nil},
		{"forged-module", "forged-module", nil},
	} {
		var plan confine.Plan
		addRepository(&plan, root+"/"+c.project, root+"/"+c.dir, ClientFiles{})
		if !slices.Equal(plan.Write, under(root, c.want...)) {
			t.Errorf("%s, in %s: %q is writable", c.project, c.dir, plan.Write)
		}
	}
	var plan confine.Plan
	addRepository(&plan, root+"/main", root+"/main", ClientFiles{})
	for _, path := range under(root+"/main", ".husky", ".git/config", ".git/modules/lib/config", ".git/modules/lib/hooks") {
		if !slices.Contains(slices.Concat(plan.ReadOnly, plan.Reserved), path) {
			t.Errorf("%s is not protected", path)
		}
	}
}
