package undo_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
)

const committed = "git init -q; echo 1 > a; echo 1 > b; git add .; git commit -qm first; "

func TestASaveBesideABusyCommandIsLeftOut(t *testing.T) {
	p := newProject(t, committed)
	// Time is the evidence here, so the save stands clear of the command's start and end.
	p.Write("../busy.py", `import os, time
def work(seconds):
    end = time.time() + seconds
    while time.time() < end: time.sleep(0.005)
work(1.1)
for n in range(5): open(f"made{n}", "w").close()
work(0.7)
print("testing", flush=True)
while open("b").read() == "1\n": work(0.01)
work(0.7)
`)
	id := p.Zsh(rig.Python(t)+" ../busy.py", rig.Args{"yield_after": 0}).ID
	rig.Eventually(t, func() error {
		if log := p.Text("zsh_read", rig.Args{"task_id": id}); !strings.Contains(log, ":testing") {
			return errors.New(log)
		}
		return nil
	})
	p.person("echo mine > b")
	p.has(p.Poll(id).Notes, "created made0", "perhaps not by this command: b")
	p.undo(id)
	p.equal(p.person("ls; cat b"), "a\nb\nmine\n")
}

func TestADroppedStashIsNamed(t *testing.T) {
	p := newProject(t, committed+"for n in 2 3 4; do echo $n > a; git stash -q; done")
	if notes := p.run("git stash pop -q; git checkout -q .").Notes; strings.Contains(notes, "stash") {
		t.Errorf("a popped stash is not lost: %s", notes)
	}
	p.run("git stash drop -q", "dropped from the stash")
	reply := p.run("git stash clear", "dropped from the stash")
	commit := regexp.MustCompile(`brings back: (\w+)`).FindStringSubmatch(p.refusal(reply.ID))[1]
	p.has(p.person("! $CUEMUX undo"), commit)
	p.equal(p.person("git stash apply -q "+commit+"; cat a"), "2\n")
}

func TestAnUndoSaysThatAnotherBranchIsCheckedOut(t *testing.T) {
	p := newProject(t, committed+"git branch old; echo 2 > a; git commit -qam second")
	p.has(p.undo(p.run("git checkout -q old").ID).Message, "reverted a; the command left the branch main")
	p.equal(p.run("git branch -m older").Notes, "")
}

func TestACommandThatNamesOnlyAnotherCheckoutIsCoveredThere(t *testing.T) {
	p := newProject(t, committed+"git worktree add -q inner; git worktree add -q ../beside; echo mine | tee inner/notes > ../beside/notes")
	for _, command := range []string{"rm inner/notes", "echo > ../beside/notes", "git worktree remove --force inner"} {
		p.undo(p.run(command, "[files in ").ID)
		p.equal(p.person("cat inner/notes ../beside/notes"), "mine\nmine\n")
	}
}

func TestALossOutsideTheProjectIsNamed(t *testing.T) {
	p := newProject(t, "mkdir ~/papers; touch ~/papers/a ~/papers/b ~/kept")
	reply := p.run("rm ~/papers/* ~/absent -f; echo 1 > ~/kept", "gone from outside the project, and in no checkpoint: ", "papers/a, ", "papers/b]")
	p.has(p.refusal(reply.ID), "papers/a")
}

func TestAnAgentsCommandLineIsBoundByItsRules(t *testing.T) {
	p := newProject(t, "mkdir sub; echo plans > private; echo 1 > locked; echo 1 > open")
	id := p.run("rm private locked open").ID
	p.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(/private)", "Edit(/locked)"]}}`)
	p.Client = p.ConnectAs(mcpclient.Identity{Name: "claude-code"})
	p.person("cp /bin/sh ../claude")
	script := strings.NewReplacer("CUEMUX", rig.Program(t, "cmd/cuemux"), "ID", id).Replace(`(cd sub; CUEMUX diff ID; ! CUEMUX undo ID 2>&1)`)
	for _, said := range []string{p.run(script).Output, p.person(`../claude -c 'sh -c "` + script + `"; :'`)} {
		if p.has(said, "a/open", "private is left out", "denied", "Edit(/locked)"); strings.Contains(said, "plans") {
			t.Errorf("the file shows in:\n%s", said)
		}
	}
	p.has(p.person("$CUEMUX diff "+id+"; $CUEMUX undo "+id), "-plans", "restored locked")
}

func TestACommandThatReachesOutOfASubfolderProjectIsCovered(t *testing.T) {
	p := newProject(t, "git init -q; mkdir web api; echo 1 | tee web/a > api/b")
	p.Work += "/web"
	p.Client = p.Serve()
	for _, command := range []string{"sed -i s/1/2/ a ../api/b", `cd "$(git rev-parse --show-toplevel)" && sh -c 'rm api/b'`} {
		p.undo(p.run(command, "api/b").ID)
		p.equal(p.person("cat a ../api/b"), "1\n1\n")
	}
}

func TestAnEmptyGitFolderAboveIsNoCheckout(t *testing.T) {
	p := newProject(t, "mkdir .git app")
	p.Work += "/app"
	p.Client = p.Serve()
	p.run("git init -q; touch a", "[files: created")
}

func TestALargeIgnoredDatabaseIsHeldOrNamed(t *testing.T) {
	p := newProject(t, `echo '*.db' > .gitignore; sqlite3 dev.db 'create table t (a); insert into t values (zeroblob(2000000))'; cp dev.db other.db`)
	p.undo(p.run("sqlite3 dev.db 'delete from t'", "modified dev.db").ID)
	p.equal(p.person("sqlite3 dev.db 'select count(*) from t'"), "1\n")
	p.run(`sh -c "sqlite3 other.db 'delete from t'"`, "changed, and in no checkpoint: other.db")
}
