package repl_test

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestIrbWithASimplePrompt(t *testing.T) {
	t.Parallel()
	program{kind: "irb", steps: []step{{"n = 2", "=> 2"}, {"def f(x)\n\n  x * 3\nend\nf(n)", "=> 6"}}, opening: "[1,", closing: step{"2]", "=> [1, 2]"}}.
		exercise(inPane(t, newBox(t), "irb --simple-prompt"))
}

func TestLLDB(t *testing.T) {
	t.Parallel()
	r := inPane(t, newBox(t), rig.Need(t, "lldb")+" --no-use-colors "+rig.Program(t, "cmd/dev/standin-agent"))
	if got := r.gives("p/x 255", "…0x000000ff", rig.Args{"kind": "lldb"}); !got.Debugger {
		t.Errorf("got %s", got.text)
	}
	r.gives("p 1\np 6 * 7", "…1\n…42")
	r.last("p 6 * 7", "…42")
}

func TestREPLsWithoutAKind(t *testing.T) {
	t.Parallel()
	const calc = "while True: print(eval(input('calc> ')))"
	for _, p := range []program{
		{name: "lua", start: "lua5.4", opening: "if true then", closing: step{"print('in') end", "in"}, asking: "io.read()", steps: []step{
			{"x = 20", ""}, {"io.write('abc');", "abc"}, {"function f()\n\treturn x + 1\n\nend\nf() * 2", "42"}, {"print('" + long + "')", long}, {"x", "20"},
		}},
		{name: "a loop around input", start: "python3 -c \"" + calc + "\"", steps: []step{{"1\n2", "1\n2"}, {"6 * 7", "42"}}},
		{name: "node inspect", start: "node inspect --port=0 main.js", steps: []step{{"next", "…break in main.js:2…"}, {"exec x * 2", "42"}}},
	} {
		for _, place := range []string{"pane", "task"} {
			t.Run(p.name+" in a "+place, func(t *testing.T) {
				t.Parallel()
				box := newBox(t)
				box.Write("main.js", "var x = 21\nconsole.log(x)\n")
				var r *repl
				if place == "pane" {
					r = inPane(t, box, p.start)
				} else {
					r = inTask(t, box, p.start, true)
				}
				rig.Eventually(t, func() error {
					if screen := r.screen(); strings.Contains(p.start, "inspect") && !strings.Contains(screen, "Break on start") {
						return fmt.Errorf("it shows %s", screen)
					}
					return nil
				})
				p := p
				p.kind = "generic"
				p.exercise(r)
			})
		}
	}
}

func TestRedisCLI(t *testing.T) {
	t.Parallel()
	box := newBox(t)
	box.WaitForScreen(openPane(box, "server", rig.Need(t, "redis-server")+" --port 0 --unixsocket s --save ''"), "accept connections")
	r := inPane(t, box, "redis-cli -s s")
	r.gives("set k '"+long+"'\nstrlen k", "OK\n(integer) 200")
	r.gives("select 1", "OK")
	r.gives("get k", "(nil)")
	r.last("get k", "(nil)")
	r.types("flushall")
	box.WaitForScreen(r.pane, "flushall")
	r.refuses("half-typed")
}

func TestAPromptWithoutASignCountsOnceItRepeats(t *testing.T) {
	t.Parallel()
	box := newBox(t)
	r := &repl{t: t, box: box, client: box.Serve(), pane: openPane(box, "work", `python3 -c "while True: print(eval(input('sum: ')))"`)}
	box.WaitForScreen(r.pane, "sum:")
	r.refuses("not ready")
	r.gives("1 + 1", "2", rig.Args{"kind": "generic"})
	r.client = box.Serve()
	r.gives("2 + 2", "4")
}

func TestALookAlikeGetsTheTextAsItStands(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ start, script string }{
		{"python3", "while True: print('got', input('>>> '))"},
		{"bash", `while read -r -p 'In [1]: ' line; do echo "got $line"; done`},
		{"ruby", `loop { print '>> '; puts "got #{gets}" }`},
		{"node", `const r = require('readline').createInterface(process.stdin, process.stdout); r.prompt(); r.on('line', l => { console.log('got', l); r.prompt() })`},
	} {
		t.Run(c.start, func(t *testing.T) {
			t.Parallel()
			box := newBox(t)
			inPane(t, box, c.start+" "+box.Write("script", c.script)).gives("north\n# take lamp\nsouth", "got north\ngot # take lamp\ngot south")
		})
	}
}

func TestAConsoleInsideAPythonProgram(t *testing.T) {
	t.Parallel()
	r := inPane(t, newBox(t), oldPython+` -c 'import code, readline; code.interact()'`)
	r.gives("def f():\n\tx = 1\n\n\treturn x\nfor i in [1]:\n    print('''a\n\nb''')\nf()", "a\n\nb\n1")
	if got := r.gives("1 / 0\nprint('ran')", "…ZeroDivisionError: division by zero"); !strings.HasSuffix(got.Unsent, "print('ran')") {
		t.Errorf("got %s", got.text)
	}
}

// startPostgres runs a server on a socket in the sandbox, and returns the command for psql.
func startPostgres(t *testing.T, box *rig.Box) string {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) == 0 {
		found = []string{rig.Need(t, "initdb")}
	}
	bin, dir, as := filepath.Dir(found[len(found)-1]), box.Root+"/pg", ""
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	if os.Getuid() == 0 { // PostgreSQL refuses to run as root.
		nobody, err := user.Lookup("nobody")
		if err != nil {
			t.Fatal(err)
		}
		uid, _ := strconv.Atoi(nobody.Uid)
		if out, err := exec.Command("sh", "-c", fmt.Sprintf("chmod 755 %s && chown %d %s", box.Root, uid, dir)).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		as = fmt.Sprintf("setpriv --reuid %d --regid %s --clear-groups ", uid, nobody.Gid)
	}
	script := fmt.Sprintf("cd %[1]s; %[2]s/initdb -N -A trust -U me -D data --no-locale && exec %[2]s/postgres -D data -k %[1]s -h '' -c shared_memory_type=mmap -c dynamic_shared_memory_type=mmap", dir, bin)
	box.WaitForScreen(openPane(box, "server", as+"sh -c \""+script+"\""), "ready to accept")
	return bin + "/psql -X -At -U me -h " + dir + " postgres"
}

func TestPsql(t *testing.T) {
	t.Parallel()
	box := newBox(t)
	r := inPane(t, box, startPostgres(t, box))
	r.gives("create table t (\n\tn int,\n\ts text\n);", "CREATE TABLE", rig.Args{"kind": "psql"})
	r.gives("copy t from stdin;\n1\ta\n2\tb c\n\\.\nselect sum(n), max(s) from t;", "…COPY 2\n3|b c")
	r.expect("waiting", "copy t from stdin;\n3\tc")
	r.gives(`\.`, "COPY 1")

	r.types("delete from t")
	box.WaitForScreen(r.pane, "delete from t")
	if got := r.client.Fails("tabs_dispatch", rig.Args{"target": r.pane, "text": ";"}); !strings.Contains(got, "has a draft") {
		t.Errorf("got %s", got)
	}
	r.types("\x15")
	r.ready()

	rest := strings.TrimSuffix(strings.Repeat("select 2;\n", 20000), "\n")
	got := r.execute("select pg_sleep(600);\n"+rest, rig.Args{"timeout": 0.1})
	if got.Status != "running" || got.UnsentLines != 20000 || !strings.Contains(got.Reason, "not sent") || len(got.text) > 4000 {
		t.Errorf("got %.4000s", got.text)
	}
}

func TestABlockCutByItsTimeoutGoesOnFromUnsent(t *testing.T) {
	t.Parallel()
	r := inPane(t, newBox(t), "sqlite3")
	got := r.execute("select 1\n+ 2\n+ 3;", rig.Args{"timeout": 0})
	if got.Status == "ok" || got.Unsent != "+ 2\n+ 3;" || !strings.Contains(got.Reason, "not sent") {
		t.Fatalf("got %s", got.text)
	}
	if got.Status == "waiting" { // On a loaded machine, the first line may not have been read yet.
		r.gives(got.Unsent, "6")
	}
}
