package commands

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
	"cuemux/panes/proc"
)

// commandLine returns what cuemux prints, which must exit with this status.
func commandLine(t *testing.T, box *rig.Box, status int, words ...string) string {
	t.Helper()
	cmd := box.Command(box.Cuemux, words...)
	out, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != status {
		t.Fatalf("%q exited with %d: %s", words, got, out)
	}
	return string(out)
}

func TestAnAgentWithoutMCPDrivesTasksFromItsShell(t *testing.T) {
	rig.SkipThroughHost(t, "it uses no server")
	box := quickBox(t)
	cuemux := func(status int, words ...string) string { t.Helper(); return commandLine(t, box, status, words...) }
	yield := func(status int, words ...string) rig.Reply {
		t.Helper()
		return mcpclient.ParseReply(strings.TrimSpace(cuemux(status, append([]string{"run", "--yield", "1m"}, words...)...)))
	}

	expect(t, yield(3, "--env", "A=1", "--env", "B=2", "--", "echo $A$B; exit 3"), "12\n", 3)
	inState(t, yield(124, "--timeout", "0.2", "--", "sleep 600"), "TIMEOUT")
	contains(t, cuemux(125, "run", "--yield", "5", "--cwd", "nowhere", "--", "true"), "nowhere")
	contains(t, cuemux(2, "run", "--cwd", "/", "--", "true"), "--yield")

	asks := yield(0, "--", `read -p "Go on? [y/N] " a; read -p "Name: " b; seq 300; echo "<$a$b>"`)
	contains(t, asks.Fields["waiting"]+asks.Notes, "confirm", "`cuemux send`")
	contains(t, cuemux(0, "send", asks.ID, "y"), "Name:", "waiting=input")
	cuemux(0, "send", asks.ID, "Ada", "--wait", "0")
	contains(t, cuemux(0, "poll", asks.ID, "--wait", "60"), "<yAda>", "exit=0")
	contains(t, cuemux(0, "read", asks.ID, "--grep", "^29[89]$"), "300:298\n301:299\n")
	contains(t, cuemux(1, "poll", "ffff"), "unknown task", "`cuemux ls`")
	contains(t, cuemux(1, "poll", asks.ID, "--wait", "soon"), "soon")

	python := yield(0, "--pty", "--background", "--", rig.Python(t), "-q")
	contains(t, cuemux(0, "exec", python.ID, "for n in (6,):\n    print(n * 7)\n"), `"status":"ok"`, `"output":"42"`)
	rig.Eventually(t, func() error { // exec can return before the runner has judged the new prompt
		if screen := cuemux(0, "screen", python.ID); !strings.Contains(screen, "waiting=repl") {
			return fmt.Errorf("no prompt is reported: %s", screen)
		}
		return nil
	})
	contains(t, cuemux(0, "screen", python.ID), "42\n>>> ‸", "waiting=repl")
	contains(t, cuemux(0, "poll", python.ID, asks.ID, "--wait", "0"), "[RUNNING", "[COMPLETED")
}

func TestASeriesOfRunsSharesReadyWindows(t *testing.T) {
	rig.SkipThroughHost(t, "it uses no server")
	t.Parallel()
	box := rig.New(t)
	box.Settings("[undo]\nenabled = false\n")
	lenders := func() []proc.Process {
		return slices.DeleteFunc(box.Processes(), func(p proc.Process) bool { return !slices.Contains(proc.Args(p.PID), "standby") })
	}
	ran := 0
	run := func() {
		t.Helper()
		ran++
		box.Setenv("N", strconv.Itoa(ran))
		if got := commandLine(t, box, 3, "run", "--", fmt.Sprint("echo $N | tee -a ~/ran; exit 3 # ", ran)); got != fmt.Sprintln(ran) {
			t.Fatalf("run %d printed %q", ran, got)
		}
	}
	if run(); len(lenders()) > 0 {
		t.Fatal("one run has left a process behind")
	}
	run()
	var sockets []string
	rig.Eventually(t, func() error {
		if sockets, _ = filepath.Glob(box.State + "/run/s????????/socket"); len(sockets) != 1 {
			return fmt.Errorf("the lenders' sockets are %q", sockets)
		}
		return nil
	})

	// This run cannot call tmux, so only the lender can give it a window.
	box.Setenv("CUEMUX_BACKEND", "tmux")
	spare := box.Tmux("list-panes", "-a", "-F", "#{pane_id}")
	box.Write(box.Bin+"/tmux", "#!/bin/sh\nexit 1\n")
	run()
	if err := os.Remove(box.Bin + "/tmux"); err != nil {
		t.Fatal(err)
	}
	panes := strings.Fields(spare)
	box.WaitForScreen(panes[len(panes)-1], "exit 3")
	for range 14 {
		run()
	}
	for _, lender := range lenders() {
		_ = lender.Identity().Signal(syscall.SIGKILL)
	}
	run()
	contains(t, commandLine(t, box, 0, "run", "--", "wc -l <~/ran"), strconv.Itoa(ran))
}
