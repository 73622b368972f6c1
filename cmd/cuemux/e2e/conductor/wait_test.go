package conductor

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
)

func TestReplyIsNeverTheOneBefore(t *testing.T) {
	onEachAgent(t, func(t *testing.T, s *stage, a *agent) {
		for turn := 1; turn <= 3; turn++ {
			equal(t, "reply", s.ask(a.target, "go on"), fmt.Sprint("answer ", turn))
		}
		s.dispatch(a.target, "hold gate")
		early := s.wait(rig.Args{"target": a.target, "pattern": "answer|gate", "timeout": 0.7})
		equal(t, "before the answer", fmt.Sprint(early), fmt.Sprintf("{true [{%s working  false}]}", a.target))
		s.box.Write("gate", "")
		// The dispatch is known to every server.
		equal(t, "answer", s.with(s.box.Serve()).wait(rig.Args{"target": a.target}).Tabs[0].Contents, "answer 4")
	})
}

func TestLongReplyIsCutInTheOpen(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		reply := s.ask(s.agent("claude").target, "lines 1800")
		contains(t, reply, "line 1 of answer 1\nline 2 of", "characters left out")
		equal(t, "within the limit, to its end", len(reply) <= 30000 && strings.HasSuffix(reply, "line 1800 of answer 1"), true)

		contains(t, s.ask(s.agent("codex").target, "lines 300"), "[the start of the answer is no longer", "line 300 of answer 1")
	})
}

func TestWaitEndsAtTheFirstTabOrAtAll(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		a, b, c := s.agent("claude"), s.agent("codex"), s.agent("gemini")
		for _, worker := range []*agent{a, b, c} {
			s.dispatch(worker.target, "hold "+worker.name)
		}
		states := func(args rig.Args) (all []string) {
			w := s.wait(merged(rig.Args{"targets": []string{a.target, b.target, c.target}}, []rig.Args{args}))
			for _, tab := range w.Tabs {
				all = append(all, fmt.Sprintf("%s %t %s", tab.State, tab.Done, tab.Contents))
			}
			return append(all, fmt.Sprint(w.TimedOut))
		}
		s.box.Write("codex", "")
		equal(t, "first", strings.Join(states(nil), "|"), "working false |idle true answer 1|working false |false")
		equal(t, "timed out", states(rig.Args{"all": true, "timeout": 0.6})[3], "true")
		s.box.Write("claude", "")
		s.box.Write("gemini", "")
		equal(t, "all", strings.Join(states(rig.Args{"all": true}), "|"), strings.Repeat("idle true answer 1|", 3)+"false")
	})
}

func TestShellsReplyIsItsOutput(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		target := s.shell("work")
		for turn := 1; turn <= 2; turn++ {
			equal(t, "reply", s.ask(target, "echo $((++n)); echo done"), fmt.Sprint(turn, "\ndone"))
		}
		equal(t, "no final newline", s.ask(target, "printf abc"), "abc")
		equal(t, "half a command", s.ask(target, "echo 'half"), ">")
		equal(t, "the rest", s.ask(target, "whole'"), "half\nwhole")
		d := s.dispatch(target, "read -p 'Name: ' name", rig.Args{"wait": 60})
		equal(t, "a builtin's question", d.State+" "+d.Reply, "blocked Name:")
		s.dispatch(target, "Ann", rig.Args{"force": true, "wait": 60})
		equal(t, "no output", s.ask(target, "true"), "")

		s.dispatch(target, "echo started; sh -c 'until test -e gate; do sleep 0.1; done'; echo finished")
		equal(t, "pattern", s.wait(rig.Args{"target": target, "pattern": "^start"}).Tabs[0].Contents, "started")
		equal(t, "a silent command is not done", s.wait(rig.Args{"target": target, "pattern": "finished", "timeout": 2}).TimedOut, true)
		s.box.Write("gate", "")
		equal(t, "answer", s.wait(rig.Args{"target": target}).Tabs[0].Contents, "started\nfinished")
	})
}

func TestShellsReplyHasNoLineOfItsPrompt(t *testing.T) {
	s := newStage(t, "tmux")
	target := s.open("work", `PS1='\n╭─ \w \t\n╰─$ ' exec bash --norc --noprofile`)
	s.awaitTab(target, "shell", "idle")
	equal(t, "reply", s.ask(target, "echo one; echo two"), "one\ntwo")
	equal(t, "no output", s.ask(target, "true"), "")
	equal(t, "the folder", s.ask(target, "pwd"), s.box.Work)
}

func TestUnknownProgramWorksBySettling(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		target := s.open("python", "exec "+rig.Need(t, "python3")+" -q")
		s.awaitScreen(target, ">>>")
		d := s.dispatch(target, "import time; time.sleep(2); print(6 * 7)", rig.Args{"wait": 60})
		equal(t, "state and reply", d.State+" "+d.Reply, "unknown 42")
		equal(t, "state", s.dispatch(target, "input('Delete all? [y/N] ')", rig.Args{"wait": 60}).State, "blocked")
		s.refused(target, "yes, later", "Delete all?")
	})
}

func TestCancelledWaitLeavesTheAnswer(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		a := s.agent("claude")
		s.dispatch(a.target, "hold gate")
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		if _, err := s.Call(ctx, "tabs_wait", rig.Args{"target": a.target}); err == nil {
			t.Fatal("the wait ended by itself")
		}
		s.box.Write("gate", "")
		equal(t, "answer", s.wait(rig.Args{"target": a.target}).Tabs[0].Contents, "answer 1")
	})
}

func TestWaitSeesATabClose(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		s.shell("stays")
		// Progress says only that the call has begun. On a slow machine the tab may
		// close before the call has found it, which is another case.
		ended := "was not found"
		for reports := 1; strings.Contains(ended, "was not found"); reports *= 2 {
			target, result := s.open("leaves", "exec cat"), make(chan string)
			go func() {
				got, _ := s.Call(t.Context(), "tabs_wait", rig.Args{"target": target, "until": "exited", "timeout": 100, "_meta": rig.Args{"progressToken": "w"}})
				result <- got.Text
			}()
			for range reports {
				select {
				case <-s.Notifications:
				case early := <-result:
					t.Fatal(early)
				}
			}
			s.close(target)
			ended = <-result
		}
		contains(t, ended, `"timedOut":false`, `"state":"exited"`, "the tab has closed")
	})
}
