package person

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestWatchPutsQuestionsFirstAndActsOnKeys(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		box.Setenv("PAGER", `cat >"$HOME/paged"`)
		c := box.Serve()
		c.Zsh("echo broken; exit 4")
		asking := c.Zsh(`printf '\e]0;title\a\tname?\n'; read -r name; echo "hi $name"`, rig.Args{"description": "Greet\x1b[2J"})
		server := c.Zsh("echo up; "+gate("go")+"; echo served; sleep 600", running)

		term := openTerminal(t, box, 80, 24, `"$0" watch`)
		term.shows("1 needs you · 1 running", `Needs you\n ▌ \? input +printf.*\n Running\n +● running +echo up.*\n Finished\n +✗ exit 4 +echo broken`, `│ {9}name\?`)
		term.press("Down")
		term.shows(`▌ ● running`, "│ up")
		box.Write("go", "")
		term.shows("│ served")

		term.press("x")
		term.shows("Kill echo up")
		term.press("n", "l")
		rig.Eventually(t, func() error {
			if paged, _ := os.ReadFile(box.Home + "/paged"); string(paged) != "up\nserved\n" {
				return fmt.Errorf("the pager got %q", paged)
			}
			return nil
		})
		term.shows("▌ ● running", "x kill")
		term.press("x", "y")
		term.shows("▌ ✗ killed")
		if end := c.Poll(server.ID); end.State != "KILLED" || end.Output != "served\n" {
			t.Errorf("the agent got %+v", end)
		}

		term.press("g", "Enter")
		term.shows("task " + asking.ID)
		term.press("Ada", "Enter")
		contains(t, c.Poll(asking.ID).Output, "hi Ada")
		if asking.Fields["pane"] != "" {
			term.press(prefix(box), "d")
		}
		term.shows("✓ passed +printf")
		term.press("q")
		term.shows(`\[exit 0\]`)
	})
}

func TestTheDashboardShowsAgentsAndGoesToThem(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	standIn(t, box)
	term := openTerminal(t, box, 160, 40, `"$0" attach`)
	term.shows("Nothing has run yet")
	c := box.Serve()
	c.Text("tabs_spawn", rig.Args{"command": "sh", "label": "no-agent"})
	c.Text("tabs_spawn", rig.Args{"command": "claude", "label": "reviewer"})
	if screen := term.shows(`Agents .*╭─ reviewer`, `○ idle +reviewer +claude`); strings.Contains(screen, "no-agent") {
		t.Errorf("a shell is listed:\n%s", screen)
	}
	cuemux(t, box, 0, "dispatch", "reviewer", "ask")
	term.shows("1 needs you", `\? blocked +reviewer`, "Do you want to proceed")
	term.press("Enter")
	awaitFormat(t, box, "cuemux-work-workers:", "#{session_attached} #{window_name}", "1 reviewer")
}

func TestARunningTaskIsSetAgainstItsUsualTime(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	command := "echo up; sleep 1; " + gate("go") + "; rm go"
	box.Write("go", "")
	cuemux(t, box, 0, "run", command)
	box.Serve().Zsh(command, running)
	openTerminal(t, box, 100, 24, `"$0" watch`).shows(`● running .* ━[━─]{7} \d+s of ~\d+s`)
}

func TestTheDashboardScrollsAndFitsAnySize(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_BACKEND", "pty")
	c := box.Serve()
	for i := range 20 {
		c.Zsh(fmt.Sprintf("echo 漢字 n%d.", i))
	}
	term := openTerminal(t, box, 80, 24, `"$0" watch`)
	term.shows(`▌ .* n19\.`, "↓ 10 more")
	term.press("End")
	term.shows(`▌ .* n0\.`, `│ 漢字 n0\. +│`)
	for _, size := range [][2]int{{3, 4}, {10, 5}, {1, 1}, {200, 6}, {20, 13}, {200, 60}, {40, 8}} {
		term.tmux("resize-window", "-x", fmt.Sprint(size[0]), "-y", fmt.Sprint(size[1]))
	}
	term.shows(`Finished|▌ .* n0\.`, "enter open")
	term.press("q")
	term.shows(`\[exit 0\]`)
}

func TestTheFirstWindowSleepsUntilSomebodyComes(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	standIn(t, box)
	c := box.Serve()
	c.Zsh("true")
	c.Text("tabs_spawn", rig.Args{"command": "claude", "label": "reviewer"})
	box.Tmux("select-window", "-t", dashboard)
	if screen := box.WaitForScreen(dashboard, "passed"); strings.Contains(screen, "reviewer") {
		t.Errorf("it read other tabs for nobody:\n%s", screen)
	}
	// At the window's own size, so that no resize wakes it. Its own next look
	// would come later than a test waits.
	openTerminal(t, box, 120, 41, `"$0" attach`).shows("idle +reviewer")
}

func TestQLeavesAndTheIdleSessionIsStillRemoved(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_IDLE_SESSION", "3")
	other := openTerminal(t, box, 80, 24, `tmux -S "$CUEMUX_TMUX_SOCKET" new-session -s mine cat`)
	other.shows(`\[mine\]`)
	term := openTerminal(t, box, 80, 24, `"$0" attach`)
	term.shows("q leave")
	term.press("q")
	term.shows("detached", `\[exit 0\]`)
	_, _ = box.TryTmux("send-keys", "-t", dashboard, "q") // with nobody there, nobody is sent away
	awaitFormat(t, box, "mine:", "#{S:#{session_name} }#{session_attached}", "mine 1")
}

func TestTheDashboardShowsAWorkersChangesAndThatItIsLost(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	standIn(t, box)
	c := box.Serve()
	c.Zsh("git init -q && git -c user.name=A -c user.email=a@example.test commit -qm first --allow-empty")
	c.Text("tabs_spawn", rig.Args{"command": "claude", "label": "api", "worktree": "fix-login", "prompt": "run touch new"})
	c.Text("tabs_wait", rig.Args{"target": "api"})
	term := openTerminal(t, box, 200, 40, `"$0" watch`)
	term.shows(`idle +api +claude · fix-login · 1 uncommitted`)
	box.Tmux("kill-session", "-t", "=cuemux-work-workers")
	term.shows(`lost +api +claude · fix-login`, "resume=true")
}
