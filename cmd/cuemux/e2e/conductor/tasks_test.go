package conductor

import (
	"cmp"
	"fmt"
	"regexp"
	"testing"

	"cuemux/cmd/dev/rig"
)

func (s *stage) task(args rig.Args) string {
	s.t.Helper()
	return regexp.MustCompile(`task_id=(\w+)`).FindStringSubmatch(s.Text("zsh", args))[1]
}

func TestTaskIsATabUntilItEnds(t *testing.T) {
	s := newStage(t, "tmux")
	s.task(rig.Args{"command": "true", "yield_after": 60})
	a, command := s.newAgent("claude")
	id := s.task(rig.Args{"command": command, "pty": true, "background": true, "wait_for": "shortcuts"})
	person := s.shell("later, but first")
	tabs := s.tabs()
	equal(t, "tabs, without the dashboard, the spare and the finished task", len(tabs), 2)
	equal(t, "the first", tabs[0].Target, person)
	s.awaitTab(tabs[1].Target, "claude", "idle")

	equal(t, "reply", s.ask(id, "one\ntwo"), "answer 1")
	equal(t, "state", s.dispatch(id, "/quit", rig.Args{"wait": 60}).State, "exited")
	s.refused(id, "hello", "has exited")
	a.saw("message", "one\ntwo")
}

func TestTaskWithoutATerminalTakesADispatch(t *testing.T) {
	s := newStage(t, "tmux")
	id := s.task(rig.Args{"command": `echo ready; read line; echo "got $line"`, "wait_for": "ready"})
	s.Text("tabs_dispatch", rig.Args{"target": id, "text": "a line"})
	contains(t, s.Text("zsh_poll", rig.Args{"task_id": id, "wait": 60, "wait_for": "got.*"}), "got a line")
}

func TestEveryToolGivesATaskTheSameState(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		client := box.Serve()
		task := client.Zsh("printf 'Name: '; read name; exit 3")
		for _, id := range []string{task.ID, task.ID[:5], cmp.Or(task.Fields["pane"], task.ID)} {
			for _, tool := range []string{"tabs_wait", "tabs_peek"} {
				contains(t, client.Text(tool, rig.Args{"target": id}), `"state":"blocked"`, `"status":"running","waiting":"input"`)
			}
		}
		if task.Fields["pane"] != "" {
			contains(t, client.Text("tabs_list", nil), `"state":"blocked"`)
		}
		client.Text("tabs_dispatch", rig.Args{"target": task.ID[:5], "text": "Ada"})
		contains(t, client.Text("tabs_wait", rig.Args{"target": task.ID, "until": "exited"}), `"state":"exited"`, `"status":"completed","exitCode":3`)
	})
}

func TestOneWaitMixesTasksAndTabs(t *testing.T) {
	s := newStage(t, "tmux")
	a := s.agent("claude")
	s.dispatch(a.target, "hold agent")
	id := s.task(rig.Args{"command": "until [ -e task ]; do sleep 0.02; done", "yield_after": 0})
	done := func(all bool) string {
		tabs := s.wait(rig.Args{"targets": []string{a.target, id}, "all": all}).Tabs
		return fmt.Sprint(tabs[0].Done, tabs[1].Done)
	}
	s.box.Write("task", "")
	equal(t, "the first", done(false), "false true")
	s.box.Write("agent", "")
	equal(t, "all", done(true), "true true")
}
