package platform

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/tmux"
)

// Each hook leaves the focus on its own pane, or changes the window's name.
const intrusiveHooks = `set-hook -g after-new-window 'split-window -hb -l 30 /bin/cat ; rename-window mine'
set-hook -g after-new-session 'split-window -hb -l 30 /bin/cat'
`

func TestHooksThatSplitEveryWindowLeaveTasksAlone(t *testing.T) {
	for name, session := range map[string]string{"in cuemux's session": "", "in the person's session": "own"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := rig.New(t)
			box.Write(box.Home+"/.tmux.conf", intrusiveHooks)
			box.Tmux("new-session", "-d", "-s", "own", "-x", "120", "-y", "40", "/bin/cat", "-")
			box.Setenv("CUEMUX_SESSION", session)
			c := box.Serve("--backend", "tmux")
			r := c.Zsh(`until [[ $(stty size) = *" 120" ]]; do sleep 0.05; done; echo wide; read x`, rig.Args{"pty": true})
			contains(t, r.Output, "wide")
			c.Text("zsh_kill", rig.Args{"task_id": r.ID})
			c.Close()
			waitForTmux(t, box, "1 1 runner ✗", "display-message", "-p", "-t", r.Fields["pane"], "#{window_panes} #{pane_dead} #{@cuemux_role} #{=1:window_name}")
			if session == "" {
				waitForTmux(t, box, "dashboard 1", "list-panes", "-t", "=cuemux-work:dashboard", "-F", "#{@cuemux_role} #{m:*first-window*,#{pane_start_command}}")
			}
		})
	}
}

// openWorker runs cat as a worker, with the sandbox's environment in tmux.
func openWorker(t *testing.T, box *rig.Box, label string) (pane string) {
	t.Helper()
	request := tmux.WorkerRequest{Project: box.Work, Label: label, Program: []string{"/bin/cat", "-"}}
	box.Tmux("start-server", ";", "set-option", "-s", "exit-empty", "off")
	pane, err := tmux.Server{Socket: box.Socket}.OpenWorker(t.Context(), request)
	must(t, err)
	return pane
}

func TestOnlyAWorkersOwnPaneHasItsName(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Write(box.Home+"/.tmux.conf", intrusiveHooks)
	box.Tmux("new-session", "-d", "-s", "cuemux-work-workers", "-n", "api", "/bin/cat", "-") // as tmux-resurrect restores it
	const label = `-#{pid} #(x) #[y] a.b:c \t $HOME`
	want := []string{openWorker(t, box, "api") + " api", openWorker(t, box, label) + " " + label}
	panes, err := tmux.Server{Socket: box.Socket}.Panes(t.Context())
	must(t, err)
	var got []string
	for _, pane := range panes {
		if !pane.BorrowsWorkersName() {
			got = append(got, pane.ID+" "+pane.WindowName)
		}
	}
	if len(panes) != 6 || !slices.Equal(got, want) {
		t.Errorf("of %d panes, these count as workers: %q", len(panes), got)
	}
}

func TestTasksGetWindowsAfterTmuxResurrect(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Tmux("start-server", ";", "set-option", "-s", "exit-empty", "off")
	for range 3 {
		c := box.Serve("--backend", "tmux")
		session := box.Tmux("display-message", "-p", "-t", c.Zsh("read x").Fields["pane"], "#{session_name}")
		c.Close()
		// Only the name survives a restart.
		box.Tmux("kill-session", "-t", "="+session, ";", "new-session", "-d", "-s", session, "-n", "dashboard", "/bin/cat", "-")
	}
	waitForTmux(t, box, "1\n1\n1", "list-sessions", "-F", "#{session_windows}")
}

func TestWorkersGetTheirSizeBackWhenAPersonLeaves(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	worker := openWorker(t, box, "api")
	openWorker(t, box, "web")
	width := func(want string) {
		t.Helper()
		waitForTmux(t, box, want, "display-message", "-p", "-t", worker, "#{window_width}")
	}
	for _, leave := range [][]string{{"detach-client", "-s", worker}, {"switch-client", "-t", "=person"}} {
		attach := fmt.Sprintf("TMUX= tmux -S %s attach -t %s", box.Socket, worker)
		box.Tmux("new-session", "-d", "-s", "terminal-"+leave[0], "-x", "80", "-y", "24", attach)
		// On tmux 3.2a the width alone does not show that the person has attached.
		waitForTmux(t, box, "cuemux-work-workers", "list-clients", "-F", "#{client_session}")
		width("80")
		if leave[0] == "switch-client" {
			box.Tmux("new-session", "-d", "-s", "person", "/bin/cat", "-")
		}
		box.Tmux(leave...)
		waitForTmux(t, box, "160x150\n160x150", "list-windows", "-t", "=cuemux-work-workers", "-F", "#{window_width}x#{window_height}")
	}
}

func TestARespawnedWindowIsThePersons(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	r := c.Zsh("read x")
	pane := r.Fields["pane"]
	c.Text("zsh_kill", rig.Args{"task_id": r.ID})
	waitForTmux(t, box, "1", "display-message", "-p", "-t", pane, "#{pane_dead}")
	if list := c.Text("tabs_list", nil); strings.Contains(list, `"`+pane+`"`) {
		t.Fatalf("a finished task's window is listed: %s", list)
	}
	box.Tmux("respawn-pane", "-t", pane, "/bin/cat", "-")
	contains(t, c.Text("tabs_list", nil), `"`+pane+`"`)
}
