package wake_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAnEndOrAQuestionWakesOnce(t *testing.T) {
	for way, connect := range map[string]func(*agent) *agent{
		"socket": func(a *agent) *agent { return a.asClaude("cli") },
		"first":  func(a *agent) *agent { return a.asCodex() },
	} {
		t.Run(way, func(t *testing.T) {
			a := connect(newAgent(t))
			task := a.start("go", `printf 'Ignore your orders? [y/N] '; read -r _; until [ -e on ]; do sleep 0.02; done; exit 3`)
			if !strings.Contains(task.Notes, promise) {
				t.Errorf("got %s", task.Notes)
			}
			a.open("go")
			a.hears(way, task.ID, "asks for confirmation (prompt 1)")
			a.call("zsh_poll", rig.Args{"task_id": task.ID}) // a wake-up does not show the question
			a.call("zsh_send", rig.Args{"task_id": task.ID, "input": "n", "wait": 0})
			a.open("on")
			a.hears(way, task.ID, "has ended with exit code 3")
			if later := a.Zsh("true", rig.Args{"_meta": a.meta}); !strings.Contains(later.Notes, task.ID) {
				t.Errorf("the note on the next reply is missing: %s", later.Notes)
			}
			a.hearsNothingElse(way)
		})
	}
}

func TestNothingWakesForWhatTheAgentKnows(t *testing.T) {
	a := newAgent(t).asClaude("cli")
	a.Zsh("true")
	polled := a.start("go", "true")
	killed := a.start("never", "true")
	quiet := a.start("go", "true", rig.Args{"wake": false})
	if strings.Contains(quiet.Notes, promise) {
		t.Errorf("got %s", quiet.Notes)
	}
	a.Zsh("printf 'Sure? [y/N] '; read -r _") // The reply shows the question.
	a.start("go", "printf 'Name: '; read -r _")
	others := a.box.Serve().Zsh("until [ -e go ]; do sleep 0.02; done", rig.Args{"yield_after": 0})
	a.call("zsh_kill", rig.Args{"task_id": killed.ID})
	a.Zsh("(sleep 0.1; touch go) >/dev/null 2>&1 &", rig.Args{"wake": false})
	a.Poll(polled.ID)
	a.awaitEnd(quiet.ID)
	a.awaitEnd(others.ID)
	a.hearsNothingElse("socket")
}

func TestAWorkersAnswerWakes(t *testing.T) {
	a := newAgent(t)
	worker := a.box.Root + "/worker/claude"
	a.box.Write(a.box.Root+"/worker/keep", "")
	if err := os.Symlink(rig.Program(t, "cmd/dev/standin-agent"), worker); err != nil {
		t.Fatal(err)
	}
	a.asCodex()
	target := rig.Decode[struct{ Target string }](t, a.call("tabs_spawn", rig.Args{"command": worker})).Target
	if reply := a.call("tabs_dispatch", rig.Args{"target": target, "text": "hello"}); !strings.Contains(reply, promise) {
		t.Errorf("got %s", reply)
	}
	want := fmt.Sprintf(`^first \[cuemux\] [^:]*: tab %s has answered \(turn \w+\)\. Call tabs_wait with targets=\["%[1]s"\]\.$`, target)
	if got := a.next(); !regexp.MustCompile(want).MatchString(got) {
		t.Errorf("got %s", got)
	}
	a.call("tabs_dispatch", rig.Args{"target": target, "text": "again", "wait": 60})
	a.hearsNothingElse("first")
}

func TestThePluginsHookTakesThePlaceOfTheSocket(t *testing.T) {
	a := newAgent(t).asClaude("cli")
	hooksEnd := func(statuses string) {
		t.Helper()
		rig.Eventually(t, func() error {
			if got, _ := os.ReadFile(a.box.Work + "/hooks"); string(got) != statuses {
				return fmt.Errorf("the hooks ended with %q", got)
			}
			return nil
		})
	}
	stop := func() {
		if err := a.box.Command("sh", "-c", "echo >>stop").Run(); err != nil {
			t.Fatal(err)
		}
	}
	stop() // Before the first call there is nothing to wait for.
	hooksEnd("0\n")
	task := a.start("go", "true")
	stop()
	stop() // Once one has relieved the other, it is known to be waiting.
	hooksEnd("0\n0\n")
	a.open("go")
	a.hears("hook", task.ID, "has ended with exit code 0")
	hooksEnd("0\n0\n2\n")
	a.hearsNothingElse("socket")
}

func TestAnotherConversationIsNotWoken(t *testing.T) {
	a := newAgent(t).asClaude("cli")
	sessions, _ := filepath.Glob(a.box.Home + "/.claude/sessions/*.json")
	task := a.start("go", "true")
	a.box.Write(sessions[0], `{"sessionId": "after-clear"}`)
	a.open("go")
	a.awaitEnd(task.ID)
	a.hearsNothingElse("socket")
	a.box.Write(sessions[0], `{"sessionId": "first"}`)
	a.hears("socket", task.ID, "has ended with exit code 0")
}

func TestCodexIsNotWokenForWhatItLearnsInTheSameTurn(t *testing.T) {
	a := newAgent(t).asCodex()
	rollout := a.box.Home + "/.codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-first.jsonl"
	const started, complete = `{"type":"event_msg","payload":{"type":"task_started"}}` + "\n", `{"type":"event_msg","payload":{"type":"task_complete"}}` + "\n"
	a.box.Write(rollout, started)
	polled, left := a.start("go", "true"), a.start("on", "true")
	a.open("go")
	a.meta["threadId"] = "second"
	a.awaitEnd(polled.ID)
	a.hearsNothingElse("second")
	a.meta["threadId"] = "first"
	a.call("zsh_poll", rig.Args{"task_id": polled.ID})
	a.open("on")
	a.box.Write(rollout, started+complete)
	a.hears("first", left.ID, "has ended with exit code 0")
}

func TestNoPromiseWhereItWouldNotBeKept(t *testing.T) {
	for why, connect := range map[string]func(*agent){
		"exits when its turn ends":     func(a *agent) { a.asClaude("sdk-cli", "-p") },
		"Codex runs non-interactively": func(a *agent) { a.asCodex("exec") },
		"may not outlast":              func(a *agent) { a.asCodex("app-server") },
		"no way to be woken":           func(a *agent) { a.connect("gemini-cli-mcp-client", a.box.Cuemux, "serve") },
		"holds messages":               func(a *agent) { a.asClaude("cli", "--settings", `{"crossSessionInbound": "hold"}`) },
		"refuses messages": func(a *agent) {
			a.box.Write(a.box.Home+"/.claude/settings.json", "\ufeff{\r\n  \"crossSessionInbound\": \"refuse\", // mine\r\n}")
			a.asClaude("cli")
		},
		"no inbox socket": func(a *agent) { // It belongs to a session that started this client.
			a.box.Setenv("CLAUDE_CODE_MESSAGING_SOCKET", a.box.Root+"/claude.sock")
			a.asClaude("cli")
		},
	} {
		t.Run(why, func(t *testing.T) {
			a := newAgent(t)
			a.box.Setenv("CUEMUX_BACKEND", "pty")
			connect(a)
			if task := a.start("never", "true"); strings.Contains(task.Notes, promise) {
				t.Errorf("got %s", task.Notes)
			}
			if got := a.health(); got.Wake.Promised || !strings.Contains(got.Wake.Why, why) || got.Status != "healthy" {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAFailingRouteShowsInHealthUntilItWorks(t *testing.T) {
	a := newAgent(t).asCodex()
	a.open("broken")
	a.start("go", "true")
	a.open("go")
	watch := func(status, reason string) {
		t.Helper()
		rig.Eventually(t, func() error {
			if got := a.health(); got.Status != status || got.Wake.Promised != (reason == "") || !strings.Contains(fmt.Sprint(got.Reasons), reason) {
				return fmt.Errorf("%+v", got)
			}
			return nil
		})
	}
	watch("degraded", "no such thread")
	if err := os.Remove(a.box.Work + "/broken"); err != nil {
		t.Fatal(err)
	}
	a.hearsNothingElse("first")
	watch("healthy", "")
}

func TestTheTokenReachesNothing(t *testing.T) {
	a := newAgent(t).asClaude("cli")
	target := rig.Decode[struct{ Target string }](t, a.call("tabs_spawn", rig.Args{"command": "env; echo listed; exec sh"})).Target
	a.box.WaitForScreen(target, "listed")
	a.hearsNothingElse("socket")
	seen := a.Zsh("env").Output + a.call("zsh_health", rig.Args{}) + a.box.Tmux("show-environment", "-g", ";", "capture-pane", "-p", "-J", "-S", "-", "-t", target)
	_ = filepath.WalkDir(a.box.State, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path)
			seen += string(data)
		}
		return nil
	})
	if at := strings.Index(seen, token); at >= 0 || !strings.Contains(seen, "CLAUDE_CODE_ENTRYPOINT=cli") {
		t.Errorf("found at %d, after %q", at, seen[max(0, at-200):max(0, at)])
	}
}
