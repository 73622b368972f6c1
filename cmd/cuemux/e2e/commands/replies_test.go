package commands

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
)

// suite is what go test -v prints for 500 tests, of which one fails.
func suite() string {
	var text strings.Builder
	for i := range 500 {
		name := fmt.Sprint("TestTheCheckoutHandlesCase", i)
		if fmt.Fprintf(&text, "=== RUN   %s\n", name); i == 250 {
			fmt.Fprintf(&text, "    cart_test.go:88: total:\n        expected 42\n        got 41\n--- FAIL: %s (0.00s)\n", name)
		} else {
			fmt.Fprintf(&text, "--- PASS: %s (0.00s)\n", name)
		}
	}
	return text.String() + "FAIL\nexit status 1\nFAIL\tshop\t0.01s\n"
}

// varied returns lines of which no two nearby have the same shape.
func varied(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", strings.Map(func(r rune) rune { return 'g' + r - '0' }, fmt.Sprint(1e6+i)))
	}
	return text.String()
}

func atMost(t *testing.T, text string, most int) {
	t.Helper()
	if len(text) > most {
		t.Errorf("%d bytes, not %d: %.500q", len(text), most, text)
	}
}

func TestALongReplyHoldsWhatMatters(t *testing.T) {
	box := quickBox(t)
	box.Write("suite", suite())
	box.Write("fits", varied(1500, "line %s"))
	box.Write("hits", varied(3000, "src/%s.go: Error: not implemented"))
	c := box.Serve()
	run := func(command string) string { return c.Text("zsh", rig.Args{"command": command}) }

	failed := run("cat suite; exit 1")
	contains(t, failed, "502:    cart_test.go:88: total:\n503:        expected 42\n504:        got 41\n505:--- FAIL", "passing tests", "exit=1")
	atMost(t, failed, 2000)

	expect(t, c.Zsh("cat fits"), varied(1500, "line %s"), 0)
	passed := run("cat hits")
	if atMost(t, passed, 6000); strings.Count(passed, "…\n") != 1 {
		t.Errorf("more than the start and the end: %s", passed)
	}
	atMost(t, run("cat hits; exit 1"), 16000)
	expect(t, c.Zsh("cat hits; exit 1", rig.Args{"max_output": 8 << 20}), varied(3000, "src/%s.go: Error: not implemented"), 1)

	ls, err := os.Stat("/bin/ls")
	if err != nil {
		t.Fatal(err)
	}
	binary := run("echo before; cat /bin/ls; echo; echo after")
	contains(t, binary, "before\n", "[binary output: ", "\nafter\n")
	if size := regexp.MustCompile(`binary output: (\d+)`).FindStringSubmatch(binary); size == nil || int64(number(size[1])) > ls.Size() || int64(number(size[1])) < ls.Size()/2 {
		t.Errorf("%d bytes are named as %q", ls.Size(), size)
	}
	atMost(t, binary, 6000)
}

func TestWhatTheLastPassingRunPrintedGivesWay(t *testing.T) {
	box := quickBox(t)
	noise := varied(1000, "ERROR: retrying %s, as always")
	box.Write("log", noise+noise)
	c := box.Serve()
	const command = "cat log; test ! -e broken"
	contains(t, c.Zsh(command).Output, "omitted")
	box.Write("log", noise+"the schema has drifted\n"+noise)
	box.Write("broken", "")
	r := c.Zsh(command)
	contains(t, r.Output, "1001:the schema has drifted\n", "the last passing run")
	atMost(t, r.Output, 2000)
}

func TestRepliesSuitTheClient(t *testing.T) {
	box := quickBox(t)
	box.Write("chinese", varied(3000, "这是一行很长的中文字%s"))
	for name, most := range map[string]int{"codex-mcp-client": 10000, "claude-code": 48000} {
		c := box.ConnectAs(mcpclient.Identity{Name: name})
		r := c.Text("zsh", rig.Args{"command": "cat chinese; exit 1", "max_output": 1 << 20})
		contains(t, r, "from_line=", "exit=1")
		atMost(t, r, most)
		atMost(t, c.Text("zsh_read", rig.Args{"task_id": mcpclient.ParseReply(r).ID, "lines": 5000}), most)
		atMost(t, c.Text("tabs_peek", rig.Args{"target": c.Zsh("cat chinese; read x", rig.Args{"pty": true}).ID, "tailLines": 5000}), most)
	}
}

func TestWhatWentIntoAFinalFilterIsKept(t *testing.T) {
	box := quickBox(t)
	box.Write("suite", suite())
	box.Write("test", "#!/bin/sh\ncat suite; exit 2\n")
	c := box.Serve()
	for _, shell := range []string{"bash", "zsh"} {
		run := func(command string) rig.Reply { return c.Zsh(command, rig.Args{"shell": shell}) }
		for _, filter := range []string{"tail -3", "grep FAIL", "grep -v PASS | tail -1"} {
			r := run("./test 2>&1 | " + filter)
			contains(t, r.Output, "FAIL\tshop\t0.01s\n[the stage before", "expected 42\n")
			contains(t, r.Fields["pipestatus"], "2,0")
			contains(t, c.Text("zsh_read", rig.Args{"task_id": r.ID, "grep": "PASS.*Case499"}), "--- PASS: TestTheCheckoutHandlesCase499")
		}
		expect(t, run("cat suite | tail -1"), "FAIL\tshop\t0.01s\n", 0)
		expect(t, run("echo a | grep b"), "", 1)
		expect(t, run("set -o pipefail; echo a | grep a && echo found"), "a\nfound\n", 0)
		expect(t, run("grep() { echo own; cat; }; echo a | grep b"), "own\na\n", 0)
		for _, command := range []string{"yes | head -1", "seq 30000 | head -1", "(echo y; while sleep 0.05; do echo y; done) | grep -m1 y"} {
			if r := run(command); r.Fields["pipestatus"] != "141,0" || len(r.Output) != 2 {
				t.Errorf("%s in %s: %+v", command, shell, r)
			}
		}
	}
}

func TestALaterReplyMentionsNewErrorsAndDeadChildren(t *testing.T) {
	box := quickBox(t)
	c := box.Serve()
	awaitNote := func(parts ...string) {
		t.Helper()
		rig.Eventually(t, func() error {
			notes := c.Zsh("true").Notes
			if !strings.Contains(notes, parts[0]) {
				return fmt.Errorf("the notes are %q", notes)
			}
			contains(t, notes, parts...)
			return nil
		})
	}
	server := c.Zsh("echo 'error: old'; echo ready; "+gate("a")+"; echo 'GET / 200'; echo 'TypeError: x is null'; "+gate("b")+
		"; echo 'TypeError: x is null'; touch repeated; sleep 600", rig.Args{"background": true, "wait_for": "ready"})
	lacks(t, c.Zsh("true").Notes, "error")
	open(box, "a")
	awaitNote("a new error: TypeError: x is null", server.ID)
	open(box, "b")
	lacks(t, c.Zsh(gate("repeated")).Notes, "error")
	contains(t, c.Poll(server.ID, rig.Args{"wait": 0}).Output, "GET / 200")

	rig.LinuxOnly(t, "only Linux hands orphans to the runner")
	parent := c.Zsh("sh -c '" + gate("c") + "; exit 3' &")
	open(box, "c")
	awaitNote("has lost its child sh (pid", "with exit 3", parent.ID)
	c.Text("zsh_kill", rig.Args{"task_id": c.Zsh("sleep 600 &").ID})
	lacks(t, c.Zsh("true").Notes, "child")
}

func TestAREPLsErrorIsKeptBeforeManyLines(t *testing.T) {
	c := quickBox(t).Serve()
	id := c.Zsh("PS1='$ ' bash --norc", rig.Args{"pty": true}).ID
	result := rig.Decode[struct{ Output string }](t, c.Text("execute_command", rig.Args{"pane": id, "command": "echo 'error: no table'; seq 300; false"}))
	contains(t, result.Output, "1:error: no table\n", "\n…\n151\n152\n", "\n300")
}
