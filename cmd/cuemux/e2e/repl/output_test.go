package repl_test

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func numbers(from, to int) string {
	var lines []string
	for n := from; n <= to; n++ {
		lines = append(lines, strconv.Itoa(n))
	}
	return strings.Join(lines, "\n")
}

func printing(lines int) string { return fmt.Sprintf(`print(*range(1, %d), sep='\n')`, lines+1) }

func longOutput(r *repl) {
	for _, lines := range []int{500, 5000} {
		if got := r.gives(printing(lines), numbers(1, lines), rig.Args{"max_lines": 5000}); got.OmittedLines != 0 {
			r.t.Errorf("%d lines were omitted", got.OmittedLines)
		}
		if got := r.gives(printing(lines), numbers(lines-199, lines)); got.OmittedLines != lines-200 {
			r.t.Errorf("%d of %d lines were omitted", got.OmittedLines, lines)
		}
	}
	if got := r.call("get_last_command", rig.Args{"max_lines": 4000}); *got.Output != numbers(1001, 5000) || got.OmittedLines != 1000 {
		r.t.Errorf("got %.200s", got.text)
	}
	if got := r.gives("print('q' * 200000)", "q…"); len(*got.Output)+got.OmittedChars != 200000 || got.OmittedChars == 0 {
		r.t.Errorf("%d characters came and %d were omitted", len(*got.Output), got.OmittedChars)
	}
}

func TestLongOutputIsWholeOrItsCutCounted(t *testing.T) {
	t.Parallel()
	r := inPane(t, newBox(t), oldPython)
	longOutput(r)
	// More than is held in memory.
	got := r.gives(`print('\n'.join(f'{n:>79}' for n in range(1, 220001)))`, strings.Repeat(" ", 73)+"220000", rig.Args{"max_lines": 1, "timeout": 100})
	if got.OmittedLines != 219999 {
		t.Errorf("%d lines were omitted", got.OmittedLines)
	}
}

func TestThePersonsOwnPipeIsKept(t *testing.T) {
	t.Parallel()
	for _, p := range programs(t) {
		if !slices.Contains([]string{"python", "bash", "zsh", "sbcl", "ipython"}, p.name) {
			continue
		}
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			r := inPane(t, newBox(t), p.start)
			r.box.Tmux("pipe-pane", "-t", r.pane, "cat >"+r.box.Root+"/theirs")
			p.steps = slices.Clone(p.steps)
			for i, s := range p.steps { // A screen has no tabs.
				p.steps[i].output = strings.ReplaceAll(s.output, "\t", "…")
			}
			p.exercise(r)
			r.types("still piped")
			rig.Eventually(t, func() error {
				if log, _ := os.ReadFile(r.box.Root + "/theirs"); !strings.Contains(string(log), "piped") {
					return fmt.Errorf("their log ends %q", log[max(0, len(log)-200):])
				}
				return nil
			})
		})
	}
}

func TestOutputLostFromTheHistoryIsReported(t *testing.T) {
	t.Parallel()
	r := inPane(t, newBox(t), oldPython)
	r.box.Tmux("pipe-pane", "-t", r.pane, "cat >/dev/null")
	for range 5 { // The history fills, and then loses its top.
		if got := r.gives(printing(500), numbers(1, 500), rig.Args{"max_lines": 5000}); got.Reason != "" {
			t.Errorf("got %s", got.Reason)
		}
	}
	if got := r.gives(printing(5000), numbers(4801, 5000)); !strings.Contains(got.Reason, "history") {
		t.Errorf("got %q", got.Reason)
	}
}

func slowCommand(r *repl) {
	const command = "import os, time; print('early'); _ = [time.sleep(0.01) for _ in iter(lambda: os.path.exists('go'), True)]; print('late')"
	if got := r.expect("running", command, rig.Args{"timeout": 0.3}); *got.Output != "early" && *got.Output != "" {
		r.t.Errorf("got %s", got.text)
	}
	r.refuses("busy")
	if got := r.call("is_repl_ready", rig.Args{}); !strings.HasPrefix(got.text, `{"kind":null,"is_ready":false`) {
		r.t.Errorf("got %s", got.text)
	}
	if got := r.call("get_last_command", rig.Args{}); !strings.HasPrefix(got.text, `{"last_command":null,"output":null`) {
		r.t.Errorf("got %s", got.text)
	}
	r.box.Write("go", "")
	if got := r.call("get_last_command", rig.Args{"wait": 30}); got.Output == nil || *got.LastCommand != command || *got.Output != "early\nlate" {
		r.t.Errorf("got %s", got.text)
	}
}

func TestASlowCommandGoesOnAndIsCollected(t *testing.T) {
	t.Parallel()
	slowCommand(inPane(t, newBox(t), oldPython))
}

func TestDebuggers(t *testing.T) {
	t.Parallel()
	for lisp, top := range map[string]string{"sbcl": "0", "ecl": ":q"} {
		t.Run(lisp, func(t *testing.T) {
			t.Parallel()
			r, asLisp := inPane(t, newBox(t), lisp), rig.Args{"kind": "lisp"}
			r.gives(`(progn (format t "~&* ") (finish-output) (sleep 0.6) (princ "more") 1)`, "* more\n1")
			if got := r.gives("(+ 3 4)\n(error \"stop\")\n(+ 5 6)", "7\n…stop…"); got.Unsent != "(+ 5 6)" {
				t.Errorf("got %s", got.text)
			}
			r.gives(top, "…")
			if got := r.gives("(/ 1 0)", "…DIVISION-BY-ZERO…", asLisp); !got.Debugger {
				t.Errorf("got %s", got.text)
			}
			if got := r.gives("(+ 2 2)", "4", asLisp); !got.Debugger {
				t.Errorf("got %s", got.text)
			}
			r.types("\n") // A Lisp does not prompt again after this.
			r.gives("(+ 4 4)", "8")
		})
	}
	t.Run("pdb", func(t *testing.T) {
		t.Parallel()
		r := inPane(t, newBox(t), oldPython)
		if got := r.gives("def f():\n    x = 5\n    breakpoint()\n    return x\nf()", "…f()…"); !got.Debugger || got.Kind != "pdb" {
			t.Errorf("got %s", got.text)
		}
		if got := r.gives("c\nprint('meant for pdb')", "5"); got.Debugger || got.Kind != "python" || got.Unsent == "" {
			t.Errorf("got %s", got.text)
		}
	})
}

func TestOutputFromTheBackgroundDoesNotHideThePrompt(t *testing.T) {
	t.Parallel()
	r := inPane(t, newBox(t), "node")
	r.gives("void Promise.resolve('soon').then(console.log)", "undefined…")
	r.gives("void setTimeout(console.log, 200, 'la' + 'ter')", "undefined…")
	r.box.WaitForScreen(r.pane, "later")
	r.gives("1 + 1", "2")
}

func TestAREPLThatExits(t *testing.T) {
	t.Parallel()
	for _, remain := range []string{"on", "off"} {
		t.Run("remain-on-exit "+remain, func(t *testing.T) {
			t.Parallel()
			r := inPane(t, newBox(t), oldPython)
			r.box.Tmux("set", "-g", "remain-on-exit", remain)
			if got := r.gives("import time; print('bye'); time.sleep(0.1); exit()", "bye"); !got.Exited {
				t.Errorf("got %s", got.text)
			}
			r.expect("error", "1")
		})
	}
}

// Without the kernel's word, as on macOS, modes, silence and text must do.
func TestEveryKindWithReducedEvidence(t *testing.T) {
	t.Parallel()
	for _, p := range programs(t) {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			box := newBox(t)
			box.Setenv("CUEMUX_EVIDENCE", "reduced")
			if !strings.Contains(p.asking, "name") { // Nothing would show that it asks.
				p.asking = ""
			}
			p.exercise(inPane(t, box, p.start))
		})
	}
}

func TestREPLsBehindSSH(t *testing.T) {
	t.Parallel()
	box := newBox(t)
	r := inPane(t, box, box.StartSSHD().SSH+" -t box bash --norc")
	r.gives("printf '$ '; sleep 0.8; echo after", "$ after", rig.Args{"kind": "bash"})
	r.gives("for i in 1 2; do\n\techo $i\ndone", "1\n2")
	if got := r.gives(oldPython+" -q", ""); got.Kind != "python" {
		t.Errorf("got %s", got.text)
	}
	r.gives("def f():\n\n    return 3\nf()", "3")
	r.gives("exit()", "")
	r.types("half")
	box.WaitForScreen(r.pane, "half")
	r.refuses("half-typed")
}

func TestABlockIsClosedHoweverShortTheTimeout(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]string{"python": oldPython, "python 3.13": newPython(t), "ipython": "ipython3"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := inPane(t, newBox(t), start)
			for _, command := range []string{"for i in [7]: print(i * 6)", "for i in [8]:\n    print(i * 6)"} {
				r.execute(command, rig.Args{"timeout": 0})
				if got := r.call("get_last_command", rig.Args{"wait": 30}); got.Output == nil || !like(*got.Output, "4…") {
					t.Errorf("got %s\n%s", got.text, r.screen())
				}
			}
		})
	}
}

func TestAHalfTypedLineLeavesTheLastCommandAsItWas(t *testing.T) {
	t.Parallel()
	r := inPane(t, newBox(t), oldPython)
	r.gives("print('>>> 42')", ">>> 42")
	r.types("half")
	r.box.WaitForScreen(r.pane, "half")
	if got := r.call("get_last_command", rig.Args{}); got.Output == nil || *got.Output != ">>> 42" {
		t.Errorf("got %s", got.text)
	}
}
