package safety_test

import (
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// withOrigin makes a repository whose origin, in a writable folder, has two more
// branches: `plain`, and `editor`, which also changes the protected .vscode.
const withOrigin = `git config --global user.name A; git config --global user.email a@example.test
git config --global protocol.file.allow always; git config --global alias.co checkout; git config --global pull.rebase false
git init -q --bare -b main ~/remotes/origin; git init -q -b main; git remote add origin ~/remotes/origin
git init -q -b main ~/remotes/lib; git -C ~/remotes/lib commit -q --allow-empty -m lib; git submodule -q add ~/remotes/lib lib
mkdir .vscode; echo 1 | tee a > .vscode/settings.json; echo build > .gitignore; git add -A; git commit -qm first; git push -qu origin main
git switch -qc plain; echo 2 > a; git commit -qam plain
git switch -qc editor main; echo 3 | tee a > .vscode/settings.json; git commit -qam editor
git switch -q main; git push -q origin plain editor; git branch -qD plain
git submodule -q deinit lib; rm -rf .git/modules`

// gitState prints all that a half-done command could have changed.
const gitState = `git status --short --branch --ignored; git log --format=%s; git stash list --format=%gd; git branch --format='%(refname) %(upstream)'
git config --local --get-regexp '^(branch|submodule|remote|core)\.' | sed "s#$HOME##"; cat a .vscode/settings.json; ls -A . lib; ls .git | grep config; git -C ~/remotes/origin branch`

func newGitBox(t *testing.T, settings string) *rig.Box {
	box := newBox(t, settings)
	outside(t, box, withOrigin)
	return box
}

const writesRemotes = "[sandbox]\nmode = \"project\"\nwrite = [\"~/remotes\"]\n"

func TestGitGivesTheSameResultInside(t *testing.T) {
	rig.LinuxOnly(t, "on macOS git cannot record an upstream inside")
	t.Parallel()
	plain, box := newGitBox(t, ""), newGitBox(t, writesRemotes)
	client := box.Serve()
	for _, command := range []string{
		"echo new | tee a > b && git stash -u", "git stash pop",
		"mkdir build empty && touch build/x && git clean -fd", "git clean -fdX", "touch build && git clean -qfdx && git checkout .",
		"git checkout plain", "git co -b mine && git commit --allow-empty -m mine && git push -u origin mine", "git branch -m ours",
		"git switch main && git merge plain && git branch -D ours", "git reset --hard HEAD~ && git pull origin plain",
		"git submodule update --init", "git submodule update", "git -C lib commit --allow-empty -m more && git submodule update",
		"git worktree add -b side build/side origin/plain && git worktree remove build/side",
		"mkdir build/copy && cp -r .git build/copy", "git -C build/copy remote get-url origin",
		"git init -q build/scratch && git -C build/scratch config user.name B && git config core.bare false",
	} {
		outside(t, plain, command)
		if reply := succeeds(t, client, command); strings.Contains(reply.Notes, "sandbox") || strings.Contains(reply.Output, "error") {
			t.Errorf("%s: %+v", command, reply)
		}
		if got, want := outside(t, box, gitState), outside(t, plain, gitState); got != want {
			t.Fatalf("after %s, inside:\n%s\noutside:\n%s", command, got, want)
		}
	}
}

func TestGitFailsAsAWholeOnAProtectedFile(t *testing.T) {
	t.Parallel()
	box := newGitBox(t, writesRemotes+"hide = [\".env\"]\n")
	outside(t, box, "git worktree add -q --detach build/side; echo changed | tee .env notes > .vscode/settings.json")
	client := box.Serve()
	before := outside(t, box, gitState)
	for command, cause := range map[string]string{
		"git checkout editor": ".vscode/settings.json", "git -C lib/.. co editor": ".vscode", "git switch -c x origin/editor": ".vscode",
		"git merge editor": ".vscode", "git pull origin editor": ".vscode", "git rebase editor": ".vscode", "git cherry-pick editor": ".vscode",
		"git reset --hard": ".vscode", "git restore .": ".vscode", "git checkout -- .": ".vscode", "git stash": ".vscode", "git rm -rf .": ".vscode",
		"git stash -u -- .env notes": "`hide`", "git clean -fd": "`hide`", "git worktree remove build/side": ".git/worktrees/side",
		"git config core.pager x": ".git/config", "git remote add other ../other": ".git/config",
		"git config -f .git/config core.pager x": ".git/config", "git config -f .git/config branch.main.remote ./planted": ".git/config",
	} {
		reply := client.Zsh(command)
		if reply.Fields["exit"] == "0" || !strings.Contains(reply.Output+reply.Notes, cause) || !strings.Contains(reply.Notes, "sandbox") {
			t.Errorf("%s: %+v", command, reply)
		}
		if after := outside(t, box, gitState); after != before {
			t.Fatalf("%s has changed\n%s\ninto\n%s", command, before, after)
		}
	}
	succeeds(t, client, "git clean -fd -e .env && git stash push -- a && git reset -q HEAD")
}

// Nothing tells beforehand that a pull will bring the project's first protected file.
func TestGitNeverSucceedsHalfDone(t *testing.T) {
	t.Parallel()
	box := newBox(t, inProject)
	outside(t, box, newRepository+`; git clone -q . ../other; cd ../other; echo '{}' > .mcp.json; mkdir .claude; echo '{}' > .claude/settings.json
git add -A; git -c user.name=A -c user.email=a@example.test commit -qm more`)
	if reply := box.Serve().Zsh("git pull -q ../other"); reply.Fields["exit"] == "0" || !strings.Contains(reply.Notes, "sandbox") {
		t.Errorf("%+v", reply)
	}
}
