package commands

import (
	"context"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
	"cuemux/store"
)

func TestASlowSearchStopsAtItsLimitAndWhenCancelled(t *testing.T) {
	box := quickBox(t)
	c := box.Serve()
	id := c.Zsh("head -c 5000000 /dev/zero | tr '\\0' a", rig.Args{"max_output": 1}).ID
	slow := rig.Args{"task_id": id, "grep": `(\w?){900}\d`} // minutes of work
	contains(t, box.Serve("--max-wait", "0.2").Text("zsh_read", slow), "ran out of time", "go on with from_line=1")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if result, err := c.Call(ctx, "zsh_read", slow); err == nil {
		t.Errorf("the search ended by itself: %s", result.Text)
	}
	c.Close() // which waits for the server to exit
}

func TestACleanedTaskStaysRemoved(t *testing.T) {
	box := quickBox(t)
	c := box.Serve()
	id := c.Zsh("echo hi").ID
	if out, err := box.Command(box.Cuemux, "clean", "--all").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	contains(t, c.Fails("zsh_poll", rig.Args{"task_id": id}), "unknown task")
	if left := store.Home(box.State).Find(""); len(left) > 0 {
		t.Errorf("%v is back", left)
	}
}

func TestAnotherMachinesTaskIsLeftAlone(t *testing.T) {
	box := quickBox(t)
	box.Setenv("CUEMUX_MAX_TASKS", "1")
	task := store.Home(box.State).NewTask()
	record := store.Record{ID: task.ID, Project: box.Work, Command: "make", Started: time.Now(), Machine: "build/0123"}
	record.Runner = store.Runner{Socket: box.State + "/run/zzzABCDE/socket", Process: store.Process{PID: os.Getpid(), Boot: "another"}}
	if err := task.Create(record, ""); err != nil {
		t.Fatal(err)
	}
	c := box.Serve()
	expect(t, c.Zsh("echo here"), "here\n", 0)
	contains(t, c.Fails("zsh_poll", rig.Args{"task_id": task.ID}), `runs on the machine "build"`)
	if result, _ := task.Result(); result != nil || c.Tasks(nil)[task.ID].Status != "running" {
		t.Errorf("its result is %+v", result)
	}
	if err := task.Finish(store.Result{State: store.Completed, ExitCode: 3, Ended: time.Now()}); err != nil {
		t.Fatal(err)
	}
	expect(t, c.Poll(task.ID), "", 3)
}

func TestAProjectsPathNeedNotBeUTF8(t *testing.T) {
	rig.LinuxOnly(t, "macOS refuses such file names")
	rig.SkipThroughHost(t, "a host's dir is in the settings file, which is UTF-8")
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		box.Work += "/caf\xe9"
		box.Write("d\xff/f", "")
		c, in := box.Serve(), rig.Args{"session": "s"}
		expect(t, c.Zsh("cd d*", in), "", 0)
		expect(t, c.Zsh("ls", in), "f\n", 0)
		id := c.Zsh("read a").ID
		if task := box.Serve().Tasks(nil)[id]; task.Status != "running" {
			t.Errorf("another server lists %+v", task)
		}
	})
}

func TestCommandsRunWithoutHomeOrTmpdir(t *testing.T) {
	rig.SkipThroughHost(t, "the copy of cuemux goes in HOME")
	box := quickBox(t)
	box.Setenv("TMPDIR", box.Root+"/missing")
	serve := box.Command(box.Cuemux, "serve")
	serve.Env = append(serve.Env, "HOME=")
	c, in := box.Connect(serve), rig.Args{"session": "s"}
	expect(t, c.Zsh("A=1; cat <<< here | cat", in), "here\n", 0)
	expect(t, c.Zsh("echo $A", in), "1\n", 0)
	c.Close()
	serve = box.Command(box.Cuemux, "serve")
	serve.Env = append(serve.Env, "HOME=", "CUEMUX_HOME=")
	out, _ := serve.CombinedOutput()
	contains(t, string(out), "set HOME")
}

func TestDaemonsNeverLockCommandsOut(t *testing.T) {
	box := quickBox(t)
	box.Setenv("CUEMUX_MAX_TASKS", "2")
	c := box.Serve()
	var pids []string
	for range 4 {
		pids = append(pids, inState(t, c.Zsh("eval $(ssh-agent -s -a $PWD/agent$$) >/dev/null; echo $SSH_AGENT_PID"), "COMPLETED").Output)
	}
	// They go on running. ssh-agent hides its environment, so the sandbox would not find them.
	for _, agent := range identities(t, strings.Join(pids, " ")) {
		if err := agent.Signal(syscall.SIGTERM); err != nil {
			t.Error(err)
		}
	}
}

func TestASessionTakesAHugeArray(t *testing.T) {
	c, in := quickBox(t).Serve(), rig.Args{"session": "s"}
	expect(t, c.Zsh(`a=({1..40000} '' "it's"); typeset -A h=({1..40000}); typeset -U u=({1..2000})`, in), "", 0)
	expect(t, c.Zsh(`u+=(1); echo $#a "<$a[-2]>" $a[-1] $#h $h[39999] $#u`, in), "40002 <> it's 20000 40000 2000\n", 0)
}
