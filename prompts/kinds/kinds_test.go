package kinds

import (
	"strings"
	"testing"

	"cuemux/prompts"
)

// editing is a program whose line editor reads, with the cursor at "▮".
func editing(program, text string) Sight {
	before, rest, _ := strings.Cut(text, "▮")
	lines := strings.Split(before, "\n")
	return Sight{
		Screen:   Screen{Above: lines[:len(lines)-1], Line: lines[len(lines)-1], Rest: rest},
		Programs: [][]string{strings.Fields(program)}, Activity: prompts.Reading, Raw: true, NoEcho: true, Editing: true,
	}
}

// The psql prompts are from a run of psql 15, and goose's from its source.
func TestPrompts(t *testing.T) {
	set := NewSet("")
	for _, c := range []struct {
		program, screen, kind string
		state                 State
	}{
		{"psql", "postgres=# ", "psql", Ready},
		{"psql", "postgres=*# ", "psql", Ready},
		{"psql", "postgres=!# ", "psql", Ready},
		{"psql", "postgres$# ", "psql", Continues},
		{"psql", "postgres(# ", "psql", Continues},
		{"psql", "postgres=# sel", "psql", Draft},
		{"goose session", "( O)> ", "goose", Ready},
		{"goose session", "🪿 ▮Enter to send", "goose", Ready},
		{"goose session", "> ", "goose", Ready},
		{"goose session", "( O)> ▮fix the", "goose", Draft},
		{"lx86cl64", "? ", "lisp", Ready},
		{"lx86cl64", "1 > ", "lisp", Ready},
		{"sbcl", "CL-USER> ", "sbcl", Ready},
		{"sbcl", "0[2] ", "sbcl", Ready},
		{"irb", "irb(main):001> ", "irb", Ready},
		{"irb", "irb(main):002* ", "irb", Continues},
		{"irb", "irb(main):004:1>   ", "irb", Continues},
		{"beam.smp", "iex(app@host)12> ", "iex", Ready},
		{"blender", ">>> ", "python", Ready},
		{"python3", "partial>>> ", "python", Ready},
		{"python3", ">>> >>> ", "python", Ready},
		{"python3", "> ", "", Absent},
		{"ssh host", "In [7]: ", "ipython", Ready},
		{"ssh host", "me@host:~$ ", "sh", Ready},
		{"ssh host", "copying 45% ", "", Absent},
		{"ssh host", "> ", "sh", Ready},
		{"-zsh", "❯ ▮            12:00", "zsh", Ready},
		{"-zsh", "❯ ▮ls", "zsh", Draft},
		{"-zsh", "➜  src git:(main) ✗ ", "zsh", Doubtful},
		{"-zsh", "for then> ", "zsh", Continues},
		{"/bin/bash --rcfile mine", "$ echo 'a\n> b\n> ", "bash", Continues},
		{"/bin/bash -l", "$ PS1='> '\n> ", "bash", Ready},
		{"bash -c read", "$ ", "", Absent},
	} {
		prompt := set.Recognise(editing(c.program, c.screen), nil)
		if prompt.State != c.state || prompt.State != Absent && prompt.Kind.Name != c.kind {
			t.Errorf("%s at %q: want %s in state %d, got %+v", c.program, c.screen, c.kind, c.state, prompt)
		}
	}
}

func TestLastCommand(t *testing.T) {
	set := NewSet("")
	for _, c := range []struct{ program, screen, command, output string }{
		{"bash", "bash-5.2$ yarn build\n$ tsc\nbash-5.2$ ", "yarn build", "$ tsc"},
		{"psql", "postgres=# select (\npostgres(# 2);\n ?column? \n----------\n        2\n(1 row)\n\npostgres=# ", "select (\n2);", " ?column?\n----------\n        2\n(1 row)"},
		{"goose", "( O)> say hi\nHi!\n( O)> ", "say hi", "Hi!"},
		{"python3", ">>> 1\n1\n>>> \n>>> dra", "1", "1"},
		{"bash", "me@box:~$ cd /tmp; ls\nfile\n(venv) me@box:/tmp$ ", "cd /tmp; ls", "file"},
		{"python3", "step 2>>> help(f)\n    >>> f()\n>>> ", "help(f)", "    >>> f()"},
		{"bash", "me@box:~$ ls\nfile\nme@box:~$ git sta", "ls", "file"},
		{"zsh", "➜  ~ cd src; ls\nfile\n➜  src git:(main) ", "cd src; ls", "file"},
		{"zsh", "~\n❯ ls\nfile\n~\n❯ \n~\n❯ ", "ls", "file"},
		// From agnoster, powerlevel10k (lean, then transient) and starship.
		{"zsh", " ⚡ me \ue0b0 /var \ue0b0 cd /usr\n ⚡ me \ue0b0 /usr \ue0b0 ", "cd /usr", ""},
		{"zsh", "\uf07c ~/w    me\n❯ cd /usr; ls\nbin\n\n\uf115 /usr    me\n❯ ", "cd /usr; ls", "bin"},
		{"zsh", "❯ ls\nbin\n❯ pwd\n/usr\n\n\uf115 /usr    me\n❯ ", "pwd", "/usr"},
		{"zsh", "╭─ /usr\n╰─ true\n❯ ls\nbin\n❯ pwd\n/usr\n\n╭─ /usr\n╰─ ", "pwd", "/usr"},
		{"fish", "❯ ls\nbin\n❯ pwd\n/usr\n\nme in /usr\n⬢ [Docker] ❯ ", "pwd", "/usr"},
		{"zsh", "❯ ls\nbin\n❯ pwd\n/usr\n❯ ", "pwd", "/usr"},
		{"zsh", "❯ pwd\n/usr\n❯ ls\nusr\n❯ ", "ls", "usr"},
		{"zsh", "> ls\nbin\n> pwd\n/usr\n/usr % ", "pwd", "/usr"},
		{"zsh", "/usr $ ls\nbin\n/usr $ yarn\n$ tsc\n/usr $ ", "", ""},
	} {
		sight := editing(c.program, c.screen)
		sight.Dir = "/usr"
		if command, output, _ := set.Recognise(sight, nil).LastCommand(sight.Screen, nil); command != c.command || output != c.output {
			t.Errorf("%q: got %q and %q", c.screen, command, output)
		}
	}
}

func TestPythonsCompleteness(t *testing.T) {
	for text, want := range map[string]bool{
		"x = {1:\n2}": true, "s = 'it:' # (": true, "if x:\n  pass\n  # c:": true, "!echo it's": true, "": true,
		"if x: # c": false, "x = (1,": false, "s = '''a'": false, "x = 1 + \\": false, "@cache": false,
	} {
		if _, complete := logicalLines(text); complete != want {
			t.Errorf("%q: complete is %v", text, complete)
		}
	}
}

func TestABadSettingSpoilsOnlyItself(t *testing.T) {
	set := NewSet("\ufeff {\"Lua\": \"^lua> \", \"node\": \"(\", \"x\": []}\r\n")
	if problems := set.Problems(); len(problems) != 2 {
		t.Errorf("got %q", problems)
	}
	for name, usable := range map[string]bool{"lua": true, "python": true, "sqlite3": true, "node": false, "x": false, "y": false} {
		if _, err := set.Named(name); (err == nil) != usable {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// FuzzPlan checks that any text has a plan at any prompt, and that a wrapped
// block can be recovered.
func FuzzPlan(f *testing.F) {
	for _, seed := range []string{"def f():\n\treturn '''\n\n'''\nf()", "(a #\\( \"b\") #+x\n(c) #| (", "x = ?\"\n|> f(\\", "it's\n\"\"\"\"#{a}\\n"} {
		f.Add(seed, "", true)
		f.Add("1)", seed, false)
	}
	f.Fuzz(func(t *testing.T, command, earlier string, raw bool) {
		text, err := Text(command)
		if err != nil {
			return
		}
		for _, kind := range builtIn() {
			prompt := Prompt{Kind: kind, State: Ready}
			if earlier != "" {
				prompt.State = Continues
			}
			plan := prompt.Plan(text, earlier, Sight{Raw: raw, Editing: raw, Screen: Screen{Keypad: len(text)%2 == 0}})
			if n := len(plan.Inputs); n == 0 && !kind.silent && plan.Refusal == "" || n > 0 && plan.Inputs[n-1].Inner {
				t.Errorf("%s leaves %q unsent: %+v", kind.Name, text, plan)
			}
		}
		block := "a\n" + text + "b"
		if unwrapShell(evalOf(block)) != block || unwrapPython(execOf(block+"\n")) != strings.ToValidUTF8(block, "") && strings.ToValidUTF8(block, "") == block {
			t.Errorf("%q does not come back", block)
		}
	})
}

// FuzzOutput checks that no screen, bytes or setting can crash the readers.
func FuzzOutput(f *testing.F) {
	f.Add(">>> 1\n1\n>>> ", "1\r\n1\r\n>>> ", `{"a": "^>"}`)
	f.Add("~\n❯ ls\n~\n❯ ▮   12:00", "ls\x1b[?2004l\r\r\nx%         \r \r\r~\r\n❯ \x1b[?2004h", `{"zsh": "❯ $"}`)
	f.Add("> .editor\n\n> ", "\x1b[?2004l\x1b[?2004h\n\x1b]133;C\a", `[`)
	f.Fuzz(func(t *testing.T, screen, raw, setting string) {
		set := NewSet(setting)
		for _, program := range []string{"python3", "zsh", "fish", "sbcl", "node", "ssh"} {
			sight := editing(program, screen)
			prompt := set.Recognise(sight, nil)
			if prompt.State == Absent {
				continue
			}
			if !strings.Contains(sight.Line, prompt.Text) {
				t.Errorf("%q is not on the line %q", prompt.Text, sight.Line)
			}
			prompt.LastCommand(sight.Screen, func(_ string, lines []string) bool { return len(lines)%2 == 0 })
			input := Input{Keys: "ls\r", Text: "ls", Pasted: len(raw)%2 == 0}
			Exchange{Input: input, At: prompt, Next: prompt, Screen: sight.Screen, Echoed: true}.FromBytes(sight.Screen, []byte(raw), 20)
		}
	})
}
