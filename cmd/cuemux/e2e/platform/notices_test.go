package platform

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/pool"
	"cuemux/panes/proc"
)

const askPassword = `stty -echo </dev/tty; printf 'Password: ' >/dev/tty; read -r x </dev/tty; echo "got ${#x}"`

type event struct {
	Version                                                 int
	Kind, Target, Title, Question, Project, Attach, Message string
}

// turnOnNotices sends them without delay, and never to the machine's own desktop.
// The notify command runs script, and then appends its event to a file.
func turnOnNotices(box *rig.Box, script string) {
	box.Setenv("CUEMUX_NOTIFY", "on")
	box.Setenv("CUEMUX_NOTIFY_AFTER", "0")
	box.Write(box.Home+"/my notifier", "#!/bin/sh\n"+script+"\ncat >>\"$1\"\n")
	box.Settings(fmt.Sprintf("[notify]\ndesktop = false\ncommand = ['~/my notifier', '%s/events']\n", box.Root))
}

func waitForEvents(t *testing.T, box *rig.Box, count int) (events []event) {
	t.Helper()
	var text []byte
	rig.Eventually(t, func() error {
		if text, _ = os.ReadFile(box.Root + "/events"); strings.Count(string(text), "\n") < count {
			return fmt.Errorf("there are not %d events: %s", count, text)
		}
		return nil
	})
	for line := range strings.Lines(string(text)) {
		events = append(events, rig.Decode[event](t, line))
	}
	return events
}

func waitForNotifiers(t *testing.T, box *rig.Box, want int) {
	t.Helper()
	rig.Eventually(t, func() error {
		running := 0
		for _, p := range box.Processes() {
			if args := proc.Args(p.PID); len(args) > 1 && args[1] == pool.NoticeMode {
				running++
			}
		}
		if running != want {
			return fmt.Errorf("%d notifiers run, not %d", running, want)
		}
		return nil
	})
}

// attachPerson attaches a client from a pane, and returns that pane.
func attachPerson(t *testing.T, box *rig.Box, target string) (terminal string) {
	t.Helper()
	attach := fmt.Sprintf("TMUX= exec tmux -u -S %s attach -t %s", box.Socket, target)
	terminal = box.Tmux("new-session", "-d", "-x", "200", "-y", "20", "-P", "-F", "#{pane_id}", "sh", "-c", attach)
	box.Tmux("resize-window", "-t", terminal, "-x", "200", "-y", "20") // tmux 3.2a may have shrunk it
	waitForTmux(t, box, "attached", "list-clients", "-F", "attached")
	return terminal
}

func TestEachPromptIsAnnouncedOnceWhileNoServerRuns(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		turnOnNotices(box, `env >"$1.env"`)
		box.Setenv("AGENT_TOKEN", "the agent's")
		c := box.Serve()
		const token = "ghp_0123456789abcdefghijklmnopqrstuvwxyz"
		id := c.Zsh("export GH="+token+"; until [ -e go ]; do sleep 0.05; done; "+askPassword+"; stty echo; printf 'Push to https://me:hunter2@example.test? [y/N] '; read x",
			rig.Args{"yield_after": 0, "env": []string{"HOME=/nowhere", "CUEMUX_CONFIG=/dev/null"}}).ID
		c.Close()
		box.Write("go", "")

		first := waitForEvents(t, box, 1)[0]
		if first.Version != 1 || first.Kind != "password" || first.Target != id || first.Question != "Password:" || first.Project != box.Work || first.Attach != "cuemux attach "+id {
			t.Errorf("got %+v", first)
		}
		contains(t, first.Message, "cuemux (work): a command needs a password", "export GH=[masked:github-token];", "cuemux attach "+id)
		must(t, box.Command(box.Cuemux, "send", id, "sesame").Run())
		events := waitForEvents(t, box, 2)
		if len(events) != 2 || events[1].Kind != "confirm" || events[1].Question != "Push to https://me:***@example.test? [y/N]" {
			t.Errorf("got %+v", events)
		}
		if env, _ := os.ReadFile(box.Root + "/events.env"); strings.Contains(string(env), "AGENT_TOKEN") || !strings.Contains(string(env), "HOME="+box.Home) {
			t.Errorf("the command's environment is %s", env)
		}
	})
}

func TestOnlyAnOpenQuestionIsAnnounced(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	turnOnNotices(box, "")
	box.Setenv("CUEMUX_NOTIFY_AFTER", "3600")
	patient := box.Serve()
	patient.Zsh("printf 'Left to the agent? [y/N] '; read x")
	box.Setenv("CUEMUX_NOTIFY_AFTER", "0")
	c := box.Serve()
	c.Zsh("PS1='$ ' sh -i", rig.Args{"pty": true})
	c.Zsh("cat")
	waitForNotifiers(t, box, 0)
	id := c.Zsh("printf 'Name: '; read x").ID
	if events := waitForEvents(t, box, 1); len(events) != 1 || events[0].Target != id || events[0].Kind != "input" {
		t.Errorf("got %+v", events)
	}
}

func TestAPersonIsToldInTmuxOnceTheyLookAway(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	turnOnNotices(box, "")
	c := box.Serve()
	task := c.Zsh(": '#{pid} #[bg=red] ## 100%d'; until [ -e go ]; do sleep 0.05; done; "+askPassword, rig.Args{"yield_after": 0})
	own := openPane(box, "/bin/cat", "-")
	terminal := attachPerson(t, box, task.Fields["pane"])
	box.Write("go", "")
	waitForNotifiers(t, box, 1)
	box.WaitForScreen(terminal, "\nPassword:")
	if _, err := os.Stat(box.Root + "/events"); err == nil {
		t.Error("a person who is looking was told")
	}
	box.Tmux("switch-client", "-t", own)
	box.WaitForScreen(terminal, "a command needs a password · cuemux attach "+task.ID+" · : '#{pid} #[bg=red] ## 100%d';")
}

func TestAHangingNotifyCommandHarmsNoTask(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	turnOnNotices(box, `sleep 600 & echo $! >"$1.new"; mv "$1.new" "$1"; wait`)
	c := box.Serve()
	task := c.Zsh(askPassword)
	var child int
	rig.Eventually(t, func() (err error) {
		text, _ := os.ReadFile(box.Root + "/events")
		child, err = strconv.Atoi(strings.TrimSpace(string(text)))
		return err
	})
	c.Text("zsh_send", rig.Args{"task_id": task.ID, "input": "sesame", "wait": 0})
	if r := c.Poll(task.ID); r.State != "COMPLETED" || !strings.Contains(r.Output, "got 6") || strings.Contains(r.Notes, "sleep") {
		t.Errorf("got %+v", r)
	}
	waitForNotifiers(t, box, 0)
	rig.Eventually(t, func() error {
		if p, err := proc.Get(child); err == nil && p.State != proc.Zombie {
			return fmt.Errorf("the command's child %d still runs", child)
		}
		return nil
	})
	out, _ := box.Command(box.Cuemux, "doctor").Output()
	contains(t, string(out), "warning  notices", "my notifier did not end within 10s")
}

func TestDoctorSendsATestNotice(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	turnOnNotices(box, "")
	out, err := box.Command(box.Cuemux, "doctor", "--notify").Output()
	must(t, err)
	contains(t, string(out), "unused   desktop       [notify] desktop is false", "unused   tmux          no client", "ok       command")
	if events := waitForEvents(t, box, 1); events[0].Kind != "test" {
		t.Errorf("got %+v", events)
	}

	turnOnNotices(box, "echo no such topic >&2; exit 3")
	if out, err = box.Command(box.Cuemux, "doctor", "--notify").Output(); err == nil {
		t.Error("a failure gave exit status 0")
	}
	contains(t, string(out), "failed   command", "exit status 3: no such topic")
}
