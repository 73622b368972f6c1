package repl_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAPersonsWorkIsNeverTypedOver(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ start, draft, opening string }{
		{oldPython, "x = 12", "if True:"},
		{"node", "x = 12", "[1,"},
		{"sbcl", "(+ 12", "(+ 1"},
		{"bash --norc", "echo 12 > ", "echo 'a"},
		{"zsh", "git add 12 ", "if true"},
		{"dash", "echo 12", "echo 'a"},
		{"fish", "echo 12", "if true"},
	} {
		t.Run(c.start, func(t *testing.T) {
			t.Parallel()
			r := inPane(t, newBox(t), c.start)
			r.types(c.draft)
			r.box.WaitForScreen(r.pane, "12")
			r.refuses("half-typed")
			if got := r.call("is_repl_ready", rig.Args{}); got.IsReady {
				t.Errorf("got %s", got.text)
			}
			if c.start != "sbcl" && c.start != "dash" { // They have no cursor keys.
				r.types("\x01")
				r.refuses("half-typed")
				r.types("\x05")
			}
			r.types("\x15" + c.opening + "\n")
			r.box.WaitForScreen(r.pane, c.opening)
			r.refuses("not ready")
		})
	}
}

func TestOtherProgramsAreNoREPLs(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{
		"an imitation": "printf '>>> '; sleep 99",
		"a question":   `python3 -c 'input("> ")'`,
		"one key":      "read -s -n 1 -p 'Press a key to erase all $ '",
		"an editor":    `read -e -p "Name"": "`,
		"a script":     `bash -c 'read -p "$ "'`,
		"a pager":      "echo '>>> ' | less",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := inPane(t, newBox(t), "bash --norc")
			r.types("echo go$?; " + command + "\n")
			rig.Eventually(t, func() error {
				if screen := r.screen(); !strings.Contains(screen, "go0\n") && !strings.Contains(screen, "END") {
					return fmt.Errorf("it shows %s", screen)
				}
				return nil
			})
			r.refuses("not ready")
			r.refuses("not ready", rig.Args{"kind": "node"})
		})
	}
}

func TestKindsAreToldApartByProcess(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ start, is, accepted, refused string }{
		{oldPython, "python", "Python ", "node"},
		{"env PS1='>>> ' bash --norc", "bash", "sh", "python"},
		{"zsh", "zsh", "bash", "fish"},
		{"sbcl", "sbcl", "lisp", "bash"},
		{"ecl", "lisp", "lisp", "node"},
		{"ecl", "lisp", "lisp", "sbcl"},
	} {
		t.Run(c.is+" is no "+c.refused, func(t *testing.T) {
			t.Parallel()
			r := inPane(t, newBox(t), c.start)
			if got := r.call("is_repl_ready", rig.Args{"kind": c.accepted}); got.text != `{"kind":"`+c.is+`","is_ready":true}` {
				t.Errorf("got %s", got.text)
			}
			if got := r.call("is_repl_ready", rig.Args{"kind": c.refused}); got.IsReady || got.Kind != c.is {
				t.Errorf("got %s", got.text)
			}
			r.refuses("runs "+c.is, rig.Args{"kind": c.refused})
			if got := r.call("get_last_command", rig.Args{}); got.text != `{"last_command":null,"output":null}` {
				t.Errorf("got %s", got.text)
			}
		})
	}
}

func TestNothingIsLeftBehind(t *testing.T) {
	t.Parallel()
	box := newBox(t)
	temp := box.Root + "/it's 100% #{a} #[b]"
	if err := os.Mkdir(temp, 0o755); err != nil {
		t.Fatal(err)
	}
	box.Setenv("TMPDIR", temp)
	r := inPane(t, box, oldPython)
	sibling := box.Tmux("split-window", "-d", "-P", "-F", "#{pane_id}", "-t", r.pane, "cat")
	box.Tmux("set", "-w", "-t", r.pane, "synchronize-panes", "on", ";", "copy-mode", "-t", r.pane)
	state := func() string {
		files, _ := os.ReadDir(temp)
		return fmt.Sprint(files, box.Tmux("list-buffers", ";", "show", "-g", ";", "show", "-p", "-t", r.pane, ";", "capture-pane", "-p", "-t", sibling, ";",
			"list-panes", "-a", "-F", "#{pane_pipe} #{pane_in_mode} #{pane_active} #{window_bell_flag}"))
	}
	before := state()
	r.gives("def f():\n    return 7\n[name for name in dir() if name[0] != '_']", "['f']")
	r.expect("running", "__import__('time').sleep(1)", rig.Args{"timeout": 0})
	if after := state(); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	r.ready()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = r.client.Call(ctx, "execute_command", rig.Args{"pane": r.pane, "command": "print('slee' + 'ping'); __import__('time').sleep(99)"})
	}()
	box.WaitForScreen(r.pane, "sleeping")
	cancel()
	rig.Eventually(t, func() error {
		if after := state(); after != before {
			return fmt.Errorf("before:\n%s\nafter:\n%s", before, after)
		}
		return nil
	})
}

func takeTurns(r *repl, names ...string) {
	var servers sync.WaitGroup
	for n, name := range names {
		client := r.box.Serve()
		servers.Go(func() {
			for i := range 10 {
				command := fmt.Sprintf("x = %d\nx * 100 + %d", n+1, i)
				got, err := client.Call(r.t.Context(), "execute_command", rig.Args{"pane": name, "command": command})
				if want := fmt.Sprintf(`"output":"%d"}`, (n+1)*100+i); err != nil || !strings.HasSuffix(got.Text, want) {
					r.t.Errorf("want %s, got %s, %v", want, got.Text, err)
				}
			}
		})
	}
	servers.Wait()
}

func TestServersTakeTurns(t *testing.T) {
	t.Parallel()
	r := inPane(t, newBox(t), oldPython)
	takeTurns(r, r.pane, r.box.Tmux("display-message", "-p", "-t", r.pane, "#S:#I.#P"), "0")
}

func TestTargets(t *testing.T) {
	t.Parallel()
	box := newBox(t)
	box.Write(box.Home+"/.tmux.conf", "set -g base-index 1\nset -g pane-base-index 1\n")
	r := &repl{t: t, box: box, client: box.Serve(), pane: "0"}
	r.refuses("start a REPL")
	r.pane = openPane(box, "web-old", oldPython)
	r.ready()
	id := r.pane
	for _, target := range []any{0, "1", "web-old", "=web-old:1.1", "web-old:"} {
		r.gives("1+1", "2", rig.Args{"pane": target})
	}
	for _, target := range []string{"web", "web:1", "%99", "7", "#{pane_id}"} {
		r.refuses("the tabs are: "+id, rig.Args{"pane": target})
	}
	// The name now means another pane.
	box.Tmux("rename-session", "-t", "web-old", "older")
	r.pane = openPane(box, "web-old", "node")
	r.ready()
	r.gives("typeof 1", "'number'", rig.Args{"pane": "web-old"})
	box.Tmux("select-pane", "-d", "-t", r.pane)
	r.refuses("turned off")
}

func TestANumberMeansTheAgentsOwnWindow(t *testing.T) {
	t.Parallel()
	box := newBox(t)
	r := inPane(t, box, oldPython)
	box.Write("agent", fmt.Sprintf("mkfifo in out; env -u TMUX -u TMUX_PANE %s serve <in >out", box.Cuemux))
	own := box.Tmux("split-window", "-c", box.Work, "-t", r.pane, "-P", "-F", "#P", "sh agent")
	openPane(box, "newer", "node")
	r.client = box.Connect(box.Command("sh", "-c", "until [ -p out ]; do sleep 0.01; done; exec 3<&0; cat <&3 >in & exec cat out"))
	r.gives("None is None", "True", rig.Args{"pane": "0"})
	r.refuses("this agent runs in", rig.Args{"pane": own})
}

func TestBadCommands(t *testing.T) {
	t.Parallel()
	r := inPane(t, newBox(t), oldPython)
	r.refuses("control character", rig.Args{"command": "intruder\x1b[201~"})
	r.refuses("8 MB", rig.Args{"command": strings.Repeat("intruder", 1<<20+1)})
	r.refuses("choose from", rig.Args{"kind": "cobol"})
	r.gives("\ufeffx = 1\r\nx + 1\r\n", "2")
	r.gives("x = 1\ny = ) 2\nprint('ran')", "…SyntaxError…')'")
	if got := r.expect("waiting", "__import__('getpass').getpass()"); got.Waiting != "password" {
		t.Errorf("got %s", got.text)
	}
}

func TestTheUsersOwnKinds(t *testing.T) {
	t.Parallel()
	box := newBox(t)
	box.Setenv("TMUX_REPL_KINDS", `{"calc": "^calc> ", "python": "^py:", "bad": "(", "worse": 7}`)
	box.Write("calc", `while read -r -p 'calc> ' line; do echo $((line)); done`)
	r := inPane(t, box, "bash "+box.Work+"/calc")
	r.gives("6*7\n1+1", "42\n2", rig.Args{"kind": "calc"})
	r.last("1+1", "2")
	r.refuses("missing closing )", rig.Args{"kind": "bad"})
	r.refuses("TMUX_REPL_KINDS", rig.Args{"kind": "worse"})
	r.pane = openPane(box, "py", oldPython+` -i -c 'import sys; sys.ps1 = "py: "'`)
	r.ready()
	r.gives("def f():\n\n    return 3\nf()", "3", rig.Args{"kind": "python"})

	box.Setenv("TMUX_REPL_KINDS", `{"calc": `)
	r.pane, r.client = openPane(box, "node", "node"), box.Serve()
	r.ready()
	r.refuses("TMUX_REPL_KINDS is ignored", rig.Args{"kind": "calc"})
	r.gives("1+1", "2")
}
