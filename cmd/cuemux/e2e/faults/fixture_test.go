package faults

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/store/history"
)

// Each archive in testdata is a state folder and a HOME, and later a project too, as one version left them.
// None may ever be changed or removed. A new format adds one:
//
//	go test ./cmd/cuemux/e2e/faults -run StoredState -store testdata/state-4.tar.gz
var storeAs = flag.String("store", "", "first write this version's state to this new archive")

// The commands of an archive, by their description.
var stored = map[string]rig.Args{
	"passed":    {"command": `printf 'tab\there é世\n'`},
	"failed":    {"command": "echo out | (cat; exit 3) | cat; false | (exit 4)"},
	"long":      {"command": "echo long # " + strings.Repeat("x", 3000)},
	"gap":       {"command": "echo first; yes | head -n 1500000; echo last"},
	"session":   {"command": "cd /usr; kept=42; twice() { echo $1$1 }; alias hi='echo hello'", "session": "s"},
	"timed out": {"command": "echo asking; read -r never", "timeout": 1},
	"half read": {"command": "echo read; read -r line; exit 5"}, // its answer is echoed
	"killed":    {"command": "echo up; sleep 600", "wait_for": "up\n"},
	"cut off":   {"command": "echo up; sleep 600", "wait_for": "up\n"},
}

const storedPattern = "echo out | (cat; exit N) | cat; false | (exit N)"

const storedSettings = "version = 1\n[rules]\ndeny = ['git push*']\n[hosts.build]\nssh = 'build.invalid'\n"

// serveAtRoot works for the one project whose path every machine has.
func serveAtRoot(box *rig.Box) *rig.Client {
	cmd := box.Command(box.Cuemux, "serve")
	cmd.Dir = "/"
	return box.Connect(cmd)
}

func storeState(t *testing.T, archive string) {
	if _, err := os.Stat(archive); err == nil {
		t.Fatalf("%s is there already", archive)
	}
	box := rig.New(t)
	box.Setenv("CUEMUX_MAX_LOG", "1M")
	c, ids := serveAtRoot(box), map[string]string{}
	for description, args := range stored {
		ids[description] = c.Zsh("", args, rig.Args{"description": description}).ID
	}
	c.Poll(ids["timed out"])
	must(t, box.Command(box.Cuemux, "kill", ids["killed"]).Run())
	c.Text("zsh_send", rig.Args{"task_id": ids["half read"], "input": "unread", "wait": 0})
	until(t, "one task is live", func() bool { return listedLive(box) == 1 })
	c.Text("tabs_dispatch", rig.Args{"target": "absent", "text": "two\nlines", "escalation": "fallback"})
	c.Text("zsh_alan_stats", nil)
	box.Settings(storedSettings)
	c.Text("tabs_spawn", rig.Args{"command": "/bin/sh -i", "label": "lost worker", "cwd": "/usr", "prompt": "echo answer"})
	storeProject(t, box)
	powerCut(t, box)
	for _, dir := range []string{box.State + "/run", box.State + "/locks"} {
		must(t, os.RemoveAll(dir))
	}
	leaveThisMachine(t, box)
	must(t, exec.Command("tar", "-czf", archive, "-C", box.Root, "root", "state", "home", "work").Run())
}

func TestStoredStateOfEveryVersionOpens(t *testing.T) {
	t.Parallel()
	if *storeAs != "" {
		storeState(t, *storeAs)
	}
	archives, _ := filepath.Glob("testdata/state-*.tar.gz")
	if !slices.Contains(archives, "testdata/state-1.tar.gz") {
		t.Fatalf("the archives are %q", archives)
	}
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			box, hasProject := unpack(t, archive)
			checkStoredHistory(t, history.DB(box.State+"/alan.db"))
			checkStoredTasks(t, serveAtRoot(box))
			pending, _ := box.Command(box.Cuemux, "pending", "--json").Output()
			mentions(t, string(pending), `"target":"absent"`)
			mentions(t, string(pending), `"text":"two\nlines"`)
			if archive != "testdata/state-1.tar.gz" {
				checkStoredWorkerAndSettings(t, serveAtRoot(box))
			}
			if hasProject {
				checkStoredProject(t, box)
			}
		})
	}
}

func checkStoredWorkerAndSettings(t *testing.T, c *rig.Client) {
	mentions(t, c.Fails("zsh", rig.Args{"command": "git push"}), "denied")
	mentions(t, c.Text("zsh_health", nil), `"hosts":{"build"`)
	mentions(t, c.Text("tabs_list", rig.Args{"all": true}), `"target":"lost worker","backend":"tmux","state":"lost"`)
	c.Text("tabs_spawn", rig.Args{"label": "lost worker", "resume": true})
	mentions(t, c.Text("tabs_dispatch", rig.Args{"target": "lost worker", "text": "pwd", "wait": 60}), `"reply":"/usr"`)
}

// checkStoredHistory goes round the tools, which forget a run after a week.
func checkStoredHistory(t *testing.T, db history.DB) {
	var failed []history.Run
	var circuits []history.Circuit
	count := 0
	must(t, db.View(func(tx *history.Tx) error {
		atRoot := slices.DeleteFunc(slices.Collect(tx.Runs()), func(run history.Run) bool { return run.Project != history.DigestOf("/") })
		count, circuits = len(atRoot), tx.Circuits()
		failed = slices.Collect(tx.RunsOf(history.DigestOf(storedPattern)))
		return nil
	}))
	if count != len(stored)-1 || len(failed) != 1 || failed[0].ExitCode != 4 || failed[0].Project != history.DigestOf("/") {
		t.Errorf("%d runs, and the failed one is %+v", count, failed)
	}
	copied := (&history.Watch{DB: db}).Circuits()
	if len(circuits) != 1 || !circuits[0].Timeouts[0].Unanswered || fmt.Sprint(copied) != fmt.Sprint(circuits) {
		t.Errorf("the circuits are %+v, and their copy %+v", circuits, copied)
	}
}

func checkStoredTasks(t *testing.T, c *rig.Client) {
	unread, ids := c.Tasks(nil), map[string]string{}
	for id, task := range c.Tasks(rig.Args{"all": true}) {
		if stored[task.Description] != nil { // and not the other project's
			ids[task.Description] = id
		}
	}
	if len(ids) != len(stored) || len(unread) != 3 || unread[ids["half read"]].Status != "completed" {
		t.Fatalf("the tasks are %v, and the unread ones %+v", ids, unread)
	}
	check(t, c.Poll(ids["half read"]), "COMPLETED 5", "unread\n")
	for description, want := range map[string][2]string{
		"passed": {"COMPLETED 0", "tab\there é世\n"}, "failed": {"COMPLETED 4", "out\n"}, "long": {"COMPLETED 0", "long\n"},
		"timed out": {"TIMEOUT", "asking\n"}, "killed": {"KILLED", "up\n"}, "cut off": {"ERROR", "up\n"},
	} {
		check(t, c.Poll(ids[description], rig.Args{"full_output": true}), want[0], want[1])
	}
	mentions(t, c.Poll(ids["failed"]).Fields["pipestatus"], "1,4")
	found := c.Text("zsh_read", rig.Args{"task_id": ids["gap"], "grep": "st"})
	for _, part := range []string{"1:first\n", "bytes were not kept", "1500002:last\n"} {
		mentions(t, found, part)
	}
	c.Zsh("", stored["failed"]) // its pattern must still be the stored one
	mentions(t, c.Text("zsh_alan_query", stored["failed"]), `"pattern":"`+storedPattern+`"`)
	check(t, c.Zsh("pwd; twice $kept; hi", rig.Args{"session": "s"}), "COMPLETED 0", "/usr\n4242\nhello\n")
}
