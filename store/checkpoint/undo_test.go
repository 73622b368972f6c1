package checkpoint

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestLaterChangesAreNeverOverwritten(t *testing.T) {
	for name, later := range map[string]string{
		"edited":               "echo mine >> dir/a",
		"made again":           "echo mine > dir/b",
		"mode":                 "chmod 600 dir/a",
		"deleted":              "rm dir/a",
		"folder became a link": "mv dir ../outside; ln -s ../outside dir",
		"link within":          "mv dir other; ln -s other dir",
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			l.sh("mkdir dir; echo 1 > dir/a; echo 1 > dir/b; echo 1 > c")
			id := l.run("echo 2 > dir/a; rm dir/b; echo 2 > c")
			l.sh(later)
			l.refused(id, "has changed after the command: dir/")
			l.undo(id, "c")
			l.equal(l.sh("cat c"), "1\n")
		})
	}
}

func TestPathsNarrowAnUndo(t *testing.T) {
	l := newLab(t)
	l.sh("mkdir -p d/e; echo 1 > d/e/a; echo 2 > d/b; echo 3 > c")
	old, id := l.picture(), l.run("rm -r d c")
	for _, wrong := range []string{"d/x", "../c", "/etc", ""} {
		l.refused(id, "changed nothing at", "c", wrong)
	}
	_, outcome := l.undo(id, l.root+"/d/e/a")
	l.equal(outcome.Summary(), "restored d/ (1 file)")
	l.undo(id)
	l.expect(old, "after undoing the rest")
	_, outcome = l.undo(id)
	l.equal(outcome.Summary(), "nothing to undo")
}

func TestANewFolderWithLaterFilesStays(t *testing.T) {
	l := newLab(t)
	id := l.run("mkdir -p new/deep; echo 1 > new/a; git init -q --template= clone")
	l.sh("echo mine > new/deep/b")
	_, outcome := l.undo(id)
	l.equal(outcome.Summary(), "removed new/a; left in place, since it holds later or uncovered files: clone/.git/, new/deep/")
}

func TestADamagedCopyIsNotRestored(t *testing.T) {
	l := newLab(t)
	l.sh("echo 1 > a; echo 22 > b")
	id := l.run("rm a b")
	l.must(os.WriteFile(l.objects().path(l.record(id).Changes[1].Before.Hash), []byte("33\n"), 0o600))
	l.refused(id, "b: its copy in the checkpoint is missing or damaged")
}

func TestWhatIsIgnoredIsCoveredWhileSmallOrTracked(t *testing.T) {
	l := newLab(t)
	l.sh(`git init -q --template=; printf '\357\273\277.env\r\n/data/\r\nsmall/\r\n*.bin\r\n' > .gitignore
		mkdir -p data/deep small node_modules; (cd data; seq 600 | xargs touch); (cd node_modules; seq 600 | xargs touch)
		echo 1 > .env; echo 2 > small/a; echo 3 > data/deep/tracked; echo 4 > node_modules/tracked
		head -c 2000000 /dev/zero | tee big.bin > tracked.bin
		git add -f .gitignore data/deep/tracked node_modules/tracked tracked.bin; git commit -qm first`)
	l.equal(l.record(l.run("rm data/1")).Summary(), "destroyed, and in no checkpoint: part of data/")
	id := l.run("rm -rf .git .env small data node_modules *.bin")
	l.equal(l.record(id).Summary(), "destroyed, and in no checkpoint: .git/, big.bin, data/, node_modules/; "+
		"deleted .env, data/deep/tracked, node_modules/tracked, small/ (1 file), tracked.bin")
	l.undo(id)
	l.equal(l.sh("cat .env small/a data/deep/tracked node_modules/tracked; ls -A | xargs"), "1\n2\n3\n4\n.env .gitignore data node_modules small tracked.bin\n")
}

func TestAnIgnoredFolderThatShrinksHasNoNewFiles(t *testing.T) {
	l := newLab(t)
	l.sh("echo data > .gitignore; mkdir data; cd data; seq 600 | xargs touch")
	id := l.run("cd data; seq 2 600 | xargs rm")
	l.undo(id)
	l.equal(l.sh("ls data"), "1\n")
}

func TestAnUndoKeepsALargeFileThatItReplaces(t *testing.T) {
	l := newLab(t)
	l.Limits.FileBytes = 10
	l.sh("echo 1 > a")
	old, id := l.picture(), l.run("seq 100 | tee a > b")
	now := l.picture()
	undo, _ := l.undo(id)
	l.expect(old, "after the undo")
	l.undo(undo)
	l.expect(now, "after undoing the undo")
}

func TestADeletedProjectComesBack(t *testing.T) {
	l := newLab(t)
	l.sh("mkdir d; echo 1 > d/a")
	old := l.picture()
	l.undo(l.run(`rm -r "$PWD"`))
	l.expect(old, "after the undo")
}

func TestProjectsBeyondTheLimits(t *testing.T) {
	l := newLab(t)
	l.Limits.Files = 20
	l.sh("echo 1 > a")
	id := l.run("rm a; mkdir many; cd many; seq 30 | xargs touch")
	l.equal(l.record(id).Summary(), "deleted a; created many/")
	if first := l.record(l.run("touch b")).Summary(); !strings.Contains(first, "no checkpoint: ") || !strings.Contains(first, "more than 20 files") {
		t.Errorf("the first command is told %q", first)
	}
	second := l.run("touch c")
	l.equal(l.record(second).Summary(), "")
	l.refused(second, "more than 20 files")
	l.undo(id)
	l.equal(l.sh("cat a"), "1\n")
	l.Limits.Files = 100
	l.equal(l.record(l.run("rm c")).Summary(), "deleted c")
}

func TestWorktreesAndNestedRepositories(t *testing.T) {
	l := newLab(t)
	l.sh(`git init -q --template= -b main; echo 1 > a; git add a; git commit -qm first; git worktree add -q trees/w; git branch other
		git init -q --template= nested; echo 2 > nested/b; git init -q --template= ../elsewhere`)
	for dir, want := range map[string]string{"nested": "", "trees/w": "/trees/w", "..": ""} {
		l.equal(RootFor(l.root, l.root+"/"+dir, false), l.root+want)
	}
	l.equal(RootFor(l.root, l.root+"/../elsewhere", false), realPath(l.root+"/../elsewhere"))
	first := l.sh("git rev-parse HEAD")[:10]
	recording := l.begin(Request{Branches: []string{"other"}})
	l.sh("rm nested/b; git branch -qD other; git commit -q --allow-empty -m second; git pack-refs --all; cd trees/w; echo 3 > a; git commit -qam third")
	l.must(recording.Update(true))
	l.equal(l.record(recording.id).Summary(),
		"deleted nested/b; branch main moved from "+first+" to "+l.sh("git rev-parse HEAD")[:10]+"; branch other was deleted at "+first)
}

func TestLossNamesOnlyUncommittedWork(t *testing.T) {
	l := newLab(t)
	l.sh("git init -q --template=; git config core.autocrlf true; printf '1\\r\\n' > clean; echo 2 > dirty; git add -A 2>&1; git commit -qm first; echo 3 >> dirty; echo 4 > new")
	for _, c := range [][2]string{
		{"rm clean", ""}, {"echo 5 >> dirty", ""}, {"mv new renamed", ""}, {"git stash -qu", ""}, {": > new", "new"},
		{"git add -A 2>&1; git reset -q --hard", "dirty, new"},
	} {
		id := l.run(c[0])
		l.equal(strings.TrimPrefix(l.Loss(t.Context(), l.record(id)), "uncommitted work was discarded in "), c[1])
		l.undo(id)
		l.sh("git stash clear")
	}
}

func TestGitAppliesThePatch(t *testing.T) {
	l := newLab(t)
	l.sh(`git init -q --template=; seq 20 > 'a b'; printf 'x\r\ny' > 'q"é'; echo 1 > gone; echo 2 > tool; echo 3 > turns; : > empty; ln -s gone link`)
	old := l.picture()
	id := l.run(`seq 2 21 > 'a b'; printf 'x\r\nz' > 'q"é'; rm gone turns empty link; ln -s tool link; chmod +x tool; mkdir turns; echo 4 > turns/in`)
	now := l.picture()
	var patch strings.Builder
	for _, change := range l.record(id).Changes {
		l.WritePatch(&patch, change)
	}
	l.undo(id)
	l.expect(old, "after the undo")
	l.must(os.WriteFile(l.root+"/../patch", []byte(patch.String()), 0o600))
	l.sh("git apply ../patch")
	l.expect(now, "after git apply")
}

func TestSpaceFollowsChangesAndGoesWithTheTasks(t *testing.T) {
	l := newLab(t)
	copies := func() string { return strings.TrimSpace(l.sh("find ../state/checkpoints/objects -type f | wc -l")) }
	l.sh("echo 0 > a; echo same > b; echo same > c")
	for range 5 {
		l.run("touch a")
	}
	l.equal(copies(), "2")
	first, second := l.run("echo 1 > a"), l.run("echo 2 > a")
	l.equal(l.sh(`find ../state ! -perm 600 ! -perm 700`), "")
	l.Sweep(t.Context())
	l.equal(copies(), "4")

	l.Limits.TotalBytes = 3 * 4096
	l.sh("touch -t 202001010000 ../state/tasks/" + first + "/changes.json")
	l.Sweep(t.Context())
	l.equal(copies(), "3")
	l.refused(first, "made way for newer ones")
	l.undo(second)

	l.sh("rm -r ../state/tasks")
	l.Sweep(t.Context())
	l.equal(copies()+l.sh("ls ../state/checkpoints/projects"), "0")
}

func TestADamagedIndexIsRebuilt(t *testing.T) {
	l := newLab(t)
	l.run("echo 1 > a")
	l.sh("for f in ../state/checkpoints/projects/*/index; do echo junk >> $f; done")
	l.equal(l.record(l.run("rm a")).Summary(), "deleted a")
}

func TestIgnoreRules(t *testing.T) {
	rules := ignoreRules{}.with(top, "# note\n*.log\n!keep.log\n/top\nout/\na/**/z\nlogs/**\n\\#hash\n[!x]y  \n").with("sub", "/only\n")
	for path, want := range map[Path]bool{
		"x.log": true, "d/x.log": true, "keep.log": false, "top": true, "d/top": false, "out": false, "a/z": true, "a/b/c/z": true, "b/z": false,
		"logs": false, "logs/a": true, "#hash": true, "ay": true, "xy": false,
	} {
		if got := rules[:len(rules)-1].match(path.parent(), path.base(), false); got != want {
			t.Errorf("%s: ignored is %v", path, got)
		}
	}
	if !rules.match("sub", "only", false) || rules.match("sub/d", "only", false) || !rules.match("sub", "out", true) {
		t.Error("a nested file's rules are not from its own folder")
	}
}

func TestWhatHasNoCopyAndWasMovedIsNotRemoved(t *testing.T) {
	for _, c := range [][3]string{
		{"mv big other", "moved big; created other", "mv other big"},
		{"mv node_modules other", "moved node_modules/; created other/ (600 files)", "mv other node_modules"},
		{"mv clone other", "moved clone/.git/; deleted clone/; created other/", "mv other clone"},
	} {
		l := newLab(t)
		l.Limits.FileBytes = 10
		l.sh("seq 100 > big; mkdir -p clone/.git node_modules; cd node_modules; seq 600 | xargs touch")
		old, id := l.picture(), l.run(c[0])
		l.equal(l.record(id).Summary(), c[1])
		l.refused(id, "move it back first")
		l.sh(c[2])
		l.undo(id)
		l.expect(old, "after moving it back")
	}
}

func TestWhatACommandNamesIsCoveredInALargeIgnoredFolder(t *testing.T) {
	l := newLab(t)
	l.sh("echo data > .gitignore; mkdir -p data/raw/old; cd data; seq 600 | xargs touch; echo 1 > raw/a.csv; touch raw/old/b")
	recording := l.begin(Request{Targets: []Path{"data/raw/*.csv", "data/raw/old"}})
	l.sh("rm -r data/raw/*.csv data/raw/old")
	l.must(recording.Update(true))
	l.equal(l.record(recording.id).Summary(), "destroyed, and in no checkpoint: data/raw/old/; deleted data/raw/a.csv")
	l.undo(recording.id)
	l.equal(l.sh("cat data/raw/a.csv"), "1\n")
}

func TestAProjectInsideACheckout(t *testing.T) {
	l := newLab(t)
	l.sh("git init -q --template=; printf '/part/a\\nb\\n/c\\n' > .gitignore; mkdir part")
	l.equal(RootFor(l.root+"/part", l.root+"/part", false), l.root+"/part")
	l.equal(RootFor(l.root+"/part", l.root+"/part", true), l.root)
	if rules := inheritedRules(l.root + "/part"); !rules.match(top, "a", false) || !rules.match("d", "b", false) || rules.match(top, "c", false) {
		t.Error("the checkout's rules do not hold in its subfolder")
	}
}

func TestASlowFileSystemIsSparedAndToldOnce(t *testing.T) {
	l := newLab(t)
	p := l.project(l.root)
	p.walked = 8 * time.Second
	p.refuseIfSlow()
	l.equal(l.record(l.run("touch a")).Summary(), "no checkpoint: commands in "+l.root+" get none, since looking through it takes 8 s")
	l.equal(l.record(l.run("touch b")).Summary(), "")
}
