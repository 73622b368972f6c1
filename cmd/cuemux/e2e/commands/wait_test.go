package commands

import (
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
)

func listen(t *testing.T) (listener net.Listener, port int) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener, listener.Addr().(*net.TCPAddr).Port
}

func TestAWaitEndsWhenThePortListens(t *testing.T) {
	box := quickBox(t)
	c := box.Serve()
	listener, port := listen(t)
	serve, forPort := fmt.Sprint(rig.Python(t), " -m http.server --bind 127.0.0.1 ", port), rig.Args{"wait_port": port}
	contains(t, c.Zsh("sleep 600", forPort).Notes, "was in use before this command started")
	listener.Close()

	r := c.Zsh(gate("go")+"; "+serve, forPort, atOnce)
	contains(t, r.Notes, "nothing listens on port")
	open(box, "go")
	lacks(t, inState(t, c.Poll(r.ID, forPort), "RUNNING").Notes, "port")
	c.Text("zsh_kill", rig.Args{"task_id": r.ID})

	// The shell ends at once, and its child listens later.
	r = inState(t, c.Zsh(serve+" &>/dev/null &", forPort), "COMPLETED")
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatalf("%v, with the notes %s", err, r.Notes)
	}
	conn.Close()
	contains(t, c.Fails("zsh", rig.Args{"command": "true", "wait_port": 70000}), "not a TCP port")
}

func TestPythonsReadyLineComesThroughAPipe(t *testing.T) {
	r := quickBox(t).Serve().Zsh(rig.Python(t)+" -m http.server --bind 127.0.0.1 0", rig.Args{"wait_for": "Serving HTTP"})
	contains(t, r.Output, "Serving HTTP")
}

func TestSettleWaitsForOutputAndThenForSilence(t *testing.T) {
	box := quickBox(t)
	c := box.Serve()
	r := c.Zsh("sleep 0.5; echo one; "+gate("go")+"; echo two; sleep 600", rig.Args{"settle": 0.1})
	if inState(t, r, "RUNNING"); r.Output != "one\n" {
		t.Errorf("got %q", r.Output)
	}
	open(box, "go")
	if r = c.Poll(r.ID, rig.Args{"settle": 0.1}); r.Output != "two\n" {
		t.Errorf("got %q", r.Output)
	}
	// The terminal's echo is not the response.
	id := c.Zsh("read a; sleep 0.5; echo late; sleep 600", rig.Args{"pty": true}).ID
	contains(t, send(t, c, id, rig.Args{"input": "typed", "settle": 0.1}).Output, "late")
}

func TestSendWaitsForAPatternAndCutsItsOutput(t *testing.T) {
	c := quickBox(t).Serve()
	id := c.Zsh("read a; seq 5000; sleep 0.2; echo ready; sleep 600").ID
	r := send(t, c, id, rig.Args{"input": "go", "wait_for": "^ready", "max_output": 200})
	if contains(t, r.Output, "omitted", "ready"); len(r.Output) > 400 {
		t.Errorf("the output has %d bytes", len(r.Output))
	}
}

var statusLines = regexp.MustCompile(`(?m)^\[([A-Z]+) task_id=(\w+)`)

func TestOnePollWaitsForAnyOrAllOfManyTasks(t *testing.T) {
	box := quickBox(t)
	starter := box.Serve()
	var ids []string
	for name, end := range map[string]string{"a": "exit 3", "b": "printf 'Sure? [y/N] '; read x", "c": "true"} {
		id := starter.Zsh(fmt.Sprint(gate("start"), "; echo out-", name, "; ", gate(name), "; ", end), atOnce, rig.Args{"description": name}).ID
		ids = append(ids, id)
	}
	c := box.Serve() // it has started none of them
	names := c.Tasks(nil)
	poll := func(args rig.Args) (text, states string) {
		t.Helper()
		args["task_ids"] = ids
		text = c.Text("zsh_poll", args)
		for _, line := range statusLines.FindAllStringSubmatch(text, -1) {
			states += names[line[2]].Description + "=" + line[1] + " "
		}
		return text, states
	}
	open(box, "start")
	text, states := poll(rig.Args{"wait": 0})
	if lacks(t, text, "out-"); strings.Count(states, "RUNNING") != 3 {
		t.Errorf("got %s", text)
	}
	open(box, "a")
	text, states = poll(rig.Args{"wait": 60})
	if lacks(t, text, "out-b", "out-c"); !strings.HasPrefix(text, "out-a\n") || !strings.HasPrefix(states, "a=COMPLETED") || !strings.Contains(text, "exit=3") {
		t.Errorf("got %s", text)
	}
	// The end that was reported does not end the next wait.
	text, _ = poll(rig.Args{"wait": 0.2})
	lacks(t, text, "out-")
	open(box, "b")
	open(box, "c")
	text, _ = poll(rig.Args{"wait": 60, "all": true})
	contains(t, text, "out-b\nSure?", "waiting=confirm", "out-c\n[COMPLETED")
	lacks(t, text, "out-a", "has ended")

	contains(t, c.Fails("zsh_poll", rig.Args{"task_ids": ids, "wait_for": "x"}), "apply to one task")
	contains(t, c.Fails("zsh_poll", rig.Args{"task_ids": []string{ids[0], "ffffffff"}}), "unknown task", "zsh_tasks")
}

func TestAPaneNamesItsTask(t *testing.T) {
	t.Parallel()
	c := rig.New(t).Serve()
	r := c.Zsh("read a; echo got $a")
	rig.Eventually(t, func() error { // the pane is labelled just after the start
		if result := c.Try("zsh_send", rig.Args{"task_id": r.Fields["pane"], "input": "it", "wait": 0}); result.IsError {
			return fmt.Errorf("%s", result.Text)
		}
		return nil
	})
	expect(t, c.Poll(r.Fields["pane"]), "it\ngot it\n", 0)
}

func TestAPatternIsFoundBehindABacklog(t *testing.T) {
	box := quickBox(t)
	c := box.Serve()
	id := c.Zsh(gate("go")+"; yes 'the quick brown fox jumps over the lazy dog' | head -c 500000; echo server ready; echo more; : > written; sleep 600", atOnce).ID
	open(box, "go")
	waitForFile(t, box, "written")
	// This regex can take seconds over the backlog, and a poll without a wait gives it one.
	slow := rig.Args{"wait": 0, "wait_for": `(?i)(\w+ ?){0,8}server READY`, "max_output": 100}
	const chunks = 500000>>16 + 1 // each poll gets through one at least
	for polls := 1; strings.Contains(c.Poll(id, slow).Notes, "not matched"); polls++ {
		if polls > 2*chunks {
			t.Fatalf("%d polls have not found it", polls)
		}
	}
	contains(t, c.Poll(id, slow).Notes, "not matched")
}

func TestAPromptThatSomebodyElseHasAnsweredEndsNoWait(t *testing.T) {
	rig.SkipThroughHost(t, "the call must be known to have arrived")
	box := quickBox(t)
	c := box.Serve()
	id := c.Zsh(gate("ask")+"; read 'name?Name: '; : > answered; "+gate("end")+"; echo $name", atOnce).ID
	// While the position is locked, the poll has seen the prompt but cannot reply.
	position, err := os.OpenFile(box.State+"/tasks/"+id+"/position", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer position.Close()
	if err := syscall.Flock(int(position.Fd()), syscall.LOCK_EX); err != nil {
		t.Fatal(err)
	}
	replied := make(chan rig.Reply, 1)
	go func() {
		defer close(replied)
		replied <- c.Poll(id)
	}()
	open(box, "ask")
	person := box.Serve()
	rig.Eventually(t, func() error {
		if task := person.Tasks(nil)[id]; task.Waiting == "" {
			return fmt.Errorf("got %+v", task)
		}
		return nil
	})
	if out, err := box.Command(box.Cuemux, "send", id, "Ada").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	waitForFile(t, box, "answered")
	_ = syscall.Flock(int(position.Fd()), syscall.LOCK_UN)
	rig.Eventually(t, func() error { // the poll has had its turn
		return syscall.Flock(int(position.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	})
	_ = syscall.Flock(int(position.Fd()), syscall.LOCK_UN)
	open(box, "end")
	contains(t, inState(t, <-replied, "COMPLETED").Output, "Ada")
}
