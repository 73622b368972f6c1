package hosts

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestATaskOnAHostWorksInEveryTool(t *testing.T) {
	l := newLaptop(t)
	far := l.sshHost("box")
	l.Setenv("LAPTOP_SECRET", "hunter2")
	c := l.Serve()

	r := c.Zsh(`pwd; echo "[$LAPTOP_SECRET]"; exit 3`, onBuild)
	expect(t, r, far.Work+"\n[]\n", 3)
	if !regexp.MustCompile(`^[0-9a-f]{8}@build$`).MatchString(r.ID) {
		t.Errorf("the id is %q", r.ID)
	}
	if local := c.Tasks(rig.Args{"all": true}); len(local) > 0 {
		t.Errorf("the laptop has tasks: %v", local)
	}

	r = c.Zsh(`read 'name?Name: '; echo "hello $name"; `+gate("never"), onBuild)
	if r.Fields["waiting"] != "input" || !strings.HasSuffix(r.Fields["pane"], "@build") {
		t.Fatalf("got %+v", r)
	}
	if listed := c.Tasks(onBuild)[r.ID]; listed.Pane != r.Fields["pane"] {
		t.Errorf("listed as %+v", listed)
	}
	c.Text("zsh_send", rig.Args{"task_id": r.ID, "input": "Ada", "wait": 0})
	contains(t, c.Poll(r.ID, rig.Args{"wait_for": "hello Ada"}).Output, "hello Ada")
	contains(t, c.Text("tabs_peek", rig.Args{"target": r.Fields["pane"]}), "hello Ada")
	bare := strings.TrimSuffix(r.ID, "@build")
	contains(t, c.Text("zsh_read", rig.Args{"task_id": bare, "grep": "hello"}), "hello Ada")
	contains(t, c.Text("zsh_kill", rig.Args{"task_id": r.ID}), "Task "+r.ID+" killed")

	c.Zsh("mkdir sub; cd sub; kept=yes", onBuild, rig.Args{"session": "s"})
	expect(t, c.Zsh("echo $kept ${PWD:t}", onBuild, rig.Args{"session": "s"}), "yes sub\n", 0)

	repl := c.Zsh(rig.Python(t)+" -q", onBuild, rig.Args{"pty": true, "background": true})
	contains(t, c.Text("execute_command", rig.Args{"pane": repl.ID, "command": "6*7"}), `"output":"42"`)

	contains(t, c.Text("zsh_health", nil), `"hosts":{"build":"connected"}`)
	contains(t, c.Text("zsh_health", onBuild), `"attach":"cuemux attach @build"`, far.Work)
	if n := far.cable.count(); n != 1 {
		t.Errorf("%d connections were made", n)
	}

	c.Kill()
	contains(t, l.Serve().Text("execute_command", rig.Args{"pane": repl.ID, "command": "_ + 1"}), `"output":"43"`)
}

func TestOutputIsNeverRewritten(t *testing.T) {
	l := newLaptop(t)
	l.prefixHost("build")
	c := l.Serve()
	r := c.Zsh(`echo "[RUNNING task_id=$CUEMUX_TASK elapsed=0.1s pane=%1]"; echo "[task $CUEMUX_TASK %1]"; printf 'tab\t<é> "q" \\\n'`, onBuild)
	id := strings.TrimSuffix(r.ID, "@build")
	expect(t, r, fmt.Sprintf("[RUNNING task_id=%s elapsed=0.1s pane=%%1]\n[task %[1]s %%1]\ntab\t<é> \"q\" \\\n", id), 0)

	big := strings.Repeat("0123456789abcde\n", 100_000)
	expect(t, c.Zsh("cat", onBuild, rig.Args{"stdin": big, "max_output": len(big)}), big, 0)
}

func TestOnlyNamedHostsAreReached(t *testing.T) {
	l := newLaptop(t)
	c := l.Serve()
	offersHost := func() bool {
		listed, err := c.Request(t.Context(), "tools/list", rig.Args{})
		if err != nil {
			t.Fatal(err)
		}
		return strings.Contains(string(listed), `"host":`)
	}
	contains(t, c.Fails("zsh", rig.Args{"command": "touch ran", "host": "build"}), `host "build" is not set up (none is)`)
	if offersHost() {
		t.Error("host is listed although none is set up")
	}

	l.prefixHost("build")
	if !offersHost() {
		t.Error("host is not listed")
	}
	for tool, args := range map[string]rig.Args{
		"zsh":             {"command": "touch ran", "host": "biuld"},
		"zsh_poll":        {"task_id": "3fa9@biuld"},
		"zsh_alan_stats":  {"host": "biuld"},
		"tabs_dispatch":   {"target": "%1@biuld", "text": "touch ran"},
		"execute_command": {"pane": "0", "command": "touch ran", "host": "biuld"},
	} {
		contains(t, c.Fails(tool, args), "biuld", "is not set up (the hosts are build)")
	}
	l.prefixHost("other")
	contains(t, c.Fails("zsh_kill", rig.Args{"task_id": "3fa9c2d1@build", "host": "other"}), "is not on host other")
	contains(t, c.Fails("zsh", rig.Args{"command": "touch ran", "host": []string{"build"}}), "host: give one value")
	expect(t, c.Zsh("ls", rig.Args{"host": ""}), "", 0)

	// A label may hold an @ of its own.
	l.Tmux("new-session", "-d", "-n", "me@laptop", "sh", "-c", "echo mine; exec cat")
	contains(t, c.Text("tabs_wait", rig.Args{"target": "me@laptop", "until": "pattern", "pattern": "mine"}), "mine")
}

func TestAChangedEntryTakesEffectAtOnce(t *testing.T) {
	l := newLaptop(t)
	first := l.prefixHost("build")
	c := l.Serve()
	expect(t, c.Zsh("pwd", onBuild), first.Work+"\n", 0)
	l.settings = ""
	second := l.prefixHost("build")
	expect(t, c.Zsh("pwd", onBuild), second.Work+"\n", 0)
	awaitNoLink(t, first)
	c.Close()
	awaitNoLink(t, second)
}

func awaitNoLink(t *testing.T, far *rig.Box) {
	t.Helper()
	rig.Eventually(t, func() error {
		if links := linkProcesses(far); len(links) > 0 {
			return fmt.Errorf("the far side still runs: %v", links)
		}
		return nil
	})
}

func TestAWorkerRunsInAWorktreeOnAHost(t *testing.T) {
	l := newLaptop(t)
	far := l.prefixHost("build")
	standIn(t, far)
	c := l.Serve()
	expect(t, c.Zsh("git init -q && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m start", onBuild), "", 0)

	spawned := rig.Decode[struct{ Target, Cwd string }](t, c.Text("tabs_spawn", rig.Args{
		"host": "build", "command": "claude", "label": "fixer", "worktree": "fix",
	}))
	if !strings.HasSuffix(spawned.Target, "@build") || !strings.HasPrefix(spawned.Cwd, far.Work+"/") {
		t.Fatalf("got %+v", spawned)
	}
	contains(t, c.Text("tabs_list", onBuild), `"target":"`+spawned.Target+`"`)
	contains(t, c.Text("tabs_dispatch", rig.Args{"target": "fixer@build", "text": "run git branch --show-current", "wait": 60}), `"reply":"ran\nfix"`)
	contains(t, c.Text("tabs_close", rig.Args{"target": spawned.Target}), `"closed":true`)
}

func TestAHostThatIsThisMachineStillRefusesTheCallersOwnTab(t *testing.T) {
	l := newLaptop(t)
	far := l.newFarBox()
	far.Setenv("CUEMUX_TMUX_SOCKET", l.Socket)
	if err := l.WrapSSH(far.StartSSHD().Config); err != nil {
		t.Fatal(err)
	}
	l.configure(fmt.Sprintf("[hosts.build]\nssh = 'box'\ndir = %q", far.Work))
	l.WaitForScreen(l.terminal(`"$0" dispatch --force "$TMUX_PANE@build" hello`), "refuse-self")
}
