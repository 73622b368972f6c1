package repl_test

import (
	"regexp"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func field(t *testing.T, reply, name string) string {
	t.Helper()
	found := regexp.MustCompile(`\b` + name + `=([\w%]+)`).FindStringSubmatch(reply)
	if found == nil {
		t.Fatalf("no %s in %s", name, reply)
	}
	return found[1]
}

// inTask starts a program as an agent would, and waits for its prompt.
func inTask(t *testing.T, box *rig.Box, command string, pty bool) *repl {
	t.Helper()
	prepare(box)
	r := &repl{t: t, box: box, client: box.Serve()}
	r.pane = field(t, r.client.Text("zsh", rig.Args{"command": command, "pty": pty, "background": true}), "task_id")
	r.ready()
	return r
}

func TestEveryKindInATask(t *testing.T) {
	t.Parallel()
	for i, p := range programs(t) {
		// The runner is the same on both backends, so they share the kinds.
		backend := []string{"pty", "tmux"}[i%2]
		t.Run(p.name+" on "+backend, func(t *testing.T) {
			t.Parallel()
			box := rig.New(t)
			box.Setenv("CUEMUX_BACKEND", backend)
			p.exercise(inTask(t, box, p.start, true))
		})
	}
}

func TestATaskFromStartToExit(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		r := inTask(t, box, oldPython, true)
		longOutput(r)
		slowCommand(r)
		takeTurns(r, r.pane, r.pane)

		r.client.Poll(r.pane, rig.Args{"wait": 0}) // Other servers have typed since this one looked.
		r.client.Text("zsh_send", rig.Args{"task_id": r.pane, "input": "half", "enter": false, "wait": 1})
		r.refuses("half-typed")
		r.client.Text("zsh_send", rig.Args{"task_id": r.pane, "keys": []string{"C-u"}})
		r.ready()

		r.expect("waiting", "input('name? ') * 2")
		r.client.Text("zsh_send", rig.Args{"task_id": r.pane, "input": "ab"})
		if got := r.call("get_last_command", rig.Args{"wait": 30}); got.Output == nil || *got.Output != "name? ab\n'abab'" {
			t.Errorf("got %s", got.text)
		}
		if got := r.gives("print('bye'); exit()", "bye"); !got.Exited {
			t.Errorf("got %s", got.text)
		}
		r.refuses("has exited")
	})
}

func TestATasksPaneLeadsToTheTask(t *testing.T) {
	t.Parallel()
	r := inTask(t, rig.New(t), oldPython, true)
	pane := field(t, r.client.Text("zsh_poll", rig.Args{"task_id": r.pane, "wait": 0}), "pane")
	r.box.WaitForScreen(pane, ">>>")
	r.gives(printing(3000), numbers(1, 3000), rig.Args{"pane": pane, "max_lines": 3000})
	takeTurns(r, r.pane, pane)
}

func TestREPLsOnPipes(t *testing.T) {
	t.Parallel()
	for start, steps := range map[string][]step{
		oldPython + " -i": {{"x = 1", ""}, {"y = 2", ""}, {"def f():\n\n    return x + y\nf()", "3"}, {"z = 0", ""}, {"f()", "3"}},
		"node -i":         {{"[1,\n2]", "[ 1, 2 ]"}, {"await 1", "1"}},
		"sbcl":            {{"(defvar x 2) (* x\n3)", "X\n6"}},
	} {
		t.Run(start, func(t *testing.T) {
			t.Parallel()
			r := inTask(t, rig.New(t), start, false)
			for _, s := range steps {
				r.gives(s.command, s.output)
			}
		})
	}
}

func TestHealthNamesABadKind(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("TMUX_REPL_KINDS", `{"odd": "(?<=x)"}`)
	if got := box.Serve().Text("zsh_health", nil); !strings.Contains(got, `"degraded"`) || !strings.Contains(got, `TMUX_REPL_KINDS: kind \"odd\"`) {
		t.Errorf("got %s", got)
	}
}

func TestOutputThatAREPLTurnReturnedDoesNotComeAgain(t *testing.T) {
	t.Parallel()
	r := inTask(t, rig.New(t), oldPython, true)
	r.gives("6 * 7", "42")
	got := r.client.Text("zsh_send", rig.Args{"task_id": r.pane, "input": "7 * 8", "wait": 60})
	if !strings.Contains(got, "56") || strings.Contains(got, "42") {
		t.Errorf("got %s", got)
	}
}
