package person

import (
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func newRepository(t *testing.T) *rig.Box {
	box := rig.New(t)
	standIn(t, box)
	box.Write(box.Home+"/.gitconfig", "[user]\nname = A\nemail = a@example.test\n")
	git(t, box, "git init -q && echo base > shared && git add -A && git commit -qm first")
	return box
}

func git(t *testing.T, box *rig.Box, script string) string {
	t.Helper()
	out, err := box.Command("sh", "-c", script).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, out)
	}
	return string(out)
}

// spawnBy fills in the dashboard's form.
func spawnBy(term terminal, task, branch string) {
	term.t.Helper()
	term.press("s")
	term.shows("A new worker")
	term.press("-l", task)
	term.press("Enter", "C-u", "claude --transcript", "Enter", "C-u", branch)
	term.shows(`Agent +claude --transcript\n.*Branch +` + branch)
	term.press("Enter")
	term.shows(branch + ` is (working|idle|blocked)`)
}

func TestTheWholeJobIsDoneFromTheDashboard(t *testing.T) {
	t.Parallel()
	box := newRepository(t)
	term := openTerminal(t, box, 100, 30, `"$0" attach`)
	term.shows("Nothing has run yet", "s spawn")

	term.press("s", "Fix the login, please")
	term.shows("Branch +fix-the-login-please")
	term.press("Escape")
	term.shows("Nothing has run yet")
	spawnBy(term, "run echo theirs > shared && git commit -qam change", "edit")
	spawnBy(term, "ask", "asker")
	term.shows(`\? blocked +asker .*Do you want to proceed`, `○ idle +edit +.*run echo theirs`, `\?asker ○edit`)

	term.press("g", "a")
	term.shows("asker asks", "Do you want to proceed", "1. Yes")
	term.press("1")
	term.shows(`○ idle +asker`, `○(edit ○asker|asker ○edit)`)

	box.Tmux("kill-session", "-t", "=cuemux-work-workers")
	term.shows(`✗ lost +edit`, `✗ lost +asker`, "R resume all", "✗edit")
	term.press("R")
	term.shows(`▌ ○ idle +edit`, `○ idle +asker`, "edit is idle; asker is idle")

	term.press("d")
	term.shows(`-base\n\+theirs`)
	term.press("q")
	term.shows("m merge")

	git(t, box, "echo ours > shared && git commit -qam ours")
	term.press("m")
	term.shows("Merge and close edit")
	term.press("y")
	term.shows("(?s)conflict.*shared", `idle +edit`)
	git(t, box, "git reset -q --hard HEAD~")
	term.press("m", "y")
	term.shows(`▌ ○ idle +asker`)
	term.press("c", "y")
	term.shows("Nothing has run yet")
	if left := git(t, box, "cat shared; git worktree list | wc -l; git branch --list edit"); strings.Join(strings.Fields(left), " ") != "theirs 1" {
		t.Errorf("left over: %q", left)
	}
}

func TestWorkersShowInEveryStatusLine(t *testing.T) {
	t.Parallel()
	box := newRepository(t)
	box.Tmux("new-session", "-d", "-s", "mine", "cat")
	before := box.Tmux("show-options", "-g")
	c := box.Serve()
	for label, prompt := range map[string]string{"a-worker-with-a-long-name": "hold never", "another-with-a-long-name": "hold never", "api": "ask"} {
		c.Text("tabs_spawn", rig.Args{"command": "claude", "label": label, "prompt": prompt})
	}
	openTerminal(t, box, 80, 24, `tmux -S "$CUEMUX_TMUX_SOCKET" attach -t =cuemux-work-workers`).shows(`\?api 2●`)
	if box.Tmux("show-options", "-g") != before || box.Tmux("show-options", "-t", "mine") != "" {
		t.Error("the person's options were changed")
	}
	box.Tmux("set-option", "-t", "mine", "status-right", "#("+box.Cuemux+" status)")
	openTerminal(t, box, 80, 24, `tmux -S "$CUEMUX_TMUX_SOCKET" attach -t =mine`).shows(`\?api 2●`)
}
