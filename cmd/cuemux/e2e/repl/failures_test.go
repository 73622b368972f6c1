package repl_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestAREPLThatDiesIsAnError(t *testing.T) {
	t.Parallel()
	deaths := []struct {
		command, reason string
		code            int
	}{
		{"import ctypes; print('last words'); ctypes.string_at(0)", "SIGSEGV", 139},
		{"import os; print('last words'); os.kill(os.getpid(), 9)", "SIGKILL", 137},
		{"import os; print('last words'); os._exit(3)", "status 3", 3},
	}
	for _, place := range []string{"pane", "task", "shell"} {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			for _, c := range deaths {
				var r *repl
				switch place {
				case "pane":
					r = inPane(t, newBox(t), oldPython)
				case "task":
					r = inTask(t, newBox(t), oldPython, true)
				default:
					r = inShell(t, "bash", "PS1='$ '")
					r.gives(oldPython+" -q", "")
				}
				got := r.expect("error", c.command)
				// A pane that has closed takes its status along, unless the kernel has kept it.
				told := got.ExitCode != nil && *got.ExitCode == c.code && strings.Contains(got.Reason, c.reason)
				if !told && (place != "pane" || got.ExitCode != nil) || !got.Exited || got.Output == nil || place != "pane" && !like(*got.Output, "last words…") {
					t.Errorf("%s: got %s", c.command, got.text)
				}
			}
		})
	}
}

func TestAREPLThatLosesItsTmuxIsAnError(t *testing.T) {
	t.Parallel()
	r := inPane(t, newBox(t), oldPython)
	command := fmt.Sprintf("import os, time; os.system('tmux -S %s kill-server'); time.sleep(600)", r.box.Socket)
	if got := r.expect("error", command); !got.Exited {
		t.Errorf("got %s", got.text)
	}
}

func TestLeavingAREPLIsNoError(t *testing.T) {
	t.Parallel()
	r := inShell(t, "bash", "PS1='$ '")
	r.gives("false", "")
	if got := r.gives("exit", "…"); !got.Exited {
		t.Errorf("got %s", got.text)
	}
}

func TestABlockStopsAtAnError(t *testing.T) {
	t.Parallel()
	r := inPane(t, newBox(t), "sqlite3")
	r.gives("create table t (n int unique);\ninsert into t values (1);", "")
	for _, failing := range []string{"insert into t values (1);", "insert into\nnowhere values (2);", ".read absent"} {
		got := r.expect("error", "begin;\n"+failing+"\ndelete from t;\ncommit;")
		if got.Unsent != "delete from t;\ncommit;" || !like(*got.Output, "…rror…") || !strings.Contains(got.Reason, "error") {
			t.Errorf("got %s", got.text)
		}
		r.gives("rollback;\nselect 'an Error: in data';\nselect count(*) from t;", "an Error: in data\n1")
	}
}

func TestAnErrorBeforeLongOutputIsKept(t *testing.T) {
	t.Parallel()
	r := inShell(t, "bash", "PS1='$ '")
	got := r.gives("seq 50; echo 'main.c:3:1: error: expected ;'; seq 1001 1300; false", "…main.c:3:1: error: expected ;\n…1300")
	if lines := strings.Count(*got.Output, "\n") + 1; got.OmittedLines == 0 || lines > 205 {
		t.Errorf("%d lines came and %d were omitted", lines, got.OmittedLines)
	}
	r.gives("ls absent; seq 300", "1:ls: …\n300")
}
