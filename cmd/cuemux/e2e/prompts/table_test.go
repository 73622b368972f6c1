package prompts_test

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"cuemux/cmd/dev/rig"
)

// watchTime is how long a working program is watched for a false alarm: longer
// than the longest silence after which anything counts as a prompt.
const watchTime = 1.3

func TestStates(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_BACKEND", "tmux")
	checkStates(t, box, runtime.GOOS != "linux", waitingStates, workingStates)
}

func TestStatesWithReducedEvidence(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_BACKEND", "pty")
	box.Setenv("CUEMUX_EVIDENCE", "reduced")
	checkStates(t, box, true, waitingStates, workingStates)
}

func TestStatesOfMenusAndSpinners(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_BACKEND", "pty")
	box.UseMenus()
	checkStates(t, box, false, menuStates, spinnerStates)
}

func checkStates(t *testing.T, box *rig.Box, reduced bool, waiting, working []state) {
	box.Setenv("KEYSERVER", rig.Program(t, "cmd/cuemux/e2e/prompts/testdata/keyserver"))
	box.Setenv("SSH", box.Write(box.Bin+"/test-ssh", "#!/bin/sh\nexec "+box.StartSSHD().SSH+` "$@"`))
	box.Setenv("SUDO", "su")
	if rig.IsLinuxRoot() { // Root is asked for no password.
		box.Setenv("SUDO", privateSudo(t, box, "unused"))
	}
	client := box.Serve()

	// The states mostly sleep, so more run at once than t.Parallel would allow.
	var all sync.WaitGroup
	turns := make(chan struct{}, 8)
	for i, s := range slices.Concat(waiting, working) {
		dir := box.Work + "/" + strconv.Itoa(i)
		box.Write(dir+"/file", "one\n")
		box.Write(dir+"/a.test.js", "test('a', () => {})\n")
		box.Write(dir+"/long", strings.Repeat("line\n", 500))
		want, reached := s.is, ""
		if i >= len(waiting) {
			want, reached = none, s.is
		}
		if reduced {
			want = cmp.Or(s.reduced, want)
		}
		turns <- struct{}{}
		all.Go(func() {
			defer func() { <-turns }()
			t.Run(s.name, func(t *testing.T) { checkState(t, client.For(t), s, dir, want, reached) })
		})
	}
	all.Wait()
	if reduced {
		t.Log(score(waiting), "waiting and", score(working), "working states are right")
	}
}

func checkState(t *testing.T, client *rig.Client, s state, dir, want, reached string) {
	start := args{"pty": s.pty, "cwd": dir, "timeout": 300, "yield_after": 0}
	reply := client.Zsh(s.command, start)
	defer client.Try("zsh_kill", args{"task_id": reply.ID})
	// Polls are short where no prompt is due, and none has a wait_for, which
	// would let a false alarm pass.
	output := reply.Output
	for tries := 0; reply.State == "RUNNING" && reply.Fields["waiting"] == ""; tries++ {
		if tries == 1200 {
			t.Fatalf("want waiting=%s after %q, got only %q", want, reached, output)
		}
		if want == none && strings.Contains(output, reached) {
			reply = client.Poll(reply.ID, args{"wait": watchTime})
			break
		}
		reply = client.Poll(reply.ID, args{"wait": 0.05})
		output += reply.Output
	}
	if got := cmp.Or(reply.Fields["waiting"], none); got != want || reply.State != "RUNNING" {
		t.Errorf("want waiting=%s, got %s, %s, after %q", want, got, reply.State, output)
	}
}

func score(states []state) string {
	right := 0
	for _, s := range states {
		if s.reduced == "" {
			right++
		}
	}
	return fmt.Sprintf("%d of %d", right, len(states))
}
