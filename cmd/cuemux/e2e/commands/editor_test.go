package commands

import (
	"testing"

	"cuemux/cmd/dev/rig"
)

// threeCommits makes a repository, with editors in the environment and in git's
// settings that would wait for good.
func threeCommits(t *testing.T) (*rig.Box, *rig.Client) {
	box := quickBox(t)
	box.Write(box.Bin+"/code", "#!/bin/sh\nexec sleep 600\n")
	box.Write(box.Home+"/.gitconfig", "[user]\nname=A\nemail=a@example.test\n[core]\neditor=code --wait\n[init]\ndefaultBranch=main\n")
	box.Setenv("EDITOR", box.Write(box.Bin+"/own-editor", "#!/bin/sh\nexec sleep 600\n"))
	c := box.Serve()
	expect(t, c.Zsh("git init -q; for n in 1 2 3; do echo $n > $n; git add $n; git commit -qm c$n; done; git tag start"), "", 0)
	return box, c
}

func TestTheEditorThatACommandNamesRuns(t *testing.T) {
	_, c := threeCommits(t)
	const fixup, reword = `'perl -pi -e "s/pick/fixup/ if $. == 2"'`, `'perl -pi -e s/c3/new/'`
	for command, want := range map[string]string{
		"git -c sequence.editor=" + fixup + " rebase -i HEAD~2":                                     "c2\nc1\n",
		"GIT_SEQUENCE_EDITOR=" + fixup + " git rebase -i HEAD~2":                                    "c2\nc1\n",
		"GIT_EDITOR=" + fixup + " git rebase -i HEAD~2":                                             "c2\nc1\n",
		"EDITOR=" + reword + " git commit --amend":                                                  "new\nc2\nc1\n",
		"export VISUAL=" + reword + "; git commit --amend":                                          "new\nc2\nc1\n",
		"git -c core.editor=" + reword + " commit --amend":                                          "new\nc2\nc1\n",
		"git config core.editor " + reword + "; git commit --amend; git config --unset core.editor": "new\nc2\nc1\n",
	} {
		r := c.Zsh("git reset -q --hard start; {" + command + "} &>/dev/null; git log --format=%s")
		expect(t, r, want, 0)
		lacks(t, r.Notes, "editor")
	}
	expect(t, c.Zsh("git commit -q --amend; git log -1 --format=%s", rig.Args{"env": "EDITOR=echo other >"}), "other\n", 0)
}

func TestGitFailsWhereNoEditorCanOpen(t *testing.T) {
	box, c := threeCommits(t)
	box.Write(box.Home+"/.zshenv", "export VISUAL=vim\n")
	box.Write(".git/hooks/prepare-commit-msg", "#!/bin/sh\necho TICKET-1: >>\"$1\"\n")
	for command, remedy := range map[string]string{
		"git rebase -i HEAD~2": "GIT_SEQUENCE_EDITOR=",
		"GIT_SEQUENCE_EDITOR='perl -pi -e s/^pick/reword/' git rebase -i HEAD~2": "-m or -F",
		"git commit --allow-empty":       "-m or -F",
		"git commit --fixup=reword:HEAD": "-m or -F",
		"git tag -a v1":                  "-m or -F",
		"echo x >>1; git add -e":         "git apply --cached",
	} {
		r := c.Zsh("git rebase --abort 2>/dev/null; git reset -q --hard start; " + command + " && echo pushed")
		lacks(t, r.Output, "pushed")
		contains(t, r.Output, remedy)
	}
	r := c.Zsh("git reset -q --hard start; echo x >>1; git add -p")
	send(t, c, r.ID, rig.Args{"input": "e", "wait": 0})
	contains(t, c.Poll(r.ID, rig.Args{"wait_for": "Edit again"}).Output, "git apply --cached")
	expect(t, c.Zsh("git diff --cached"), "", 0)
}

func TestGitGoesOnWhereItsTextIsTheUsualAnswer(t *testing.T) {
	_, c := threeCommits(t)
	const side = "git checkout -q -B side HEAD~; echo s >3; git add 3; git commit -qm s; "
	for command, subject := range map[string]string{
		"git commit --amend":                                                                   "c3",
		"git -c alias.again='commit --amend' again":                                            "c3",
		"git revert -e HEAD":                                                                   `Revert "c3"`,
		"git reset -q --hard HEAD~; git merge -e --no-ff start":                                "Merge tag 'start'",
		"git reset -q --hard HEAD~; git merge --squash start; git commit":                      "Squashed commit of the following:",
		"echo x >3; git commit -a --fixup HEAD; git rebase -i --autosquash HEAD~2":             "c3",
		"GIT_SEQUENCE_EDITOR='perl -pi -e \"s/pick/squash/ if $. == 2\"' git rebase -i HEAD~2": "c2",
		side + "git rebase start; echo r >3; git add 3; git rebase --continue":                 "s",
		side + "git merge start; echo r >3; git add 3; git commit":                             "Merge tag 'start' into side",
	} {
		r := c.Zsh("git checkout -q main; git reset -q --hard start; { " + command + "; } >/dev/null 2>&1 && git log -1 --format=%s")
		expect(t, r, subject+"\n", 0)
		lacks(t, r.Notes, "editor")
	}
}

func TestWithATerminalGitOpensATerminalEditor(t *testing.T) {
	box, c := threeCommits(t)
	box.Write(box.Bin+"/vi", "#!/bin/sh\nprintf 'Edit? [y/N] '; read answer; perl -pi -e 's/pick/drop/ if $. == 2' \"$1\"\n")
	r := inState(t, c.Zsh("git rebase -i HEAD~2", rig.Args{"pty": true}), "RUNNING")
	send(t, c, r.ID, rig.Args{"input": "y", "wait": 0})
	contains(t, inState(t, c.Poll(r.ID), "COMPLETED").Output, "Successfully rebased")
	expect(t, c.Zsh("git log --format=%s"), "c2\nc1\n", 0)
	inState(t, c.Zsh("git merge --no-ff start", rig.Args{"pty": true}), "COMPLETED")
}
