package commands

import (
	"strconv"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func secondsLeft(t *testing.T, r rig.Reply) int {
	t.Helper()
	left, err := strconv.Atoi(strings.TrimSuffix(r.Fields["left"], "s"))
	if err != nil {
		t.Fatalf("no left= in %v %s", r.Fields, r.Notes)
	}
	return left
}

func TestPresetsDifferOnlyInTheirTimes(t *testing.T) {
	box := quickBox(t)
	box.Write("src/a.go", "x\n")
	classic, agent := box.Serve("--preset", "classic"), box.Serve()
	const search = "grep -r x --include=*.go src; [ a == a ] && echo =same"
	for _, c := range []*rig.Client{classic, agent} {
		expect(t, c.Zsh(search), "src/a.go:x\n=same\n", 0)
		expect(t, c.Zsh("[[ -t 0 && ! -t 1 ]]"), "", 0)
	}
	const echoLine = `read -r line; echo "got $line"`
	if sent := send(t, classic, classic.Zsh(echoLine).ID, rig.Args{"input": "it"}); sent.Status != "" {
		t.Errorf("classic waited for %+v", sent)
	}
	if sent := send(t, agent, agent.Zsh(echoLine).ID, rig.Args{"input": "it"}); sent.Status == "" {
		t.Error("the default did not wait for a response")
	}

	if left := secondsLeft(t, inState(t, classic.Zsh("sleep 600", defaultWait), "RUNNING")); left > 118 || left < 60 {
		t.Errorf("classic has %d s left", left)
	}
	if r := agent.Zsh("sleep 600", atOnce); r.Fields["left"] != "" {
		t.Errorf("the default has a deadline: %v", r.Fields)
	}
	expect(t, agent.Zsh("sleep 2.5; echo built", defaultWait), "built\n", 0)
	if r := inState(t, agent.Zsh("sleep 600", defaultWait, rig.Args{"background": true}), "RUNNING"); r.Fields["left"] != "" {
		t.Errorf("a background task has %v", r.Fields)
	}
}

func TestABashScriptsQuestionsShowAndEachHintComesOnce(t *testing.T) {
	box := quickBox(t)
	box.Write("ask", "#!/bin/bash\nread -p 'Drop the tables? [y/N] ' a; read -p 'Sure? [y/N] ' b; echo \"got $a$b\"\n")
	c := agent(box)
	r := c.Zsh("bash ask")
	if contains(t, r.Output+r.Notes, "Drop the tables?", "answer with zsh_send"); r.Fields["waiting"] != "confirm" {
		t.Errorf("got %v", r.Fields)
	}
	second := send(t, c, r.ID, rig.Args{"input": "y", "wait": 60})
	if contains(t, second.Output, "Sure?"); second.Waiting != "confirm" || len(second.Notes) > 0 {
		t.Errorf("got %+v", second)
	}
	contains(t, send(t, c, r.ID, rig.Args{"input": "n"}).Output, "got yn")
}

func TestADefaultDeadlineOutlastsTheWaitAndStopsAtAPrompt(t *testing.T) {
	box := quickBox(t)
	box.Setenv("NEVERHANG_TIMEOUT_DEFAULT", "3")
	c := agent(box)
	asking := inState(t, c.Zsh("printf 'Go on? [Y/n] '; read a; echo went", defaultWait), "RUNNING")
	polled := c.Zsh("sleep 3.5; echo polled", atOnce)
	expect(t, c.Poll(polled.ID), "polled\n", 0)
	expect(t, c.Zsh("sleep 3.2; echo waited"), "waited\n", 0)
	contains(t, send(t, c, asking.ID, rig.Args{"input": "y", "wait": 60}).Output, "went")
}

func TestMaxWaitBoundsEveryWaitAndTheDescriptionsSaySo(t *testing.T) {
	c := agent(quickBox(t), "--max-wait", "0.2")
	r := inState(t, c.Zsh("sleep 600"), "RUNNING")
	contains(t, r.Notes, "--max-wait", "zsh_poll with a long wait")
	inState(t, c.Poll(r.ID, rig.Args{"wait_for": "never"}), "RUNNING")
	contains(t, c.Text("zsh_poll", rig.Args{"task_ids": []string{r.ID}, "wait": 600}), "[RUNNING")
}

func TestAKilledTaskIsNotListedButCanBePolled(t *testing.T) {
	c := quickBox(t).Serve()
	id := c.Zsh("echo partial; sleep 600", rig.Args{"wait_for": "partial"}).ID
	c.Text("zsh_kill", rig.Args{"task_id": id})
	if _, listed := c.Tasks(nil)[id]; listed {
		t.Error("it is listed")
	}
	inState(t, c.Poll(id), "KILLED")
}

func TestAReadOnlyServerTakesNoOutput(t *testing.T) {
	box := quickBox(t)
	c, watcher := box.Serve(), box.Serve("--read-only")
	id := c.Zsh(gate("go")+"; echo one; "+gate("on")+"; echo two", atOnce).ID
	open(box, "go")
	contains(t, watcher.Poll(id, rig.Args{"wait_for": "one"}).Output, "one")
	inState(t, watcher.Poll(id, noWait, rig.Args{"timeout": 0.01}), "RUNNING")
	open(box, "on")
	expect(t, watcher.Poll(id), "two\n", 0)
	if _, listed := c.Tasks(nil)[id]; !listed {
		t.Error("the result counts as read")
	}
	expect(t, c.Poll(id), "one\ntwo\n", 0)
}

func TestNothingRunsOrIsTypedWhileTheSettingsAreBroken(t *testing.T) {
	box := quickBox(t)
	c := box.Serve()
	id := c.Zsh("read a; echo got $a").ID
	box.Settings("[rules]\ndeny = [\n")
	contains(t, c.Fails("zsh", rig.Args{"command": "echo hi"}), "nothing is run or typed", "config.toml")
	contains(t, c.Fails("zsh_send", rig.Args{"task_id": id, "input": "early"}), "nothing is run or typed", "config.toml")
	box.Settings("")
	contains(t, send(t, c, id, rig.Args{"input": "late", "wait": 60}).Output, "got late")
}
