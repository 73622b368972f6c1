package undo_test

import (
	"slices"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestUndoWithoutAnIDStepsBack(t *testing.T) {
	p := newProject(t, "echo 0 > a; mkdir sub")
	for _, command := range []string{"echo 1 > a", "echo 2 > a", "touch a", "cat a"} {
		p.run(command)
	}
	p.has(p.person("cd sub; $CUEMUX undo; cat ../a"), "(echo 2 > a): reverted a\n", "takes this back.\n1\n")
	p.has(p.person("$CUEMUX undo; cat a"), "(echo 1 > a)", "\n0\n")
	p.has(p.person("! $CUEMUX undo"), "no finished command")
	p.has(p.person("$CUEMUX ls"), "cuemux undo ")
}

func TestAPersonsPathsAreFromTheirFolder(t *testing.T) {
	p := newProject(t, "mkdir sub; echo 1 > a; echo 1 > sub/a")
	id := p.run("rm a sub/a").ID
	p.equal(p.person("cd sub; $CUEMUX undo "+id+" . >/dev/null; ls . .."), ".:\na\n\n..:\nsub\n")
}

func TestDiffIsAPatchInAPipeAndColouredOnATerminal(t *testing.T) {
	p := newProject(t, "git init -q; printf 'one\\r\\n' > a")
	id := p.run(`printf 'two \033[2J\r\n' > a`).ID
	p.equal(p.person("$CUEMUX diff "+id), "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-one\r\n+two \x1b[2J\r\n")
	pane := p.Tmux("new-session", "-d", "-c", p.Work, "-P", "-F", "#{pane_id}", "CUEMUX_HOME="+p.State+" "+rig.Program(t, "cmd/cuemux")+" diff; exec cat")
	p.WaitForScreen(pane, `+two \x1b[2J\r`)
	p.has(p.Tmux("capture-pane", "-e", "-p", "-t", pane), "\x1b[31m", "\x1b[32m")
}

func TestSettings(t *testing.T) {
	p := newProject(t, "touch a b c d")
	p.Settings("[undo]\nenabled = false")
	off := p.run("rm a")
	p.equal(off.Notes, "")
	p.has(p.refusal(off.ID), "[undo] was off")

	p.Settings("[undo]\nmax_files = 2")
	p.run("touch e", "no checkpoint", "more than 2 files")
	p.equal(p.run("touch f").Notes, "")

	p.Settings("[undo]\nmax_file_mb = 1")
	p.run("head -c 1100000 /dev/zero > big", "created big")
	p.run("rm big", "in no checkpoint: big")

	p.Settings("[undo]\nmax_total_mb = 0\nmax_files = '3'")
	p.has(p.Fails("zsh", rig.Args{"command": "rm b"}), "line 2: undo.max_total_mb", "line 3: undo.max_files")
}

func TestAHomeFolderGetsNoCheckpointAndIsToldOnce(t *testing.T) {
	p := newProject(t, "true")
	p.Client = p.Serve("--project", p.Home)
	p.run("touch a", "no checkpoint", "home folder")
	p.equal(p.run("touch b").Notes, "")
}

func TestACommandRunsWhenNoCheckpointCanBeTaken(t *testing.T) {
	p := newProject(t, "echo 1 > a; mkdir -m 700 ../state ../state/checkpoints; touch ../state/checkpoints/objects")
	p.has(p.refusal(p.run("rm a", "no checkpoint: ").ID), "no checkpoint")
}

func TestCheckpointsArePrivateAndGoWithTheirTasks(t *testing.T) {
	p := newProject(t, "echo unmistakable > .env")
	p.run("rm .env")
	p.equal(p.person("find ../state/checkpoints ! -perm 600 ! -perm 700"), "")
	if !strings.Contains(p.person("grep -rl unmistakable ../state"), "checkpoints") {
		t.Error("no copy was kept")
	}
	p.equal(p.person("$CUEMUX clean --all >/dev/null; grep -rl unmistakable ../state || true"), "")
}

func TestTheDashboardShowsAndUndoes(t *testing.T) {
	p := newProject(t, "echo precious > a")
	p.run("rm a")
	watch := slices.Concat([]string{"new-session", "-d", "-x", "120", "-y", "30", "-c", p.Work, "-P", "-F", "#{pane_id}", "env"},
		p.Env, []string{"PAGER=cat > ../paged", rig.Program(t, "cmd/cuemux"), "watch"})
	pane := p.Tmux(watch...)
	p.WaitForScreen(pane, "u undo")
	p.Tmux("send-keys", "-t", pane, "u")
	p.WaitForScreen(pane, "Undo rm a?")
	p.Tmux("send-keys", "-t", pane, "y")
	p.WaitForScreen(pane, "restored a")
	p.equal(p.person("cat a"), "precious\n")
	p.Tmux("send-keys", "-t", pane, "d")
	rig.Eventually(t, func() error { return p.Command("grep", "-qx", "--", "-precious", "../paged").Run() })
}
