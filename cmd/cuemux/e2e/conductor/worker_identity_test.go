package conductor

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// in returns the stage as a server in another project sees it.
func (s *stage) in(dir string) *stage {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		s.t.Fatal(err)
	}
	server := s.box.Command(s.box.Cuemux, "serve")
	server.Dir = dir
	return s.with(s.box.Connect(server))
}

func (s *stage) awaitFile(name string) {
	s.t.Helper()
	rig.Eventually(s.t, func() error {
		_, err := os.Stat(s.box.Root + "/" + name)
		return err
	})
}

// gate is a script that notes its start in one file, and waits for another.
func (s *stage) gate() string {
	return fmt.Sprintf("echo ran >>%s/began; until [ -e %[1]s/go ]; do sleep 0.05; done", s.box.Root)
}

// inBackground makes a call whose result does not matter, and returns a way to cancel it.
func (s *stage) inBackground(tool string, args rig.Args) (cancel func()) {
	ctx, stop := context.WithCancel(s.t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = s.Call(ctx, tool, args)
	}()
	return func() {
		stop()
		<-done
	}
}

const shellWorker = "PS1='$ ' exec bash --norc"

func TestALabelBelongsToItsProject(t *testing.T) {
	a := newStage(t, "tmux")
	b := a.in(a.box.Root + "/other")
	ours := a.spawn(rig.Args{"command": shellWorker, "label": "tests"})
	for tool, args := range map[string]rig.Args{
		"tabs_close": {"target": "tests"}, "tabs_dispatch": {"target": "tests", "text": "exit"}, "execute_command": {"pane": "tests", "command": "exit"},
	} {
		contains(t, b.Fails(tool, args), "another project's")
	}
	contains(t, b.Fails("tabs_close", rig.Args{"target": ours.Target}), "is a worker of "+a.box.Work)

	b.spawn(rig.Args{"command": shellWorker, "label": "tests", "prompt": "pwd"})
	for tool, args := range map[string]rig.Args{"tabs_dispatch": {"text": "pwd", "wait": 60}, "tabs_wait": {}, "tabs_peek": {}, "tabs_search": {"pattern": "other"}} {
		args["target"] = "tests"
		contains(t, b.Text(tool, args), `"label":"tests"`, "/other")
	}
	contains(t, a.Text("execute_command", rig.Args{"pane": "tests", "command": "pwd"}), a.box.Work)
	contains(t, b.Text("tabs_close", rig.Args{"target": "tests"}), `"closed":true,"label":"tests"`)
	equal(t, "the other project's worker", a.ask("tests", "pwd"), a.box.Work)
}

func TestAnIDFromATmuxThatHasDiedReachesNothing(t *testing.T) {
	s := newStage(t, "tmux")
	old := s.spawn(rig.Args{"command": shellWorker, "label": "fix"}).Target
	s.loseTmux("fix lost unknown")
	contains(t, fmt.Sprint(s.Try("tabs_list", nil).Extra), `lost workers: "fix"`, "resume=true")
	contains(t, s.Fails("tabs_peek", rig.Args{"target": old}), "is lost", "resume=true")
	equal(t, "the person's pane", s.shell("fix"), old)
	fresh := s.with(s.box.Serve())
	for _, server := range []*stage{s, fresh} {
		for _, target := range []string{old, "fix"} {
			for tool, args := range map[string]rig.Args{
				"tabs_dispatch": {"target": target, "text": "touch typed"}, "tabs_send_keystroke": {"target": target, "key": "x"},
				"execute_command": {"pane": target, "command": "touch typed"}, "tabs_peek": {"target": target}, "tabs_focus": {"target": target},
			} {
				contains(t, server.Fails(tool, args), "lost", "resume=true")
			}
		}
	}
	equal(t, "by its numbers", s.dispatch("", "echo mine", rig.Args{"window": 1, "tab": 1, "wait": 60}).Reply, "mine")

	fresh.spawn(rig.Args{"label": "fix", "resume": true})
	fresh.refused(old, "touch typed", "has been resumed")
	fresh.tabs()
	equal(t, "once it has been listed", fresh.ask(old, "ls"), "")

	// No worker has a part in this one.
	fresh.Text("tabs_close", rig.Args{"target": "fix"})
	s.loseTmux("")
	rig.Eventually(t, func() error {
		if s.runs("tmux: server") || s.runs("tmux") {
			return fmt.Errorf("tmux still runs")
		}
		return nil
	})
	equal(t, "the next pane", s.shell("other"), old)
	fresh.refused(old, "touch typed", "has since died")
}

func TestATurnThatTmuxCutShortIsInterrupted(t *testing.T) {
	s := newStage(t, "tmux")
	s.spawn(rig.Args{"command": "claude --transcript", "label": "cut", "prompt": "hold never"})
	s.spawn(rig.Args{"command": "codex --transcript", "label": "done", "prompt": "hello"})
	s.with(s.box.Serve()).wait(rig.Args{"target": "done"})
	waiting := make(chan string, 1)
	go func() { waiting <- s.Try("tabs_wait", rig.Args{"target": "cut", "timeout": 60}).Text }()
	s.awaitTab(s.tabs()[0].Target, "claude", "working")
	s.loseTmux("cut lost claude; done lost codex")
	contains(t, <-waiting, `"state":"lost"`, "resume=true")
	both := s.wait(rig.Args{"targets": []string{"cut", "done"}}).Tabs
	equal(t, "the wait", fmt.Sprint(both), "[{cut lost  true} {done lost answer 1 true}]")

	const interrupted = `"outcome":"interrupted"`
	contains(t, s.Text("tabs_spawn", rig.Args{"label": "cut", "resume": true}), interrupted, `"prompt":"hold never"`)
	contains(t, s.Text("tabs_wait", rig.Args{"target": "cut"}), `"contents":""`, interrupted, `"prompt":"hold never"`)
	equal(t, "a finished turn is interrupted", strings.Contains(s.Text("tabs_spawn", rig.Args{"label": "done", "resume": true}), interrupted), false)
	equal(t, "its answer", s.wait(rig.Args{"target": "done"}).Tabs[0].Contents, "answer 1")

	s.dispatch("cut", "hold again")
	s.Text("tabs_close", rig.Args{"target": "cut"})
	contains(t, s.Text("tabs_spawn", rig.Args{"label": "cut", "resume": true}), interrupted, `"prompt":"hold again"`)
}

func TestASlowCheckoutHoldsUpNoOtherProject(t *testing.T) {
	a := newStage(t, "tmux")
	a.makeRepository()
	a.sh("git clone -q . ../other; printf '#!/bin/sh\\n" + a.gate() + "' >.git/hooks/post-checkout; chmod +x .git/hooks/post-checkout")
	cancel := a.inBackground("tabs_spawn", rig.Args{"command": shellWorker, "worktree": "slow"})
	a.awaitFile("began")
	b := a.in(a.box.Root + "/other")
	b.spawn(rig.Args{"command": shellWorker, "worktree": "slow"})
	contains(t, b.Text("tabs_close", rig.Args{"target": "slow"}), "were removed")

	cancel()
	rig.Eventually(t, func() error {
		if left := a.sh("git branch; ls -A") + a.gone(); left != "* main\n.git\n.gitignore\nsub" {
			return fmt.Errorf("the cancelled start has left %q", left)
		}
		return nil
	})
}

func TestAStartThatIsCutOffAndRepeatedGivesOneWorker(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"cancelled in setup", "killed in setup", "killed in the checkout"} {
		t.Run(step, func(t *testing.T) {
			s := newStage(t, "tmux")
			s.makeRepository()
			args := rig.Args{"command": shellWorker, "worktree": "fix", "setup": s.gate()}
			if step == "killed in the checkout" {
				delete(args, "setup")
				s.sh("printf '#!/bin/sh\\n" + s.gate() + "' >.git/hooks/post-checkout; chmod +x .git/hooks/post-checkout")
			}
			first := s.with(s.box.Serve())
			cancel := first.inBackground("tabs_spawn", args)
			if s.awaitFile("began"); step != "cancelled in setup" {
				first.Kill()
			}
			cancel()
			equal(t, "what is left", s.gone(), "fix closed unknown fix")
			if args["setup"] != nil {
				contains(t, s.with(s.box.Serve("--max-wait", "2")).Fails("tabs_spawn", args), "still runs")
				equal(t, "set-ups", readFile(t, s.box.Root+"/began"), "ran\n")
			}
			s.box.Write(s.box.Root+"/go", "")
			equal(t, "the label", s.spawn(args).Label, "fix")
			equal(t, "tabs", len(s.tabs()), 1)
			contains(t, s.Text("tabs_close", rig.Args{"target": "fix"}), "were removed")
		})
	}
}

// tmux's own hook stops the server at the moment that the tab opens.
func TestATabThatWasNeverRecordedIsClosedOrReplaced(t *testing.T) {
	s := newStage(t, "tmux")
	s.spawn(rig.Args{"command": shellWorker, "label": "first"})
	for _, tool := range []string{"tabs_close", "tabs_spawn"} {
		s.box.Tmux("set-hook", "-g", "after-new-window", "run-shell '"+s.gate()+"'")
		args, server := rig.Args{"command": shellWorker, "label": "half"}, s.with(s.box.Serve())
		cancel := server.inBackground("tabs_spawn", args)
		s.awaitFile("began")
		server.Kill()
		cancel()
		s.box.Tmux("set-hook", "-gu", "after-new-window")
		equal(t, "tabs", len(s.tabs()), 2)
		if s.sh("rm ../began"); tool == "tabs_close" {
			args = rig.Args{"target": "half"}
		}
		s.Text(tool, args)
	}
	s.box.Write(s.box.Root+"/go", "")
	equal(t, "tabs and reply", fmt.Sprint(len(s.tabs()), " ", s.ask("half", "echo one")), "2 one")
}

func TestAStartDuringWhichTmuxDiesIsAnError(t *testing.T) {
	s := newStage(t, "tmux")
	contains(t, s.Fails("tabs_spawn", rig.Args{"command": "tmux -S " + s.box.Socket + " kill-server; exec claude", "label": "fix"}), "is lost", "resume")
}

func TestWorkersFollowARenamedProject(t *testing.T) {
	s := newStage(t, "tmux")
	s.makeRepository()
	for _, name := range []string{"one", "two"} {
		s.spawn(rig.Args{"command": shellWorker, "worktree": name})
		s.ask(name, "touch "+name+"; git add .; git commit -qm "+name)
	}
	moved := s.box.Root + "/moved"
	if err := os.Rename(s.box.Work, moved); err != nil {
		t.Fatal(err)
	}
	contains(t, s.Text("tabs_close", rig.Args{"target": "one"}), "was kept", "no longer at")
	for _, name := range []string{"one", "two"} {
		contains(t, s.in(moved).Text("tabs_close", rig.Args{"target": name, "merge": true}), "the worktree and the branch were removed")
		equal(t, name+" has landed", exists(moved+"/"+name), true)
	}
}
