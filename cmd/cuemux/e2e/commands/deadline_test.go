package commands

import (
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestOnlyAStuckCommandIsEnded(t *testing.T) {
	box := quickBox(t)
	box.Setenv("CUEMUX_STUCK_AFTER", "1.5")
	c := box.Serve()
	python := rig.Python(t)
	alive := map[string]string{}
	for name, command := range map[string]string{
		"prints":      `perl -e '$|=1; while (1) { print "."; select undef, undef, undef, 0.3 }'`,
		"computes":    `perl -e 'while (1) { $t = times; 1 while times - $t < 0.02; select undef, undef, undef, 0.3 }'`,
		"serves":      python + ` -c 'import socket; socket.create_server(("127.0.0.1", 0)).accept()'`,
		"a REPL":      python + " -q",
		"full screen": "vim -u NONE --not-a-term",
	} {
		alive[name] = c.Zsh(command, atOnce).ID
	}
	alive["a timeout"] = c.Zsh("sleep 600", atOnce, rig.Args{"timeout": 1800}).ID
	alive["a longer wait"] = c.Zsh("echo up; sleep 600", rig.Args{"wait_for": "up"}).ID
	alive["lengthened"] = c.Zsh("sleep 600", atOnce).ID
	c.Poll(alive["lengthened"], noWait, rig.Args{"timeout": 300})

	// Two in turn, so that the others have had twice the time.
	for range 2 {
		stuck := inState(t, c.Zsh("echo began; sleep 600", defaultWait), "TIMEOUT")
		contains(t, stuck.Output+stuck.Notes, "began", "stuck, after 1.5s")
	}
	tasks := c.Tasks(nil)
	for name, id := range alive {
		if tasks[id].Status != "running" {
			t.Errorf("%s: %+v", name, tasks[id])
		}
	}
}

func TestATimeoutIsHonouredInFullAndIsTheWait(t *testing.T) {
	box := quickBox(t)
	c := box.Serve()
	for given, want := range map[int]int{1800: 1800, 120000: 120} {
		r := c.Zsh("sleep 600", atOnce, rig.Args{"timeout": given})
		if left := secondsLeft(t, r); left > want || left < want-60 || strings.Contains(r.Notes, "milliseconds") != (given != want) {
			t.Errorf("timeout=%d: %+v", given, r)
		}
	}
	// The preset only makes the default wait a short one.
	short := box.Serve("--preset", "classic")
	expect(t, short.Zsh("sleep 2.5; echo built", defaultWait, rig.Args{"timeout": 300}), "built\n", 0)
	inState(t, short.Zsh("sleep 600", defaultWait, rig.Args{"timeout": 2.2}), "TIMEOUT")

	box.Setenv("NEVERHANG_TIMEOUT_MAX", "900")
	limited := box.Serve()
	contains(t, limited.Zsh("sleep 600", atOnce, rig.Args{"timeout": 1800}).Notes, "lowered to 900s")
	if left := secondsLeft(t, limited.Zsh("sleep 600", atOnce)); left < 840 {
		t.Errorf("%d s are left", left)
	}
}

func TestAPollsTimeoutIsItsWaitAndEndsNothing(t *testing.T) {
	c := quickBox(t).Serve()
	for _, start := range []rig.Args{{"background": true}, {"timeout": 100}, {}} {
		id := c.Zsh("sleep 600", atOnce, start).ID
		r := inState(t, c.Poll(id, rig.Args{"wait": nil, "timeout": 0.6}), "RUNNING")
		if waited, _ := strconv.ParseFloat(strings.TrimSuffix(r.Fields["elapsed"], "s"), 64); waited < 0.6 || waited > 25 {
			t.Errorf("%v: %+v", start, r)
		}
		if later := inState(t, c.Poll(id, rig.Args{"wait": 0.5}), "RUNNING"); (later.Fields["left"] != "") != (start["timeout"] != nil) {
			t.Errorf("%v: %+v", start, later)
		}
	}
	id := c.Zsh("sleep 600", atOnce, rig.Args{"timeout": 100}).ID
	if left := secondsLeft(t, c.Poll(id, noWait, rig.Args{"timeout": 1800})); left < 1740 {
		t.Errorf("%d s are left", left)
	}
}

func TestAPollOfAServerReturnsItsNewLines(t *testing.T) {
	box := quickBox(t)
	box.Write("server.py", `import socket, sys
server = socket.create_server(("127.0.0.1", 0))
print("ready")
print(open(sys.argv[1]).read())
server.accept()
`)
	c := box.Serve()
	serve := "mkfifo $f; " + rig.Python(t) + " server.py $f"
	starts := []struct {
		command    string
		background bool
	}{{serve, true}, {serve, false}, {"echo ready >$f; tail -f $f", true}}
	if runtime.GOOS != "linux" { // Only Linux tells who watches files.
		starts = starts[:2]
	}
	for i, start := range starts {
		name := "requests" + strconv.Itoa(i)
		id := c.Zsh("f="+name+"; "+start.command, rig.Args{"background": start.background, "wait_for": "ready"}).ID
		c.Zsh("echo GET / >>" + name)
		if r := c.Poll(id); !strings.Contains(r.Output, "GET /") || strings.Contains(r.Notes, "long wait") {
			t.Errorf("%+v: %+v", start, r)
		}
	}
	build := c.Zsh("for i in 1 2 3; do echo step; sleep 0.5; done", atOnce, rig.Args{"background": true})
	inState(t, c.Poll(build.ID, rig.Args{"wait": nil}), "COMPLETED")
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestTheReplySaysThatAPersonEndedIt(t *testing.T) {
	rig.SkipThroughHost(t, "the person is on this machine")
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	id := c.Zsh("sleep 600", atOnce).ID
	if out, err := box.Command(box.Cuemux, "kill", id).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	contains(t, inState(t, c.Poll(id), "KILLED").Notes, "a person ended it")

	r := c.Zsh("cat")
	box.Tmux("send-keys", "-t", r.Fields["pane"], "C-c")
	contains(t, inState(t, c.Poll(r.ID), "COMPLETED").Notes, "a person ended it with Ctrl-C")

	id = c.Zsh("sleep 600", atOnce).ID
	c.Text("zsh_kill", rig.Args{"task_id": id})
	if own := inState(t, c.Poll(id), "KILLED"); strings.Contains(own.Notes, "person") {
		t.Errorf("got %+v", own)
	}
}

func TestTheWaitForAnApprovalIsNotTheCommandsTime(t *testing.T) {
	rig.SkipThroughHost(t, "the person is on this machine")
	t.Parallel()
	box := rig.New(t)
	box.Settings("[rules]\nask = ['echo asked*']\n")
	c := box.Serve()
	r := c.Zsh("echo asked", rig.Args{"timeout": 2})
	inState(t, c.Poll(r.ID, rig.Args{"wait": 3}), "RUNNING")
	box.TypeAsPerson(r.Fields["pane"], "y\r")
	done := c.Poll(r.ID)
	expect(t, done, "asked\n", 0)
	if took, _ := strconv.ParseFloat(strings.TrimSuffix(done.Fields["elapsed"], "s"), 64); took >= 3 {
		t.Errorf("got %+v", done)
	}
}

func TestReadOnlyToolsStartNothing(t *testing.T) {
	rig.SkipThroughHost(t, "a call to a host starts ssh")
	t.Parallel()
	box := rig.New(t)
	c := box.Serve("--read-only")
	for tool, args := range map[string]rig.Args{
		"zsh_health": nil, "zsh_tasks": nil, "zsh_poll": {"task_id": "ab", "timeout": 1}, "zsh_read": {"task_id": "ab"},
		"zsh_alan_query": {"command": "ls"}, "zsh_alan_stats": nil, "zsh_neverhang_status": nil,
		"is_repl_ready": {"pane": "%0"}, "get_last_command": {"pane": "%0"},
		"iterm_ping": nil, "tabs_list": nil, "tabs_peek": {"target": "%0"}, "tabs_search": {"query": "a"}, "tabs_wait": {"target": "%0"},
	} {
		if c.Try(tool, args); fileExists(box.Socket) || len(box.Runners()) > 0 {
			t.Fatalf("%s has started tmux or a runner", tool)
		}
	}
}
