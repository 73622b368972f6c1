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

func TestAnInheritedEditorNeverHangsACommandAndTheReplySaysSo(t *testing.T) {
	box, c := threeCommits(t)
	r := c.Zsh("git rebase -i HEAD~2 &>/dev/null")
	expect(t, r, "", 0)
	contains(t, r.Notes, "list unchanged", "GIT_SEQUENCE_EDITOR=")
	contains(t, c.Zsh("git commit -q --amend").Notes, "COMMIT_EDITMSG stayed")
	box.Write(box.Home+"/.zshenv", "export VISUAL=vim\n")
	contains(t, c.Zsh("git commit -q --amend").Notes, "COMMIT_EDITMSG stayed")
	lacks(t, c.Zsh("git commit -q --amend --no-edit").Notes, "editor")
}

func TestWithATerminalGitOpensATerminalEditor(t *testing.T) {
	box, c := threeCommits(t)
	box.Write(box.Bin+"/vi", "#!/bin/sh\nprintf 'Edit? [y/N] '; read answer; perl -pi -e 's/pick/drop/ if $. == 2' \"$1\"\n")
	r := inState(t, c.Zsh("git rebase -i HEAD~2", rig.Args{"pty": true}), "RUNNING")
	send(t, c, r.ID, rig.Args{"input": "y"})
	contains(t, inState(t, c.Poll(r.ID), "COMPLETED").Output, "Successfully rebased")
	expect(t, c.Zsh("git log --format=%s"), "c2\nc1\n", 0)
	inState(t, c.Zsh("git merge --no-ff start", rig.Args{"pty": true}), "COMPLETED")
}
