package worktree

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// repository is a checkout with one commit, and a HOME of its own.
type repository struct {
	t   *testing.T
	ctx context.Context
	top string
	env []string
}

func newRepository(t *testing.T, script string) repository {
	t.Parallel()
	root, _ := filepath.EvalSymlinks(t.TempDir())
	r := repository{t: t, top: root + "/a repo", env: []string{"HOME=" + root, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}}
	r.ctx = t.Context()
	r.in(root, `printf '[user]\nname=Test\nemail=test@example.com\n' >.gitconfig; git init -qb main 'a repo'; cd 'a repo'
		printf '.env*\nnode_modules/\n' >.gitignore; seq 9 >file; git add .; git commit -qm first; `+script)
	return r
}

func (r repository) in(dir, script string) string {
	r.t.Helper()
	shell := exec.Command("sh", "-ec", script)
	shell.Dir, shell.Env = dir, r.env
	out, err := shell.CombinedOutput()
	if err != nil {
		r.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// tryAdd plans a worktree and checks it out.
func (r repository) tryAdd(dir, branch, base string) (Planned, error) {
	planned, err := Git{r.env}.Plan(r.ctx, dir, branch, base)
	if err != nil || planned.Reused {
		return planned, err
	}
	notes, err := planned.CheckOut(r.ctx)
	planned.Notes = append(planned.Notes, notes...)
	return planned, err
}

func (r repository) add(branch, base string) Planned {
	r.t.Helper()
	added, err := r.tryAdd(r.top, branch, base)
	if err != nil {
		r.t.Fatal(err)
	}
	return added
}

func (r repository) equal(got any, want string) {
	r.t.Helper()
	if fmt.Sprint(got) != want {
		r.t.Errorf("got %q, want %q", fmt.Sprint(got), want)
	}
}

func (r repository) contains(got any, want string) {
	r.t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		r.t.Errorf("%q lacks %q", fmt.Sprint(got), want)
	}
}

func TestFailedAddLeavesNothing(t *testing.T) {
	r := newRepository(t, "git checkout -qb other; git checkout -q main")
	for _, bad := range [][3]string{
		{"@", "", "valid branch name"}, {"HEAD", "", "valid branch name"}, {"@{-1}", "", "valid branch name"}, {"-f", "", "valid branch name"},
		{"main", "", "already"}, {"main/sub", "", "refs/heads/main"}, {"x", "nowhere", "is no branch"}, {"x", "--all", "is no branch"},
	} {
		_, err := r.tryAdd(r.top, bad[0], bad[1])
		r.contains(err, bad[2])
	}
	r.in(r.top, `printf '#!/bin/sh\necho no lfs >&2; exit 2' >.git/hooks/post-checkout; chmod +x .git/hooks/post-checkout`)
	_, err := r.tryAdd(r.top, "x", "")
	r.contains(err, "no lfs")
	r.equal(r.in(r.top, "git branch; ls -A; git worktree list | grep -c ."), "* main\n  other\n.git\n.gitignore\nfile\n1")
}

func TestIncludedFilesAreCopiedAndTheRestIsNamed(t *testing.T) {
	r := newRepository(t, `printf '\357\273\277.env\r\n# a comment\r\n.env.link\r\nloose\r\n' >.worktreeinclude; git add .; git commit -qm include
		mkdir -p api node_modules/x .hooks; echo key >.env; chmod 600 .env; echo api >api/.env; touch loose node_modules/x/y .env.other
		echo shared >../shared; ln -s ../shared .env.link; echo '*' >.hooks/.gitignore; echo hook >.hooks/pre-push; git config core.hooksPath .hooks`)
	w := r.add("one", "")
	r.equal(r.in(w.Path, "cat .env api/.env .env.link .hooks/pre-push; ls -l .env | cut -c1-10; git status -s"), "key\napi\nshared\nhook\n-rw-------")
	r.contains(w.MissingIgnored(r.ctx), "lacks the ignored .env.other, node_modules/;")
	r.contains(w.Notes, "not committed in the main checkout: loose")

	second := r.add("two", "")
	r.equal(exists(second.Path+"/.cuemux"), "false")
	r.in(second.Path, "echo mine >>api/.env")
	r.equal(second.Remove(r.ctx, RemoveOptions{}), "{the worktree "+second.Path+" was kept: it has ignored files (api/) true}")
	r.contains(w.Remove(r.ctx, RemoveOptions{}), "were removed")
	r.equal(r.in(r.top, "cat .env .env.link"), "key\nshared")
}

func TestDiscardIgnoredDiscardsNothingElse(t *testing.T) {
	r := newRepository(t, "")
	w := r.add("outer", "")
	r.in(w.Path, "mkdir node_modules; touch node_modules/x new")
	r.contains(w.Remove(r.ctx, RemoveOptions{DiscardIgnored: true}), "not committed (new)")
	r.in(w.Path, "rm new")
	inner, err := r.tryAdd(w.Path, "inner", "")
	r.equal(err, "<nil>")
	r.contains(w.Remove(r.ctx, RemoveOptions{DiscardIgnored: true}), "holds another worktree")
	r.contains(inner.Remove(r.ctx, RemoveOptions{}), "were removed")
	r.contains(w.Remove(r.ctx, RemoveOptions{}), "ignored files (node_modules/)")
	r.contains(w.Remove(r.ctx, RemoveOptions{DiscardIgnored: true}), "were removed")
}

func TestSubmodulesComeFromTheMainCheckout(t *testing.T) {
	r := newRepository(t, `git clone -q . ../deep; git clone -q . ../lib; allow='git -c protocol.file.allow=always'
		(cd ../lib; git remote remove origin; $allow submodule -q add ../deep deep; git commit -qm deep)
		$allow submodule -q add ../lib 'vendor/a lib'; $allow submodule -q update --init --recursive; git commit -qm lib; rm -rf ../lib ../deep`)
	w := r.add("one", "")
	lib := w.Path + "/vendor/a lib"
	r.equal(w.Notes, "[]")
	r.equal(r.in(lib, "tail -1 deep/file; git remote get-url origin"), "9\n"+filepath.Dir(r.top)+"/lib")
	r.in(lib, "touch deep/.env")
	r.contains(w.Remove(r.ctx, RemoveOptions{}), "ignored files (vendor/a lib/deep/.env)")
	r.in(lib, "rm deep/.env; echo work >file; git commit -qam work; cd ../..; git commit -qam bump")
	r.contains(w.Remove(r.ctx, RemoveOptions{DiscardIgnored: true}), "vendor/a lib has commits that are not pushed")
	r.in(r.top+"/vendor/a lib", "git fetch -q '"+lib+"' HEAD:work")
	r.contains(w.Remove(r.ctx, RemoveOptions{}), "the branch one stays")
	r.equal(r.in(r.top, "git status -s; tail -1 'vendor/a lib/deep/file'"), "9")
}

func TestChangesFindConflictsWithoutWriting(t *testing.T) {
	r := newRepository(t, "seq 9 >second; git add .; git commit -qm second")
	w := r.add("work", "")
	r.equal(w.Changes(r.ctx), "no changes")
	r.in(w.Path, "(echo ours; seq 2 9) >file; touch 'naïve name'; git add .; git commit -qm ours; echo ours >second; mkdir new; touch new/a")
	r.in(r.top, "echo 10 >>file; git commit -qam apart")
	r.equal(w.Changes(r.ctx), "1 commit, 2 files, 2 uncommitted, +2 -10")
	r.in(r.top, "echo theirs | tee file >second; git commit -qam clash")
	before := r.in(r.top, "find .git -type f | sort | cksum")
	c := w.Changes(r.ctx)
	r.equal(fmt.Sprint(c.Base, c.Files, c.Uncommitted, c.Conflicts, c.Note), "main[file naïve name] [second new/a] [file second]")
	r.equal(r.in(r.top, "find .git -type f | sort | cksum"), before)

	r.in(w.Path, "git checkout -qb elsewhere; for n in $(seq 30); do : >n$n; done")
	c = w.Changes(r.ctx)
	r.equal(c.Uncommitted[listLimit]+"; "+c.Note, "and 12 more; the worktree is on elsewhere, not on work")
}

func TestBaseIsWhereANewBranchStarts(t *testing.T) {
	r := newRepository(t, "git checkout -qb next; echo next >file; git commit -qam next; git checkout -q main; git remote add origin nowhere; git update-ref refs/remotes/origin/topic next")
	w := r.add("work", "next")
	r.equal(r.in(w.Path, "cat file")+" "+w.Changes(r.ctx).Base, "next next")
	r.contains(w.Remove(r.ctx, RemoveOptions{}), "were removed")
	r.contains(r.add("next", "main").Notes, "existed")
	r.contains(r.add("topic", "").Notes, "starts at origin/topic")
}

func TestAWorktreeIsReusedOrRestored(t *testing.T) {
	r := newRepository(t, "")
	w := r.add("a/b", "")
	r.in(w.Path, "echo work >file; git commit -qam work")
	again := r.add("a/b", "")
	r.equal(fmt.Sprint(again.Reused, " ", again.Path), "true "+w.Path)
	for _, lose := range []func(){func() { w.Remove(r.ctx, RemoveOptions{}) }, func() { _ = os.RemoveAll(w.Path) }} {
		lose()
		r.equal(w.Changes(r.ctx), "1 commit, 1 file, +1 -9")
		restored, _, err := w.Restore(r.ctx)
		r.equal(fmt.Sprint(restored, err, r.in(w.Path, "cat file")), "true <nil>work")
	}
	r.in(w.Path, "rm .git; touch new")
	r.contains(w.Remove(r.ctx, RemoveOptions{DiscardIgnored: true}), "no git worktree")
}
