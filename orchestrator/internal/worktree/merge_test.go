package worktree

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// everything prints all that a person could lose in a checkout.
const everything = `git for-each-ref; git status -s --ignored; git diff; git diff --cached; git stash list; cat .env* new 2>/dev/null || true; ls .git | grep -i merge_ || true`

func hook(name, script string) string {
	return fmt.Sprintf("printf '#!/bin/sh\\n%s\\n' >.git/hooks/%s; chmod +x .git/hooks/%[2]s", script, name)
}

func TestAMergeThatCannotLandChangesNothing(t *testing.T) {
	t.Parallel()
	const diverge = "touch later; git add later; git commit -qm later; echo mine >>other; "
	for name, c := range map[string]struct{ main, worker, why string }{
		"conflict":          {"echo theirs >file; git commit -qam theirs", "", "conflicts with main in file"},
		"the person's":      {"echo mine >>file; git config merge.autoStash true", "", "not committed in"},
		"an untracked one":  {"echo mine >new", "echo ours >new; git add new; git commit -qm new", "(new)"},
		"an ignored one":    {diverge + "echo mine >.env", "echo ours >.env; git add -f .env; git commit -qm env", "(.env)"},
		"staged":            {diverge + "git add other", "", "staged changes (other)"},
		"the worker's":      {"", "touch notes", "not committed (notes)"},
		"another branch":    {"", "git checkout -qb elsewhere", "is on elsewhere"},
		"a hook":            {diverge + hook("pre-merge-commit", "echo tests fail >&2; exit 1"), "", "tests fail"},
		"a message's hook":  {diverge + hook("commit-msg", "echo no ticket >&2; exit 1"), "", "no ticket"},
		"a squash's hook":   {diverge + "git config branch.main.mergeOptions --squash; " + hook("pre-commit", "echo lint >&2; exit 1"), "", "lint"},
		"a formatting hook": {diverge + hook("commit-msg", "echo tidy >>file; echo lint >&2; exit 1"), "", "lint"},
		"a staging hook":    {diverge + "echo mine >new; " + hook("pre-merge-commit", "git add -A; echo lint >&2; exit 1"), "", "lint"},
		"a rebase":          {"git commit -q --allow-empty -m later; git rebase -q --exec false HEAD~ >/dev/null 2>&1 || true", "", "middle of a rebase"},
		"signing":           {diverge + "git config commit.gpgSign true; git config gpg.program false", "", "sign"},
		"a linear history":  {diverge + "git config merge.ff only", "", "fast-forward"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, "seq 3 >other; git add .; git commit -qm other")
			w := r.add("work", "")
			r.in(w.Path, "echo ours >file; git commit -qam ours; "+c.worker)
			r.in(r.top, c.main)
			before := r.in(r.top, everything)
			_, err := w.Merge(r.ctx)
			r.contains(err, c.why)
			r.equal(r.in(r.top, everything), before)
		})
	}
}

func TestAMergeLandsAndLeavesUncommittedWorkAlone(t *testing.T) {
	t.Parallel()
	const diverge = "touch later; git add later; git commit -qm later; "
	for name, c := range map[string]struct{ main, subject string }{
		"fast-forward":      {"echo staged >>other; git add other", "ours"},
		"a merge commit":    {diverge + hook("commit-msg", `echo hooked >"$1"`), "hooked"},
		"squashed":          {diverge + "git config branch.main.mergeOptions --squash", "Squashed commit of the following:"},
		"not checked out":   {diverge + "git checkout -qb aside", "Merge branch 'work'"},
		"merged by a human": {diverge + "git merge -q --squash work; git commit -qm mine", "mine"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, "seq 3 >other; git add .; git commit -qm other")
			w := r.add("work", "")
			r.in(w.Path, "echo ours >file; git commit -qam ours")
			const uncommitted = "git status -sb; git diff; git diff --cached"
			before := r.in(r.top, "("+c.main+") >/dev/null 2>&1; echo mine >>other; touch new; "+uncommitted)
			landing, err := w.Merge(r.ctx)
			r.equal(err, "<nil>")
			r.equal(w.Changes(r.ctx).State, "merged")
			r.contains(w.Remove(r.ctx, RemoveOptions{Merged: landing.Tip}), "the worktree and the branch were removed")
			r.equal(r.in(r.top, "git show main:file; git log -1 --format=%s main; git branch --list work; ls -A | grep cuemux || true"), "ours\n"+c.subject)
			r.equal(r.in(r.top, uncommitted), before)
		})
	}
}

func TestARemoteBaseIsMergedIntoItsLocalBranch(t *testing.T) {
	r := newRepository(t, "git clone -q --bare . ../far; git remote add origin ../far; git fetch -q; git branch -qu origin/main; git tag v1")
	target, err := r.add("work", "origin/main").Target(r.ctx)
	r.equal(fmt.Sprint(target, err), "main<nil>")
	_, err = r.add("old", "v1").Merge(r.ctx)
	r.contains(err, "v1 is no local branch")
}

func TestChangesTellAnUnfinishedRebaseOrMerge(t *testing.T) {
	r := newRepository(t, "")
	w := r.add("work", "")
	r.in(w.Path, "echo ours >file; touch more; git add .; git commit -qm ours")
	r.in(r.top, "echo theirs >file; git commit -qam theirs")
	for _, verb := range []string{"rebase", "merge"} {
		r.in(w.Path, "! git "+verb+" main")
		doing := strings.TrimSuffix(verb, "e") + "ing"
		r.equal(w.Changes(r.ctx), doing+", 1 commit, 2 files, 1 in conflict, +1 -9")
		_, err := w.Merge(r.ctx)
		r.contains(err, "still "+doing)
		r.in(w.Path, "git "+verb+" --abort")
	}
	idle := r.add("idle", "main~")
	r.in(idle.Path, "git merge -q main~")
	r.equal(idle.Changes(r.ctx), "no changes")
}

func TestADiffHasEverythingAndWritesNothing(t *testing.T) {
	r := newRepository(t, "")
	w := r.add("work", "")
	r.in(w.Path, "echo committed >>file; git commit -qam ours; echo edited >>file; echo fresh >new; echo secret >.env")
	before := r.in(r.top, "touch later; git add .; git commit -qm later; find .git -type f -exec cksum {} + | sort")
	patch, _ := w.Diff(r.ctx, false, nil)
	r.contains(patch, "+committed\n+edited\n")
	r.contains(patch, "+fresh")
	r.equal(strings.Contains(patch, "secret") || strings.Contains(patch, "later"), "false")
	r.equal(r.in(r.top, "find .git -type f -exec cksum {} + | sort"), before)
}

func TestCommitsThatOnlyTheReflogHasAreKept(t *testing.T) {
	r := newRepository(t, "")
	const commit = "echo $$ >>file; git commit -qam work; "
	for branch, c := range map[string]struct{ script, outcome string }{
		"reset":    {commit + "git reset -q --hard HEAD~", "only in its reflog"},
		"detached": {"git checkout -q --detach; " + commit + "git checkout -q detached", "only in its reflog"},
		"amended":  {commit + "echo other >file; git commit -qa --amend -m work", "was removed"},
		"squashed": {commit + commit + "git reset -q --soft HEAD~2; git commit -qm both", "was removed"},
		"cached":   {"mkdir -p node_modules; touch node_modules/CACHEDIR.TAG", "were removed"},
	} {
		w := r.add(branch, "")
		r.in(w.Path, c.script)
		r.contains(w.Remove(r.ctx, RemoveOptions{}), c.outcome)
	}
}

func TestABranchThatOnlyTheRemoteHasIsTracked(t *testing.T) {
	r := newRepository(t, `git clone -q . ../far; (cd ../far; git checkout -qb review; echo review >file; git commit -qam review)
		git remote add fork ../far; git remote add origin ../far; git fetch -q --all`)
	w := r.add("review", "")
	r.equal(r.in(w.Path, "cat file; git rev-parse --abbrev-ref @{u}"), "review\norigin/review")
	r.contains(w.Remove(r.ctx, RemoveOptions{}), "had no work")
}

func TestFiltersWorkInAWorktree(t *testing.T) {
	t.Parallel()
	for name, setup := range map[string]string{
		"git-crypt": "git-crypt init; echo 'data filter=git-crypt diff=git-crypt' >.gitattributes; " + hook("post-checkout", "touch .env.hooked"),
		"LFS":       "git lfs install --local --skip-repo; git lfs track data; " + hook("post-checkout", "touch .env.hooked"),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, setup+"; echo plain >data; git add .; git commit -qm data; ! git show :data | grep -q plain")
			w := r.add("work", "")
			r.equal(r.in(w.Path, "cat data; rm .env.hooked; git status -s; echo more >>data; git commit -qam more"), "plain")
			landing, err := w.Merge(r.ctx)
			r.equal(err, "<nil>")
			r.contains(w.Remove(r.ctx, RemoveOptions{Merged: landing.Tip}), "were removed")
			r.equal(r.in(r.top, "rm data; git checkout -q data; cat data"), "plain\nmore")
		})
	}
}

func TestWorktreesStayIgnoredAfterAClean(t *testing.T) {
	r := newRepository(t, "printf 'no newline' >.git/info/exclude")
	r.add("one", "")
	r.add("two", "")
	r.equal(r.in(r.top, "git clean -qfdx; git add -A; git status -s; ls .cuemux; grep -c '^/.cuemux/$' .git/info/exclude"), "one\ntwo\n1")
}

func TestAWorktreeFollowsItsRenamedRepository(t *testing.T) {
	r := newRepository(t, "")
	w := r.add("work", "")
	r.in(w.Path, "echo ours >file; git commit -qam ours")
	r.equal(os.Rename(r.top, r.top+" 2"), "<nil>")
	r.contains(w.Remove(r.ctx, RemoveOptions{}), "was kept: its repository is no longer at")
	r.equal(w.Follow(r.ctx, r.top+"/sub", r.top+" 2/sub"), "<nil>")
	r.equal(w.Changes(r.ctx), "1 commit, 1 file, +1 -9")
	r.contains(w.Remove(r.ctx, RemoveOptions{}), "the branch work stays")
}

func TestAComplaintKeepsItsCause(t *testing.T) {
	said := "Preparing worktree (new branch 'x')\nerror: unable to write file a: No space left on device\n" +
		strings.Repeat("error: unable to write file b\n", 40) + "fatal: Could not reset index file"
	if got := complaint(said); !strings.HasPrefix(got, "error: unable to write file a: No space") || !strings.HasSuffix(got, "index file") || len(got) > 300 {
		t.Errorf("got %q", got)
	}
}

func TestRenamedBranchesAreFollowed(t *testing.T) {
	r := newRepository(t, "true")
	w := r.add("work", "")
	r.in(w.Path, "echo ours >file; git commit -qam ours; git branch -m better; git branch -m topic/best")
	r.in(r.top, "git branch -m main trunk; git checkout -qb aside")
	r.equal(w.Changes(r.ctx).Base, "trunk")
	w.FollowBranches(r.ctx)
	landing, err := w.Merge(r.ctx)
	r.equal(err, "<nil>")
	r.contains(landing.Message, "topic/best is merged into trunk")
	r.contains(w.Remove(r.ctx, RemoveOptions{Merged: landing.Tip}), "the worktree and the branch were removed")
}
