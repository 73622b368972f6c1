package conductor

import (
	"regexp"
	"testing"

	"cuemux/cmd/internal/rig"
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
