//go:build released

package released

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.1000q", part, text)
		}
	}
}

func ended(t *testing.T, r rig.Reply, state, exit, output string) {
	t.Helper()
	if r.State != state || exit != "" && r.Fields["exit"] != exit || !strings.Contains(r.Output, output) {
		t.Errorf("want %s, exit %q and %q; got %+v", state, exit, output, r)
	}
}

const askName = `printf 'Name: '; read x; echo "hello $x"; exit 3`

func TestTheReleasesTasksAreAnsweredAndRead(t *testing.T) {
	for _, preset := range []string{"classic", "agent"} {
		t.Run(preset, func(t *testing.T) {
			rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) { upgrade(t, box, preset) })
		})
	}
}

func upgrade(t *testing.T, box *rig.Box, preset string) {
	old := serveReleased(t, box)
	finished := old.Zsh("seq 20000; exit 4")
	old.Zsh("mkdir inner; cd inner; export COLOUR=blue; greet() { echo hi $1 }", rig.Args{"session": "s"})
	question := old.Zsh(askName)
	password := old.Zsh(`read -s 'x?Password: ' </dev/tty; echo "length $#x"`)
	python := old.Zsh(rig.Python(t)+" -q", rig.Args{"pty": true, "background": true})
	screen := old.Zsh(`printf '\033[?1049h\033[3;3Hmiddle'; read -k1`, rig.Args{"pty": true})
	server := old.Zsh("echo first; until [[ -e go ]] sleep 0.05; echo second; sleep 600", rig.Args{"wait_for": "first"})
	old.Close()

	c := box.Serve("--preset", preset)
	if tasks := c.Tasks(nil); tasks[question.ID].Waiting != "input" || tasks[password.ID].Waiting != "password" || tasks[server.ID].Status != "running" {
		t.Errorf("the tasks are %+v", tasks)
	}
	ended(t, c.Poll(finished.ID, rig.Args{"full_output": true}), "COMPLETED", "4", "\n20000:20000\n")
	contains(t, c.Text("zsh_read", rig.Args{"task_id": finished.ID, "grep": "^12345$"}), "12345")
	ended(t, c.Zsh("greet ${PWD:t} $COLOUR; echo $COLOUR", rig.Args{"session": "s"}), "COMPLETED", "0", "hi inner\nblue\n")
	contains(t, c.Text("zsh_alan_query", rig.Args{"command": "seq 20000; exit 4"}), `"known":true`)

	whole := rig.Args{"full_output": true}
	c.Text("zsh_send", rig.Args{"task_id": question.ID, "input": "Ada", "wait": 0})
	ended(t, c.Poll(question.ID, whole), "COMPLETED", "3", "hello Ada")
	must(t, box.Command(box.Cuemux, "send", password.ID, "sesame").Run())
	ended(t, c.Poll(password.ID, whole), "COMPLETED", "0", "length 6")

	contains(t, c.Text("execute_command", rig.Args{"pane": python.ID, "command": "for n in (6,):\n    print(n * 7)"}), `"status":"ok"`, `"output":"42"`)
	contains(t, c.Text("tabs_peek", rig.Args{"target": python.ID}), "42")
	contains(t, c.Text("zsh_poll", rig.Args{"task_id": screen.ID, "screen": true, "wait": 0}), "  middle‸\n")

	box.Write("go", "")
	if r := c.Poll(server.ID, rig.Args{"wait_for": "second"}); r.Output != "second\n" {
		t.Errorf("the unread output is %q", r.Output)
	}
	c.Text("zsh_kill", rig.Args{"task_id": server.ID})
	ended(t, c.Poll(server.ID), "KILLED", "", "")
}

// A client that was open during the upgrade goes on running the released server.
func TestTheReleasesServerWorksBesideTheNewOne(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		old, c := serveReleased(t, box), box.Serve()
		c.Zsh("export COLOUR=blue", rig.Args{"session": "s"})
		question := c.Zsh(askName)
		old.Text("zsh_send", rig.Args{"task_id": question.ID, "input": "Ada"})
		ended(t, old.Poll(question.ID), "COMPLETED", "3", "hello Ada")
		ended(t, old.Zsh("echo $COLOUR", rig.Args{"session": "s"}), "COMPLETED", "0", "blue")
		for _, server := range []*rig.Client{old, c} {
			contains(t, server.Text("zsh_health", nil), `"status":"healthy"`)
		}
	})
}

func TestTheReleasesWorkerIsConductedAndClosed(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	must(t, box.Command("sh", "-c", "git init -q && git -c user.name=a -c user.email=a@example.test commit -q --allow-empty -m start").Run())
	old := serveReleased(t, box)
	type tab struct{ Target, Cwd string }
	worker := rig.Decode[tab](t, old.Text("tabs_spawn", rig.Args{"command": "PS1='$ ' exec sh -i", "label": "api", "worktree": "api"}))
	old.Close()

	c := box.Serve()
	contains(t, c.Text("tabs_list", nil), fmt.Sprintf("%q", worker.Target))
	contains(t, c.Text("tabs_dispatch", rig.Args{"target": "api", "text": "echo $((6 * 7))", "wait": 30}), `"reply":"42"`)
	c.Text("tabs_close", rig.Args{"target": "api"})
	if _, err := os.Stat(worker.Cwd); worker.Cwd == "" || err == nil {
		t.Errorf("the worktree %q is still there", worker.Cwd)
	}
}

func TestAHostThatRunsTheReleaseIsUpgradedAndKeepsItsTasks(t *testing.T) {
	t.Parallel()
	near, far := rig.New(t), rig.New(t)
	near.Settings(fmt.Sprintf("[hosts.build]\n%s\ndir = %q\n", rig.PrefixFor(far.Env), far.Work))
	old := serveReleased(t, near)
	question := old.Zsh(askName, rig.Args{"host": "build"})

	c := near.Serve()
	if task := c.Tasks(rig.Args{"host": "build"})[question.ID]; task.Waiting != "input" {
		t.Errorf("%s is listed as %+v", question.ID, task)
	}
	c.Text("zsh_send", rig.Args{"task_id": question.ID, "input": "Ada", "wait": 0})
	ended(t, c.Poll(question.ID), "COMPLETED", "3", "hello Ada")
	ended(t, old.Zsh("echo still", rig.Args{"host": "build"}), "COMPLETED", "0", "still")
}

func TestTheReleasesQuestionForApprovalCanStillBeAnswered(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Settings("[rules]\nask = ['echo deploy*']\n")
	old := serveReleased(t, box)
	asking := old.Zsh("echo deploy")
	old.Close()

	c := box.Serve()
	c.Fails("zsh_send", rig.Args{"task_id": asking.ID, "input": "y"})
	box.WaitForScreen(asking.Fields["pane"], "echo deploy")
	box.Tmux("send-keys", "-t", asking.Fields["pane"], "y", "Enter")
	ended(t, c.Poll(asking.ID), "COMPLETED", "0", "deploy")
}
