package repl_test

import (
	"fmt"
	"os"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAModeInThePromptIsNoOutput(t *testing.T) {
	t.Parallel()
	const vi = "set editing-mode vi\nset show-mode-in-prompt on\n"
	python := []step{{"6*7", "42"}, {"print('a', end='')", "a"}, {"6*8", "48"}}
	for _, c := range []struct {
		name, start, settings string
		steps                 []step
	}{
		{"python", oldPython, vi, append([]step{{"def f():\n\n    return 3\nf()", "3"}}, python...)},
		{"emacs keys", oldPython, "set show-mode-in-prompt on\n", python},
		{"a name of one's own", oldPython, vi + "set vi-ins-mode-string +\n", []step{{"6*7", "42"}, {"6*8", "48"}}},
		{"sqlite", "sqlite3", vi, []step{{"select\n6*7;", "42"}, {"select 1;", "1"}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			box := newBox(t)
			box.Write(box.Home+"/.inputrc", c.settings)
			r := inPane(t, box, c.start)
			for _, s := range c.steps {
				r.gives(s.command, s.output)
			}
			last := c.steps[len(c.steps)-1]
			r.last(last.command, last.output)
		})
	}
}

func TestPtpython(t *testing.T) {
	t.Parallel()
	r := inPane(t, newBox(t), rig.Need(t, "ptpython"))
	r.gives("def f(x):\n    y = x * 2\n\n    return y\nprint('made')\nf(21)", "made\n42", rig.Args{"kind": "python"})
	r.gives("for i in range(2):\n    print(f(i))", "0\n2")
	r.gives("def g():\n    return 7\nprint(g())", "7")
	if got := r.gives("1 / 0\nprint('ran')", "…division by zero"); got.Unsent != "print('ran')" {
		t.Errorf("got %s", got.text)
	}
}

func TestOutputThatLooksLikeAThemeIsKeptHoweverOftenItComes(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"git@example.test: Permission denied", "me@example.test ~/src"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			r := inShell(t, "dash", "")
			for range 12 {
				r.gives(`echo "`+line+`"`, line)
			}
		})
	}
}

func TestTheExitCodeBehindOutputWithoutANewline(t *testing.T) {
	t.Parallel()
	r := inShell(t, "bash", "PS1='$ '")
	r.gives("printf nonl", "nonl")
	r.exits("false", 1)
	r.exits("printf more; (exit 127)", 127)
	r.exits("true", 0)
	if screen := r.screen(); !like(screen, "$ printf nonl\nnonl$ false\n…more$ true\n$") {
		t.Errorf("the screen is\n%s", screen)
	}
}

func TestACommandInAFileIsNotTheLastCommand(t *testing.T) {
	t.Parallel()
	r := inShell(t, "bash", "PS1='$ '")
	const text = "To build:\n$ ./configure\n$ make install\ndone"
	r.box.Write("read me", text+"\n")
	r.types("cat 'read me'\n")
	r.box.WaitForScreen(r.pane, "done")
	r.ready()
	r.last("cat 'read me'", text)
	r.types("echo theirs\n")
	r.box.WaitForScreen(r.pane, "\ntheirs")
	r.ready()
	r.last("echo theirs", "theirs")
}

// rawReader prompts, echoes and knows no editing key. It logs every byte that it reads.
const rawReader = `import os, sys, tty
tty.setraw(0)
os.write(1, sys.argv[1].encode())
while key := os.read(0, 1):
    with open('read', 'ab') as log: log.write(key)
    os.write(1, b'\r\ntaken\r\n' + sys.argv[1].encode() if key == b'\r' else key)
`

func TestAnUnknownProgramGetsTheTextAndReturn(t *testing.T) {
	t.Parallel()
	for _, prompt := range []string{"> ", ">>> ", "game> "} {
		t.Run(prompt, func(t *testing.T) {
			t.Parallel()
			box := newBox(t)
			r := inPane(t, box, fmt.Sprintf("python3 %s '%s'", box.Write("reader.py", rawReader), prompt))
			r.gives("north", "taken")
			reply := rig.Decode[struct{ Reply string }](t, r.client.Text("tabs_dispatch", rig.Args{"target": r.pane, "text": "take lamp", "wait": 60}))
			if read, _ := os.ReadFile(box.Work + "/read"); string(read) != "north\rtake lamp\r" || reply.Reply != "taken" {
				t.Errorf("it read %q, and the reply is %q", read, reply.Reply)
			}
		})
	}
}
