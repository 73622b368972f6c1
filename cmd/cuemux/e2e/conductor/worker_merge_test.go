package conductor

import (
	"fmt"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func commits(file, text string) string {
	return fmt.Sprintf("run echo %s >%s; git add .; git commit -qm %[1]s", text, file)
}

func TestAMergeLandsOrChangesNothing(t *testing.T) {
	s := newStage(t, "tmux")
	s.makeRepository()
	for _, name := range []string{"one", "two"} {
		s.spawn(rig.Args{"command": "claude --transcript", "worktree": name})
		contains(t, s.Text("tabs_dispatch", rig.Args{"target": name, "text": commits("sub/file", name), "wait": 60}), `"commits":1,"added":1`)
	}
	s.sh("echo mine >>.gitignore; touch notes")
	merge := func(name string) rig.Args { return rig.Args{"target": name, "merge": true} }
	contains(t, s.Text("tabs_close", merge("one")), `"closed":true,"label":"one","merged":true`, "the worktree and the branch were removed")
	contains(t, s.Fails("tabs_close", merge("two")), `"closed":false,"label":"two"`, "conflicts with main in sub/file")

	contains(t, s.Text("tabs_dispatch", rig.Args{"target": "two", "text": "run git rebase main; true", "wait": 60}), `"state":"rebasing"`, `"conflicts":["sub/file"]`)
	contains(t, s.Fails("tabs_close", merge("two")), "still rebasing")
	s.ask("two", "run echo both >sub/file; git add .; GIT_EDITOR=true git rebase --continue")
	s.dispatch("two", "hold "+s.box.Root+"/gate")
	contains(t, s.Fails("tabs_close", merge("two")), "still working")
	s.box.Write(s.box.Root+"/gate", "")
	s.wait(rig.Args{"target": "two"})

	s.box.Settings("[rules]\ndeny = ['git merge']\n")
	contains(t, s.Fails("tabs_close", merge("two")), "denied")
	s.box.Settings("")
	s.sh("git merge -q two")
	contains(t, s.Text("tabs_wait", rig.Args{"target": "two"}), `"state":"merged"`)
	contains(t, s.Text("tabs_close", merge("two")), "already has all", "were removed")
	equal(t, "the repository", s.sh("cat sub/file; git branch; git status -s; ls -A | grep -c cuemux || true"), "both\n* main\n M .gitignore\n?? notes\n0")
	equal(t, "tabs", len(s.tabs()), 0)
}

func TestAWorktreeInUseOrWithLooseCommitsIsKept(t *testing.T) {
	s := newStage(t, "tmux")
	s.makeRepository()
	kept := func(name, why string) {
		t.Helper()
		contains(t, s.Text("tabs_close", rig.Args{"target": name}), "was kept", why)
	}
	tab := s.spawn(rig.Args{"command": shellWorker, "worktree": "task"})
	id := s.task(rig.Args{"command": "echo up; sleep 600", "cwd": tab.Worktree, "wait_for": "up"})
	kept("task", "in use by task "+id)
	s.Text("zsh_kill", rig.Args{"task_id": id})
	contains(t, s.Text("tabs_close", rig.Args{"target": "task"}), "were removed")

	s.spawn(rig.Args{"command": shellWorker, "worktree": "job"})
	s.ask("job", "(nohup tail -f /dev/null >/dev/null 2>&1 &); sleep 0.2")
	kept("job", "in use by tail")

	s.spawn(rig.Args{"command": shellWorker, "worktree": "reset"})
	s.ask("reset", "touch work; git add .; git commit -qm work; git reset -q --hard HEAD~")
	kept("reset", "only in its reflog")
}

func TestWorktreesOfRepositoriesAsPeopleHaveThem(t *testing.T) {
	s := newStage(t, "tmux")
	s.makeRepository()
	s.sh(`git-crypt init; echo 'key filter=git-crypt' >.gitattributes; echo plain >key; git add .; git commit -qm key
		git checkout -qb review; echo theirs >sub/file; git commit -qam theirs; git checkout -q main
		git clone -q --bare . ../far; git branch -qD review; git remote add origin ../far; git fetch -q`)
	s.spawn(rig.Args{"command": shellWorker, "worktree": "review"})
	equal(t, "the worktree", s.ask("review", "cat key sub/file; git rev-parse --abbrev-ref @{u}"), "plain\ntheirs\norigin/review")
	equal(t, "what is added after a clean", s.sh("git clean -qfdx; git add -A; git status -s"), "")
}

func TestAPersonTakesWorkersFromStartToMerge(t *testing.T) {
	s := newStage(t, "tmux")
	s.makeRepository()
	cuemux := func(line string) string {
		return s.sh("cd sub; " + s.box.Cuemux + " " + line + " 2>&1 || echo failed with $?")
	}
	contains(t, cuemux("spawn -w one -p 'run echo one >file; git commit -qam one; touch new' -- claude --transcript"), "one is")
	cuemux("spawn 'gemini --transcript' -w two -p ask")
	contains(t, cuemux("wait --all one two"), "one: idle, answered, 1 commit, 1 file, 1 uncommitted, +1 -0", "two: blocked", "Do you want to proceed?")
	contains(t, cuemux("answer one 1"), "asks nothing", "failed with 1")
	equal(t, "the answer", cuemux("answer two 1"), "")
	contains(t, cuemux("wait two"), "approved")
	contains(t, cuemux("diff one"), "+one", "b/sub/new")
	contains(t, cuemux("diff one --stat sub/file"), "1 file changed")
	cuemux("dispatch two 'hold never'")

	s.loseTmux("one lost claude one; two lost gemini two")
	contains(t, cuemux("dispatch one hello"), "is lost", "`cuemux resume one`")
	contains(t, cuemux("resume --all"), "one is idle", "two is idle", "interrupted: hold never")
	contains(t, cuemux("merge one"), "not committed (sub/new)", "failed with 1")
	cuemux("dispatch one 'run rm new' --wait 60")
	cuemux("dispatch two 'run echo two >file; git commit -qam two' --wait 60")
	contains(t, cuemux("merge one two"), "one is merged into main", "two: nothing was merged", "sub/file", "failed with 1")
	cuemux("dispatch two 'run git merge -q -X ours --no-edit main' --wait 60")
	if merged := cuemux("merge two"); strings.Contains(merged, "failed") {
		t.Fatal(merged)
	}
	contains(t, cuemux("close absent"), "not found", "failed with 1")
	equal(t, "what is left", s.sh("cat sub/file; git branch; git worktree list | grep -c .")+s.gone()+fmt.Sprint(s.tabs()), "two\n* main\n1[]")
}
