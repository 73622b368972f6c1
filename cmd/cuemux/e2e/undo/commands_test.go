package undo_test

import (
	"fmt"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

const dirtyRepository = `git init -q; mkdir src; printf 'package a\nfunc  A( ){ }\n' > src/a.go; echo one > notes; echo .env > .gitignore
	git add -A; git commit -qm first
	echo two >> notes; echo draft > src/new.txt; echo MODE=test > .env; chmod 600 .env; ln -s notes link; mkdir empty`

func TestRealCommandsAreUndone(t *testing.T) {
	p := newProject(t, dirtyRepository)
	old := picture(p.Work)
	for _, c := range [][2]string{
		{"git reset --hard; git clean -fdx", "[files: deleted .env, empty/, link, src/new.txt; modified notes; zsh_undo can undo it]"},
		{"sed -i.bak s/one/1/ notes", "[files: modified notes; created notes.bak]"},
		{rig.Need(t, "gofmt") + " -w .", "[files: modified src/a.go]"},
		{rig.Python(t) + ` -c 'import os, shutil; shutil.rmtree("src"); open("src", "w").write("x"); os.chmod("notes", 0o700)'`, "deleted src/a.go, src/new.txt; modified notes, src;"},
	} {
		reply := p.run(c[0])
		p.has(strings.Replace(reply.Notes, "; zsh_undo can undo it]", "]", 1)+reply.Notes, c[1])
		now := picture(p.Work)
		first := p.undo(reply.ID)
		p.is(old)
		second := p.undo(first.ID)
		p.is(now)
		p.undo(second.ID)
		p.is(old)
	}
}

func TestTheRepositoryIsNotTouchedAndMayBeDeleted(t *testing.T) {
	p := newProject(t, dirtyRepository+`; head -c 2000000 /dev/zero > big; echo big >> .gitignore; echo '* filter=spy' > .gitattributes
		git config filter.spy.clean 'touch ../spied; cat'; git config core.fsmonitor 'touch ../spied'`)
	stamps := func() (all string) {
		files := map[string]string{}
		for path, info := range rig.Files(p.Work + "/.git") {
			files[path] = info.ModTime().String()
		}
		return fmt.Sprint(files)
	}
	before := stamps()
	p.undo(p.run("rm notes").ID)
	p.equal(stamps(), before)
	p.equal(p.person("ls .. | grep spied || true"), "")

	p.undo(p.run("rm big", "files: deleted big").ID) // what a command names is held, however it is ignored
	p.person("echo >> big")

	reply := p.run("sh -c 'rm -rf .git big notes'", "destroyed, and in no checkpoint: .git/, big; deleted notes")
	p.equal(p.undo(reply.ID).Message, "restored notes; not restored, since no checkpoint holds it: .git/, big")
	p.equal(p.person("cat notes"), "one\ntwo\n")
}

func TestACommandThatCannotWriteTakesNoCheckpoint(t *testing.T) {
	p := newProject(t, dirtyRepository)
	reply := p.run("ls && git status --short | head")
	p.equal(reply.Notes+p.person("ls "+p.State+" | grep checkpoints || true"), "")
	p.has(p.refusal(reply.ID), "has no checkpoint")
	p.equal(p.run("touch notes").Notes, "")
}

func TestWhatOnlyLooksHarmlessIsRecorded(t *testing.T) {
	p := newProject(t, "echo 1 > a")
	p.Zsh("ls() { rm a; }", rig.Args{"session": "s"})
	p.has(p.Zsh("ls", rig.Args{"session": "s"}).Notes, "deleted a")
}

func TestABranchThatMovedIsNamed(t *testing.T) {
	p := newProject(t, dirtyRepository+"; git commit -qam second")
	was := p.person("git rev-parse HEAD")[:10]
	reply := p.run("git reset -q --hard HEAD~", "modified notes; branch main moved from "+was)
	p.has(p.undo(reply.ID).Message, "reverted notes", was, "not undone")
}

func TestALaterEditIsNeverOverwritten(t *testing.T) {
	p := newProject(t, "echo 1 > a; mkdir d; echo 1 > d/b")
	reply := p.run("echo 2 | tee a > d/b")
	p.person("echo mine >> a")
	p.has(p.refusal(reply.ID), "nothing was undone", "after the command: a")
	p.has(p.refusal(reply.ID, "../a"), "changed nothing at")
	p.undo(reply.ID, "d")
	p.equal(p.person("cat a d/b"), "2\nmine\n1\n")
}

func TestWorktreesAndNestedRepositories(t *testing.T) {
	p := newProject(t, dirtyRepository+"; git worktree add -q ../beside; git worktree add -q .trees/inside; git init -q nested; echo 1 > nested/a")
	p.undo(p.run("git -C nested clean -fdq", "files: deleted nested/a").ID)
	p.undo(p.run("cd ../beside && rm notes", "files in "+p.Root+"/beside: deleted notes").ID)
	p.undo(p.Zsh("rm notes", rig.Args{"cwd": ".trees/inside"}).ID)
	p.equal(p.person("cat nested/a ../beside/notes .trees/inside/notes"), "1\none\none\n")
}

func TestAnUndoAfterARestart(t *testing.T) {
	p := newProject(t, "echo 1 > a; mkfifo ../go")
	reply := p.Zsh("cat ../go; rm a", rig.Args{"background": true, "yield_after": 0})
	p.has(p.refusal(reply.ID), "still running")
	p.Kill()
	p.person("echo > ../go")
	p.Client = p.Serve()
	p.has(p.Poll(reply.ID).Notes, "deleted a")
	p.undo(reply.ID)
	p.equal(p.person("cat a"), "1\n")
}

func TestWhatAChildDoesLaterIsRecorded(t *testing.T) {
	p := newProject(t, "echo 1 > a; mkfifo ../go")
	reply := p.run("(cat ../go; rm a) >/dev/null 2>&1 &")
	p.person("echo > ../go; $CUEMUX logs -f " + reply.ID)
	p.undo(reply.ID)
	p.equal(p.person("cat a"), "1\n")
}

func TestAHostsFilesAreUndone(t *testing.T) {
	p := newProject(t, "true")
	far := rig.New(t)
	far.Write("a", "1\n")
	p.Settings(fmt.Sprintf("[hosts.build]\n%s\ndir = %q", rig.PrefixFor(append(far.Env, rig.SharedCopy())), far.Work))
	old := picture(far.Work)
	reply := p.Zsh("rm a", rig.Args{"host": "build"})
	p.has(reply.Notes, "deleted a")
	p.has(p.person("$CUEMUX diff "+reply.ID), "deleted file mode", "\n-1\n")
	undo := p.undo(reply.ID)
	p.equal(fmt.Sprint(picture(far.Work)), fmt.Sprint(old))
	p.has(undo.ID, "@build")
	p.has(p.person("$CUEMUX undo "+undo.ID), "removed a")
}
