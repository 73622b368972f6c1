package person

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func listed(t *testing.T, box *rig.Box, flags ...string) []rig.Task {
	t.Helper()
	return rig.Decode[struct{ Tasks []rig.Task }](t, cuemux(t, box, 0, append([]string{"ls", "--json"}, flags...)...)).Tasks
}

func TestListSendAndKill(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		if got := cuemux(t, box, 0, "ls", "--json"); got != `{"tasks":[],"count":0}`+"\n" {
			t.Errorf("with no tasks: %s", got)
		}
		c := box.Serve()
		failed := c.Zsh("exit 3 # \x1b]0;title\a\x1b[31m", rig.Args{"description": "Fail\x1b[2J"})
		asking := c.Zsh(`read -r a; read -r b; cat; echo "<$a><$b>"`)
		server := c.Zsh("echo up; sleep 600", running)

		table := cuemux(t, box, 0, "ls")
		want := failed.ID + ` +✗ exit 3 .*# Fail.*\n` + asking.ID + ` +\? input .*\n` + server.ID + ` +● running .* echo up; sleep 600\n$`
		if !regexp.MustCompile(want).MatchString(table) || strings.ContainsAny(table, "\x1b\a") {
			t.Errorf("ls printed %q", table)
		}
		if tasks := listed(t, box); len(tasks) != 3 || *tasks[0].ExitCode != 3 || tasks[1].Waiting != "input" {
			t.Errorf("ls --json gave %+v", tasks)
		}
		contains(t, cuemux(t, box, 0, "__complete", "logs", ""), failed.ID+"\texit 3: exit 3", server.ID)
		if offers := cuemux(t, box, 0, "__complete", "kill", ""); strings.Contains(offers, failed.ID) || !strings.Contains(offers, server.ID) {
			t.Errorf("kill completes to %s", offers)
		}

		cuemux(t, box, 0, "send", asking.ID[:6], "-n", "two", "words")
		cuemux(t, box, 0, "send", asking.ID, "--key", "Enter")
		openTerminal(t, box, 80, 24, `echo piped | "$0" send `+asking.ID+` - --eof`).shows(`\[exit 0\]`)
		contains(t, cuemux(t, box, 0, "logs", "-f", asking.ID), "<two words><piped>\n")

		contains(t, cuemux(t, box, 1, "kill", failed.ID, server.ID), "is not running", "`cuemux logs`")
		if end := c.Poll(server.ID); end.State != "KILLED" {
			t.Errorf("after kill: %+v", end)
		}
	})
}

func TestMistakesNameTheNextStep(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	for _, c := range []struct {
		exit       int
		args, want string
	}{
		{1, "logs 0badf00d", `"0badf00d"; ` + "`cuemux ls` lists"},
		{1, "attach ../x", "unknown task"},
		{1, "attach", "needs a terminal"},
		{1, "watch", "needs a terminal"},
		{1, "dispatch nobody hello", "not found"},
		{1, "pending deliver nothing", "`cuemux pending` lists"},
		{2, "logs", "cuemux logs --help"},
		{2, "send 0badf00d", "nothing to send"},
		{2, "clean --older-than soon", "is not a time"},
		{2, "pending delivr", "unknown command"},
		{2, "atach", "attach"},
	} {
		contains(t, cuemux(t, box, c.exit, strings.Fields(c.args)...), c.want)
	}
	contains(t, cuemux(t, box, 0, "completion", "zsh"), "#compdef cuemux")
}

func TestASecretIsNeitherShownNorKept(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	r := c.Zsh(`read -rs 'p?Password: ' </dev/tty; echo "${#p} letters"`)
	term := openTerminal(t, box, 80, 24, `"$0" send --secret `+r.ID)
	term.shows("not shown")
	rig.Eventually(t, func() error { // as a person is slower than the echo is to go off
		return box.Command("sh", "-c", "stty -a <"+strings.TrimSpace(term.tmux("display-message", "-p", "#{pane_tty}"))+" | grep -qw -- -echo").Run()
	})
	term.press("hunter2", "Enter")
	log := cuemux(t, box, 0, "logs", "-f", r.ID)
	if screen := term.shows(`\[exit 0\]`); strings.Contains(screen+log, "hunter2") || !strings.Contains(log, "7 letters") {
		t.Errorf("the screen and the log:\n%s%s", screen, log)
	}
}

func TestLogsFollowsAndLeavesTheAgentItsOutput(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c := box.Serve()
		r := c.Zsh("echo first; "+gate("a")+`; printf 'half'; `+gate("b")+`; echo way; seq 100000; printf '\e[1mend'`, running)
		follow := box.Command(box.Cuemux, "logs", "-f", r.ID)
		pipe, err := follow.StdoutPipe()
		if err != nil || follow.Start() != nil {
			t.Fatal(err)
		}
		out := bufio.NewReader(pipe)
		first, _ := out.ReadString('\n')
		box.Write("a", "")
		half, _ := out.ReadString('f') // an unfinished line comes too
		box.Write("b", "")
		rest, _ := io.ReadAll(out)

		var want strings.Builder
		want.WriteString("first\nhalfway\n")
		for i := range 100000 {
			fmt.Fprintln(&want, i+1)
		}
		want.WriteString("end")
		if got := first + half + string(rest); follow.Wait() != nil || got != want.String() || cuemux(t, box, 0, "logs", r.ID) != got {
			t.Errorf("followed %d bytes of %d: %.60q", len(got), want.Len(), got)
		}
		if got := cuemux(t, box, 0, "logs", "-n", "2", r.ID); got != "100000\nend" {
			t.Errorf("the last two lines are %q", got)
		}
		if unread := c.Poll(r.ID).Output; !strings.HasPrefix(unread, "2:halfway\n3:1\n4:2\n") {
			t.Errorf("the agent got %.60q", unread)
		}
	})
}

func TestListKeepsToTheNearestProjectAndItsLatestTasks(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_BACKEND", "pty")
	c := box.Serve()
	slow := c.Zsh("echo up; "+gate("go"), running)
	for i := range 30 {
		c.Zsh(fmt.Sprint("echo ", i))
	}
	box.Write("go", "")
	c.Poll(slow.ID)
	c.Close()
	work := box.Work
	box.Work = box.Home
	cuemux(t, box, 0, "run", "echo elsewhere")

	box.Write(work+"/deep/f", "")
	box.Work = work + "/deep"
	if tasks := listed(t, box); len(tasks) != 20 || tasks[18].Command != "echo 29" || tasks[19].ID != slow.ID {
		t.Errorf("below the project: %+v", tasks)
	}
	if tasks := listed(t, box, "--all"); len(tasks) != 32 {
		t.Errorf("--all lists %d", len(tasks))
	}
	box.Work = box.Bin
	contains(t, cuemux(t, box, 0, "ls"), "PROJECT", work, "echo 29", "echo elsewhere")
}

func TestColourOnlyOnATerminalThatWantsIt(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	cuemux(t, box, 0, "run", "echo "+strings.Repeat("long ", 30))
	for _, command := range []string{"ls", "watch"} {
		for env, want := range map[string]bool{"": true, "NO_COLOR=1": false} {
			term := openTerminal(t, box, 80, 24, env+` "$0" `+command)
			if screen := term.shows(`✓ passed .*echo long .*…`); term.hasColour() != want {
				t.Errorf("%s %s: colour is not %v:\n%s", env, command, want, screen)
			}
		}
	}
}

func TestCleanKeepsWhatIsLiveOrUnread(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	read := c.Zsh("export KEPT=yes", rig.Args{"session": "s"})
	live := c.Zsh("echo up; sleep 600", running)
	unread := c.Zsh("echo up; "+gate("go")+"; echo late", running)
	box.Write("go", "")
	cuemux(t, box, 0, "logs", "-f", unread.ID)

	contains(t, cuemux(t, box, 0, "clean", "--older-than", "1h"), "Removed 0 finished tasks")
	contains(t, cuemux(t, box, 0, "clean"), "Removed 1 finished task ")
	contains(t, cuemux(t, box, 1, "logs", read.ID), "unknown task")
	contains(t, cuemux(t, box, 0, "logs", unread.ID), "late")
	contains(t, c.Zsh("echo $KEPT", rig.Args{"session": "s"}).Output, "yes")
	contains(t, cuemux(t, box, 0, "clean", "--all"), "Removed 2 finished tasks")
	if tasks := listed(t, box); len(tasks) != 1 || tasks[0].ID != live.ID {
		t.Errorf("left are %+v", tasks)
	}
}
