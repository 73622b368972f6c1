package safety_test

import (
	"errors"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAHiddenFileThatGitTracksStopsNoWork(t *testing.T) {
	rig.LinuxOnly(t, "only there is a hidden file replaced")
	t.Parallel()
	plain, box := newGitBox(t, ""), newGitBox(t, writesRemotes+"hide = [\".env*\"]\n")
	for _, b := range []*rig.Box{plain, box} {
		outside(t, b, "mkdir sub; echo KEY= | tee .env.example > sub/.env.test; git add -A; git commit -qm example")
	}
	client := box.Serve()
	const state = "git --no-optional-locks status --short; git log --format=%s; git stash list --format=%gd; git ls-files -v; cat a .env.example sub/.env.test"
	for _, command := range []string{
		"echo 5 > a; git status --short; git diff", "git stash -qu; git stash pop -q", "cd sub; git add -A; git commit -qm five; git status --short",
		"echo 6 > a; git commit -qam six", "echo 7 > a; git checkout -q .", "git reset -q --hard HEAD~2", "git rebase -q origin/main; git merge -q --no-edit origin/plain",
		"git rm -q --cached sub/.env.test; git commit -qm untrack",
	} {
		want := outside(t, plain, command)
		if got := succeeds(t, client, command).Output; strings.TrimSpace(got) != strings.TrimSpace(want) {
			t.Errorf("%s printed\n%s\nand outside\n%s", command, got, want)
		}
		if got, want := outside(t, box, state), outside(t, plain, state); got != want {
			t.Fatalf("after %s, inside:\n%s\noutside:\n%s", command, got, want)
		}
	}
	before := outside(t, box, state)
	reply := client.Zsh(`GIT_EDITOR='echo editing; sleep 600; :' git commit --allow-empty`, rig.Args{"wait_for": "editing"})
	client.Text("zsh_kill", rig.Args{"task_id": reply.ID})
	rig.Eventually(t, func() error {
		if now := outside(t, box, state); now != before {
			return errors.New("a killed git has left\n" + now)
		}
		return nil
	})
	// A change of the person's must not be passed over as if there were none.
	outside(t, box, "echo MORE= >> .env.example; echo 8 > a")
	if reply := client.Zsh("cat .env.example || git commit -qam eight"); reply.Fields["exit"] == "0" || strings.Contains(reply.Output, "MORE") {
		t.Errorf("got %+v", reply)
	}
}
