package repl_test

import (
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

type step struct{ command, output string }

// program is a real REPL and what it must answer.
type program struct {
	name, kind, start string
	// steps end with one that get_last_command must find too.
	steps []step
	// opening is incomplete until closing follows.
	opening string
	closing step
	// asking reads a line from the terminal.
	asking string
}

var (
	long  = strings.Repeat("wide ", 39) + "lines"
	huge  = strings.Repeat("x", 9000)
	lispy = []step{
		{"(defvar *n* 0)", "*N*"}, {"(incf *n*)", "1"}, {"(incf *n*)", "2"},
		{"; only a comment", ""},
		{"(defun f (x)\n\t\"A (string\n\nwith a gap\"\n\n  (list x #\\( 2)) ; note )\n#| ( |#\n#+nil\n(error \"no\")\n(length (f 1)) (+ 1 1)", "F\nNIL\n3\n2"},
		{`(length "` + huge + `")`, "9000"},
		{`(progn (write-line "` + long + `") 1)`, long + "\n1"},
		{"(+ 1\n   2)", "3"},
	}
	shelly = []step{
		{"n=0", ""}, {"n=$((n+1)); echo $n", "1"}, {"n=$((n+1)); echo $n", "2"},
		{"", ""},
		{"echo " + long, long},
		{"printf 'a\tb\\n\\nc\\n'", "a\tb\n\nc"},
		{"# it's a comment\nfor i in 1 2; do\n\techo \"go!$i\"\n\ndone\ncat <<EOF\n\tend\nEOF", "go!1\ngo!2\n\tend"},
		{"printf '$ '; sleep 0.6; echo after", "$ after"},
		{"printf abc", "abc"},
		{"echo 'héllo 日本;'", "héllo 日本;"},
		{"if true; then\necho yes\nfi", "yes"},
	}
)

func pythonSteps(value string) []step {
	return []step{
		{"1+1", value + "2"},
		{"n = iter(range(9))", ""}, {"print(next(n))", "0"}, {"print(next(n))", "1"},
		{"def a():\n    x = 20\n\n    return x\ndef b():\n    return a() + 22\nb()", value + "42"},
		{"for i in range(2):\n    if i:\n        print('odd')\n    print(i)\n    # done", "0\nodd\n1"},
		{"for i in range(2): print(i)", "0\n1"},
		{"if True:\n\ts = \"\"\"a\tb\n\n  \\\\ 'c'\"\"\"\nprint(repr(s))", `"a\tb\n\n  \\ 'c'"`},
		{"print(ord(r'\t'), len('\t'))", "9 1"},
		{"print('one')\nraise ValueError('stop')\nprint('two')", "one\n…ValueError: stop"},
		{"import time; print('>>> ', end='', flush=True); time.sleep(0.6); print('more')", ">>> more"},
		{"print('" + long + "')", long},
		{"print('héllo 日本')", "héllo 日本"},
		{"x = 0\n" + strings.Repeat("x += 1\n", 120) + "print(x)", "120"},
		{"", ""},
		{"x = 3\nprint(x * 2)", "6"},
	}
}

func programs(t *testing.T) []program {
	return []program{
		{"python", "python", oldPython, append([]step{{"len('" + huge + "')", "9000"}, {"print('abc', end='')", "abc"}}, pythonSteps("")...),
			"y = 1\nif y:", step{"    print('in')", "in"}, "input('name? ')"},
		{"python 3.13", "python", newPython(t), pythonSteps(""), "y = 1\nif y:", step{"    print('in')", "in"}, "input('name? ')"},
		{"ipython", "ipython", "ipython3", pythonSteps("Out[…]: "), "print(1,", step{"2)", "1 2"}, "input('name? ')"},
		{"pdb", "pdb", oldPython + " -c 'x = 4; breakpoint(); pass'", []step{{"p x\n\np x + 1", "4\n5"}, {"p x * 2", "8"}}, "", step{}, "input('name? ')"},
		{"node", "node", "node", []step{
			{"let n = 0", "undefined"}, {"++n", "1"}, {"++n", "2"},
			{"function f(x) {\n\tif (x) {\n\t\treturn 1\n\t}\n\n\telse { return 2 }\n}\nconst s = `a\n  b\n\tc`;\n[f(0), s]\n  .join()", `'2,a\n  b\n\tc'`},
			{"process.stdout.write('> '); await new Promise(r => setTimeout(r, 700)); console.log('more')", "> more\nundefined"},
			{"console.log('" + long + "')", long + "\nundefined"},
			{"'" + huge + "'.length", "9000"},
			{"const k = 2\nk * 4", "8"},
		}, "[/* ] */\n1,", step{"2]", "[ 1, 2 ]"}, ""},
		{"irb", "irb", "irb", []step{
			{"n = 0", "=> 0"}, {"n += 1", "=> 1"}, {"n += 1", "=> 2"},
			{"def f(x)\n\ty = x\n\n\t\"#{y}!\"\nend\ns = <<TEXT\nif\n  it's\nTEXT\n[f(1), s]\n  .join", `=> "1!if\n  it's\n"`},
			{"s.size", "=> 10"},
			{"puts '" + long + "'", long + "\n=> nil"},
			{"k = 2\nk * 4", "=> 8"},
		}, "def g\n  5", step{"end", "=> :g"}, "STDIN.gets"},
		{"iex", "iex", "iex", []step{
			{"n = 1", "1"}, {"n = n + 1", "2"}, {"n = n + 1", "3"},
			{"defmodule M do\n\tdef f(x) do\n\n\t\tx * 2\n\tend\nend\nl = [1, 2]\n  |> Enum.map(&M.f/1) # twice", "[2, 4]"},
			{`IO.write("iex(99)> "); Process.sleep(700); l`, "iex(99)> [2, 4]"},
			{`IO.puts("` + long + `")`, long + "\n:ok"},
			{"k = 2\nk * 4", "8"},
		}, "[1,", step{"2]", "[1, 2]"}, `IO.gets("name? ")`},
		{"sbcl", "sbcl", "sbcl", lispy, "(+ 1", step{"2)", "3"}, "(read-line)"},
		{"ecl", "lisp", "ecl", lispy, "(+ 1", step{"2)", "3"}, ""},
		{"gdb", "gdb", "gdb -q", []step{{"p 1\n\np 2", "$1 = 1\n$2 = 2"}, {"define two\n\techo two\\n\nend\ntwo", "Type commands…\ntwo"}, {"p 6 * 7", "$3 = 42"}},
			"if 1", step{"echo in\\n\nend", "in"}, ""},
		{"sqlite", "sqlite", "sqlite3", []step{{"create table t(\n\ta text\n\n);\ninsert into t values ('x\ty');\nselect length(a) from t;", "3"}, {"select\n7;", "7"}},
			"select 1", step{"+ 1;", "2"}, ""},
		{"bash", "bash", "bash --norc", shelly, "echo 'a", step{"b'", "a\nb"}, "read -r -p 'name: ' x"},
		{"zsh", "zsh", "zsh", shelly, "echo 'a", step{"b'", "a\nb"}, "read -r 'x?name: '"},
		{"dash", "sh", "dash", shelly, "echo 'a", step{"b'", "a\nb"}, "read -r x"},
		{"fish", "fish", "fish", []step{
			{"set n 0", ""}, {"set n (math $n + 1); echo $n", "1"}, {"set n (math $n + 1); echo $n", "2"},
			{"echo " + long, long}, {"printf abc", "abc"},
			{"# note\nfor i in 1 2\n\techo $i\n\nend", "1\n2"},
			{"echo done", "done"},
		}, "if true", step{"echo in\nend", "in"}, "read x"},
	}
}

// exercise runs a program's steps, and leaves it asking for input.
func (p program) exercise(r *repl) {
	if kind := r.ready(); kind != p.kind {
		r.t.Fatalf("the kind is %s", kind)
	}
	for _, s := range p.steps {
		r.gives(s.command, s.output, rig.Args{"kind": p.kind})
	}
	final := p.steps[len(p.steps)-1]
	r.last(final.command, final.output)
	if p.opening != "" {
		if got := r.expect("waiting", p.opening); !strings.Contains(got.Reason, "incomplete") {
			r.t.Fatalf("%s\n%s", got.text, r.screen())
		}
		r.gives(p.closing.command, p.closing.output)
	}
	if p.asking != "" {
		if got := r.expect("waiting", p.asking); got.Waiting != "input" && got.Waiting != "repl" {
			r.t.Errorf("%s\n%s", got.text, r.screen())
		}
		r.refuses("not ready")
	}
}

func TestEveryKindInAPane(t *testing.T) {
	t.Parallel()
	for _, p := range programs(t) {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			p.exercise(inPane(t, newBox(t), p.start))
		})
	}
}
