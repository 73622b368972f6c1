package commands

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/proc"
)

func TestRunStreamsExactBytesAndExitsAsItsCommand(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		noise := make([]byte, 2<<20)
		_, _ = rand.NewChaCha8([32]byte{1}).Read(noise)
		cat := box.Command(box.Cuemux, "run", "--", "cat")
		cat.Stdin = bytes.NewReader(noise)
		if out, err := cat.Output(); err != nil || !bytes.Equal(out, noise) {
			t.Errorf("%d bytes of %d came back: %v", len(out), len(noise), err)
		}
		for _, c := range []struct {
			args []string
			out  string
			exit int
		}{
			{[]string{"--", "echo a | tr a b; exit 7"}, "b\n", 7},
			{[]string{"printf", "<%s>", "a b", "$HOME", ""}, "<a b><$HOME><>", 0},
			{[]string{"--pty", "--", "[ -t 1 ] && echo tty"}, "tty\r\n", 0},
			{[]string{"--timeout", "0.2", "--", "sleep 600"}, "", 124},
			{[]string{"--", "sleep 600 &"}, "", 0},
			{[]string{"--", " "}, "", 125},
			{nil, "", 2},
		} {
			run := box.Command(box.Cuemux, append([]string{"run"}, c.args...)...)
			if out, _ := run.Output(); string(out) != c.out || run.ProcessState.ExitCode() != c.exit {
				t.Errorf("%q: got %q and %d", c.args, out, run.ProcessState.ExitCode())
			}
		}
		if out, _ := box.Command("sh", "-c", box.Cuemux+" run -- yes | head -1").Output(); string(out) != "y\n" {
			t.Errorf("got %q", out)
		}
	})
}

func TestAKillDoesNotWaitForTheReaderOfARun(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	// It floods all through the kill's grace.
	run := box.Command(box.Cuemux, "run", "--", "trap '' TERM; echo $CUEMUX_TASK; yes")
	reader, err := run.StdoutPipe()
	var id string
	if err == nil {
		err = run.Start()
	}
	if err == nil {
		_, err = fmt.Fscan(reader, &id)
	}
	if err != nil {
		t.Fatal(err)
	}
	c := box.Serve()
	c.Text("zsh_kill", rig.Args{"task_id": id})
	if state := c.Poll(id).State; state != "KILLED" {
		t.Errorf("state %s", state)
	}
	_, _ = io.Copy(io.Discard, reader)
	_ = run.Wait()
	if exit := run.ProcessState.ExitCode(); exit != 137 {
		t.Errorf("exit %d", exit)
	}
}

func TestASlowReaderGetsAllOfARunThatHasEnded(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	const size = 400_000 // more than the pipes hold, and less than the runner does
	run := box.Command(box.Cuemux, "run", "--", fmt.Sprintf("echo $CUEMUX_TASK $PPID; head -c %d /dev/zero", size))
	reader, err := run.StdoutPipe()
	var id string
	var runner int
	if err == nil {
		err = run.Start()
	}
	if err == nil {
		_, err = fmt.Fscanln(reader, &id, &runner)
	}
	if err != nil {
		t.Fatal(err)
	}
	if state := box.Serve().Poll(id).State; state != "COMPLETED" {
		t.Fatalf("state %s", state)
	}
	// As when its finished window is closed.
	if process, err := proc.Get(runner); err != nil || process.Identity().Signal(syscall.SIGHUP) != nil {
		t.Fatalf("the runner has gone: %v", err)
	}
	got, _ := io.Copy(io.Discard, reader)
	if err := run.Wait(); err != nil || got != size {
		t.Errorf("%d bytes, %v", got, err)
	}
}

func TestAPagerAfterRunKeepsItsKeys(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	pane := box.Tmux("new-session", "-d", "-P", "-F", "#{pane_id}", "-c", box.Work,
		box.Cuemux+` run -- 'printf "name? " >/dev/tty; read x; echo "hi $x"' | tr a-z A-Z; `+
			box.Cuemux+` run --timeout 4 -- 'echo $CUEMUX_TASK >id; seq 100000000' | less; stty -a | grep ' icanon'; cat`)
	box.WaitForScreen(pane, "name?")
	box.Tmux("send-keys", "-t", pane, "Ada", "Enter")
	box.WaitForScreen(pane, "\n12\n")
	for _, line := range []string{"777", "5555", "3333"} {
		box.Tmux("send-keys", "-t", pane, line+"g")
		box.WaitForScreen(pane, line+"\n")
	}
	id, _ := os.ReadFile(box.Work + "/id")
	if state := box.Serve().Poll(strings.TrimSpace(string(id))).State; state != "TIMEOUT" {
		t.Errorf("state %s", state)
	}
	box.Tmux("send-keys", "-t", pane, "q")
	if screen := box.WaitForScreen(pane, " icanon"); !strings.Contains(screen, "HI ADA") {
		t.Errorf("no answer in %q", screen)
	}
}

func TestRunTakesAPersonsKeys(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	for _, flags := range []string{"", "--pty"} {
		pane := box.Tmux("new-session", "-d", "-P", "-F", "#{pane_id}", "-c", box.Work,
			"trap : INT; "+box.Cuemux+" run "+flags+` -- 'printf "name? "; read x; echo "hi $x"; sleep 600'; echo status $?; cat`)
		box.WaitForScreen(pane, "name?")
		box.Tmux("send-keys", "-t", pane, "Ada", "Enter")
		if screen := box.WaitForScreen(pane, "hi Ada"); !strings.Contains(screen, "name? Ada") {
			t.Errorf("no echo in %q", screen)
		}
		box.Tmux("send-keys", "-t", pane, "C-c")
		box.WaitForScreen(pane, "status 130")
	}
}
