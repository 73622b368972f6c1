package faults

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
	"cuemux/store"
)

// A refusal must come within limitTime, which is slack for a busy machine, and
// no input may cost a process more than limitMemory megabytes.
const limitTime, limitMemory = 60 * time.Second, 512

func TestEachSizeLimitHoldsAtItsEdge(t *testing.T) {
	t.Parallel()
	const most = 8 << 20
	box := rig.New(t)
	c := box.Serve()
	text := strings.Repeat("x", most)

	head, tail := "wc -c <<E | tr -d ' '\n", "\nE"
	body := text[len(head)+len(tail):]
	check(t, c.Zsh(head+body+tail), "COMPLETED 0", fmt.Sprintln(len(body)+1))
	check(t, c.Zsh("wc -c | tr -d ' '", rig.Args{"stdin": text}), "COMPLETED 0", fmt.Sprintln(most))
	reader := c.Zsh("echo $PPID $$; wc -c | tr -d ' '")
	runner, _ := twoProcesses(t, reader.Output)
	c.Text("zsh_send", rig.Args{"task_id": reader.ID, "input": text, "enter": false})

	for _, over := range []struct {
		tool  string
		args  rig.Args
		limit string
	}{
		{"zsh", rig.Args{"command": text + "x"}, "8 MB"},
		{"zsh", rig.Args{"command": "cat", "stdin": text + "x"}, "8 MB"},
		{"zsh_send", rig.Args{"task_id": reader.ID, "input": text + "x"}, "8 MB"},
		{"tabs_dispatch", rig.Args{"target": reader.Fields["pane"], "text": text[:1<<20+1]}, "1 MB"},
		{"zsh", rig.Args{"command": strings.Repeat(text, 4)}, "32 MB"},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), limitTime)
		result, err := c.Call(ctx, over.tool, over.args)
		if cancel(); err == nil && !result.IsError {
			t.Errorf("%s took more than %s", over.tool, over.limit)
		}
		mentions(t, fmt.Sprint(result.Text, err), over.limit)
	}
	serverPeak, runnerPeak := rig.PeakMemory(t, c.Cmd.Process.Pid), rig.PeakMemory(t, runner.PID)
	if t.Logf("peak memory: server %d MB, runner %d MB", serverPeak, runnerPeak); max(serverPeak, runnerPeak) > limitMemory {
		t.Errorf("that is above %d MB", limitMemory)
	}
	c.Text("zsh_send", rig.Args{"task_id": reader.ID, "eof": true, "wait": 0})
	mentions(t, c.Poll(reader.ID, rig.Args{"wait_for": `\d\n`}).Output, fmt.Sprintln(most))
}

func TestUnreadInputIsBounded(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	v := startVictim(t, box, c)
	input := rig.Args{"task_id": v.id, "input": strings.Repeat("x", 6<<20)}
	mentions(t, c.Text("zsh_send", input), "queued")
	mentions(t, c.Text("zsh_send", input), "queued")
	mentions(t, c.Fails("zsh_send", input), "16 MB")
	v.finishes(t, c)
	check(t, c.Zsh("cat", rig.Args{"stdin": "mine\n"}), "COMPLETED 0", "mine\n")
}

func kept(box *rig.Box, id string) bool { return len(store.Home(box.State).Find(id)) == 1 }

func TestRetentionBySizeTakesTheOldestAndNoLiveTask(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_KEEP_SIZE", "2M")
	c := box.Serve()
	live := startVictim(t, box, c)
	var ids []string
	for range 6 {
		ids = append(ids, c.Zsh("seq 100000").ID) // 0.56 MB
	}
	until(t, "three are left", func() bool { return !kept(box, ids[0]) && !kept(box, ids[1]) && !kept(box, ids[2]) })
	if !kept(box, ids[3]) || rig.DiskUse(box.State+"/tasks") > 2<<20 {
		t.Errorf("too much or too little is gone: %d bytes are left", rig.DiskUse(box.State+"/tasks"))
	}
	mentions(t, box.Serve().Fails("zsh_poll", rig.Args{"task_id": ids[0]}), "unknown task")
	live.finishes(t, c)
}

func TestRetentionByAgeNeedsNoServer(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	old, lost, recent := c.Zsh("echo old", rig.Args{"session": "s"}).ID, startVictim(t, box, c), c.Zsh("echo recent").ID
	powerCut(t, box)
	longAgo := time.Now().Add(-8 * 24 * time.Hour)
	for path := range rig.Files(box.State) {
		if !strings.Contains(path, recent) {
			must(t, os.Chtimes(path, longAgo, longAgo))
		}
	}
	must(t, box.Command(box.Cuemux, "run", "true").Run())
	session, _ := store.Home(box.State).Session(box.Work, "s")
	if kept(box, old) || !kept(box, recent) || !kept(box, lost.id) || !session.Expired || session.Dir != "" || listedLive(box) > 0 {
		t.Errorf("old %v, recent %v, lost %v, session %v, live %d", kept(box, old), kept(box, recent), kept(box, lost.id), session, listedLive(box))
	}
	until(t, "no socket is left", func() bool {
		left, _ := os.ReadDir(box.State + "/run")
		return len(left) == 0
	})
}

func TestATaskThatIsRemovedWhileListedDoesNotComeBackAsLost(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	id := box.Serve().Zsh("true").ID
	powerCut(t, box)
	// A pipe in place of the record holds the listing while the task is removed.
	path := taskFile(box, id, "task.json")
	record, err := os.ReadFile(path)
	must(t, errors.Join(err, os.Remove(path), syscall.Mkfifo(path, 0o600)))
	ls := box.Command(box.Cuemux, "ls")
	must(t, ls.Start())
	var pipe *os.File
	rig.Eventually(t, func() error {
		pipe, err = os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		return err
	})
	must(t, os.RemoveAll(filepath.Dir(path)))
	_, err = pipe.Write(record)
	must(t, errors.Join(err, pipe.Close(), ls.Wait()))
	if kept(box, id) {
		t.Errorf("the task is back: %+v", box.Serve().Poll(id))
	}
}

func TestUnreadAnswersToTerminalQueriesAreBounded(t *testing.T) {
	t.Parallel()
	c := rig.New(t).Serve()
	r := c.Zsh(`echo $PPID; stty raw -echo; repeat 80000 printf '\e[6n'; echo asked; sleep 600`, rig.Args{"pty": true, "wait_for": "asked"})
	var runner int
	_, err := fmt.Sscan(r.Output, &runner)
	must(t, err)
	if used := rig.PeakMemory(t, runner); used > 100 {
		t.Errorf("the runner has used %d MB", used)
	}
}

func TestNoReplyEchoesAHugeArgument(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	task, huge := c.Zsh("read line").ID, strings.Repeat("(", 200_000)
	for _, call := range []struct {
		tool string
		args rig.Args
	}{
		{"zsh", rig.Args{"command": "true", "timeout": huge}},
		{"zsh", rig.Args{"command": "true", "host": huge}},
		{"zsh_send", rig.Args{"task_id": task, "keys": []string{huge}}},
		{"execute_command", rig.Args{"pane": huge, "command": "1"}},
		{"tabs_dispatch", rig.Args{"target": huge, "text": "a"}},
		{"tabs_search", rig.Args{"target": task, "pattern": huge, "regex": true}},
		{"tabs_wait", rig.Args{"target": task, "turn": huge}},
	} {
		if reply := c.Fails(call.tool, call.args); len(reply) > 2000 {
			t.Errorf("%s gave %d bytes: %.100s", call.tool, len(reply), reply)
		}
	}
}

func TestAnErrorNamesOnlySomeOfManyPanes(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Tmux("new-session", "-d", "-s", "many", "cat")
	for range 10 {
		box.Tmux(slices.Repeat([]string{"new-window", "-d", "-n", strings.Repeat("w", 100), "cat", "-", ";"}, 10)...)
	}
	if reply := box.Serve().Fails("tabs_peek", rig.Args{"target": "absent"}); len(reply) > 4000 || !strings.Contains(reply, " more") {
		t.Errorf("got %d bytes: %s", len(reply), reply)
	}
}
