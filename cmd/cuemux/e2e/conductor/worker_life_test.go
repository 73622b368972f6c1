package conductor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/proc"
)

// gone returns the workers without a tab, each as its label, state, runtime and branch.
func (s *stage) gone() string {
	s.t.Helper()
	var found []string
	for _, w := range rig.Decode[[]struct{ Label, State, Runtime, Branch string }](s.t, s.Text("tabs_list", rig.Args{"all": true})) {
		if w.State == "lost" || w.State == "closed" {
			found = append(found, strings.TrimSpace(fmt.Sprint(w.Label, " ", w.State, " ", w.Runtime, " ", w.Branch)))
		}
	}
	slices.Sort(found)
	return strings.Join(found, "; ")
}

func (s *stage) loseTmux(want string) {
	s.t.Helper()
	s.box.Tmux("kill-server")
	rig.Eventually(s.t, func() error {
		if got := s.gone(); got != want {
			return fmt.Errorf("the workers that are gone: %q, want %q", got, want)
		}
		return nil
	})
}

func (s *stage) runs(name string) bool {
	return slices.ContainsFunc(s.box.Processes(), func(p proc.Process) bool { return p.Name == name })
}

func TestLostWorkersComeBackWithTheirConversations(t *testing.T) {
	s := newStage(t, "tmux")
	s.makeRepository()
	s.spawn(rig.Args{"command": "claude --transcript", "worktree": "fix", "prompt": "run echo work >new"})
	s.spawn(rig.Args{"command": "cd . && codex --transcript 2>/dev/null", "label": "codex", "cwd": "sub", "prompt": "hello"})
	s.wait(rig.Args{"targets": []string{"fix", "codex"}, "all": true})
	// This one is lost before its first answer.
	s.spawn(rig.Args{"command": "gemini --transcript", "prompt": "hold never"})
	contains(t, s.Fails("tabs_spawn", rig.Args{"label": "fix", "resume": true}), "still has its tab")

	s.loseTmux("codex lost codex; fix lost claude fix; gemini lost gemini")
	equal(t, "tabs without all", len(s.tabs()), 0)
	contains(t, s.sh(s.box.Cuemux+" tabs"), "lost", "1 uncommitted")
	contains(t, s.Fails("tabs_spawn", rig.Args{"label": "fox", "resume": true}), "no worker", "fix, codex, gemini")
	s = s.with(s.box.Serve())
	for label, folder := range map[string]string{"fix": "/.cuemux/fix", "codex": "/sub", "gemini": ""} {
		tab := s.spawn(rig.Args{"label": label, "resume": true, "prompt": "go on"})
		equal(t, label, tab.Cwd+" "+s.wait(rig.Args{"target": label}).Tabs[0].Contents, s.box.Work+folder+" answer 2")
	}
	equal(t, "gone", s.gone(), "")
	equal(t, "the work", s.sh("cat .cuemux/fix/new"), "work")
}

func TestAClosedWorkerComesBackInANewWorktree(t *testing.T) {
	s := newStage(t, "tmux")
	s.makeRepository()
	s.spawn(rig.Args{"command": "claude --transcript", "worktree": "fix"})
	s.ask("fix", "one")
	s.dispatch("fix", "/clear")
	s.ask("fix", "run echo work >new; git add new; git commit -qm work")
	contains(t, s.Text("tabs_close", rig.Args{"target": "fix"}), "worktree was removed")
	equal(t, "gone", s.gone(), "")
	tab := s.spawn(rig.Args{"label": "fix", "resume": true})
	equal(t, "the work and the answer", readFile(t, tab.Worktree+"/new")+s.ask("fix", "more"), "work\nanswer 2")
}

func TestALostWorkersWorktreeIsTakenOverOrClosed(t *testing.T) {
	s := newStage(t, "tmux")
	s.makeRepository()
	first := s.spawn(rig.Args{"command": "API_KEY=s3cret-s3cret claude", "worktree": "kept"})
	s.spawn(rig.Args{"command": "claude 'fix the bug'", "worktree": "empty"})
	s.sh("echo work >.cuemux/kept/new")
	contains(t, s.Fails("tabs_spawn", rig.Args{"command": "codex", "worktree": "kept"}), "already checked out for "+first.Target)
	s.loseTmux("empty lost claude empty; kept lost claude kept")

	equal(t, "files with the secret", s.sh("grep -rl s3cret "+s.box.State+" || true"), "")
	contains(t, s.Fails("tabs_spawn", rig.Args{"label": "kept", "resume": true}), "secret; give command")
	contains(t, s.Fails("tabs_spawn", rig.Args{"label": "empty", "resume": true}), "would be repeated")
	again := s.Try("tabs_spawn", rig.Args{"command": "codex", "worktree": "kept"})
	contains(t, fmt.Sprint(again), first.Worktree+`"`, "as it was left: 1 uncommitted")
	contains(t, s.Text("tabs_close", rig.Args{"target": "empty"}), "had no work")
	equal(t, "gone", s.gone(), "")
}

func TestSetupPreparesTheWorktreeOrHoldsTheWorkerBack(t *testing.T) {
	s := newStage(t, "tmux")
	s.makeRepository()
	s.sh("echo deps >>.gitignore; echo .env >.worktreeinclude; git add .; git commit -qm more; echo key >.env; mkdir deps; touch deps/a")
	spawn := func(setup string) string {
		return fmt.Sprint(s.Try("tabs_spawn", rig.Args{"command": "claude", "worktree": "fix", "setup": setup, "prompt": "hello"}))
	}
	contains(t, spawn("cat .env; exit 3"), "setup exited with 3", "was not started", `\nkey`)
	equal(t, "gone", s.gone(), "fix closed unknown fix")
	equal(t, "an agent runs", s.runs("claude"), false)
	if started := spawn("mkdir deps; touch deps/b"); strings.Contains(started, "lacks") || !strings.Contains(started, `"verified":true`) {
		t.Error(started)
	}
	contains(t, s.Text("tabs_close", rig.Args{"target": "fix"}), "ignored files (deps/)", "discardIgnored=true")
	contains(t, s.Text("tabs_close", rig.Args{"target": "fix", "discardIgnored": true}), "were removed")
	contains(t, spawn(""), "lacks the ignored deps/")
}

func TestCloseStopsWhatLeftTheTerminal(t *testing.T) {
	s := newStage(t, "tmux")
	// Claude runs each command in a session of its own. The second process is left an orphan.
	const detach = `python3 -c 'import os, sys; os.setsid(); os.execvp(sys.argv[1], sys.argv[1:])'`
	s.spawn(rig.Args{"command": "claude", "prompt": "run (" + detach + " tail -f /dev/null >/dev/null 2>&1 &); " + detach + " sleep 1000"})
	rig.Eventually(t, func() error {
		if !s.runs("sleep") || !s.runs("tail") {
			return fmt.Errorf("not both run: %v", s.box.Processes())
		}
		return nil
	})
	closed := s.Text("tabs_close", rig.Args{"target": "claude"})
	equal(t, "the command survives", s.runs("sleep"), false)
	if s.runs("tail") && !strings.Contains(closed, "still running: tail (pid") {
		t.Errorf("the orphan is not named: %s", closed)
	}
}

func TestCodexWorksWithoutItsDaemonOrIsInterrupted(t *testing.T) {
	s := newStage(t, "tmux")
	s.spawn(rig.Args{"command": "MODE=a codex --swallow 0"})
	contains(t, s.ask("codex", "run ps -o args= -p $PPID"), "codex --no-daemon --swallow 0")

	s.box.Write(s.box.Home+"/.config/cuemux/agents.toml", "[agents.codex]\nno_daemon = ''\n")
	a, command := s.newAgent("codex")
	tab := s.spawn(rig.Args{"command": command, "prompt": "hold never"})
	equal(t, "the reason", s.Text("tabs_close", rig.Args{"target": tab.Target}), `{"closed":true,"label":"codex-2","reason":"`+tab.Target+` is closed"}`)
	a.saw("interrupted", "")
}

func TestAWorkerHasThePersonsPathAndAliases(t *testing.T) {
	s := newStage(t, "tmux")
	s.box.Setenv("SHELL", rig.Need(t, "zsh"))
	s.box.Write(s.box.Home+"/.zshrc", "export FROM_RC=yes\nalias my-agent='FROM_ALIAS=too claude --transcript'\n")
	s = s.with(s.box.Serve())
	s.spawn(rig.Args{"command": "my-agent"})
	equal(t, "reply", s.ask("my-agent", "run echo $FROM_RC $FROM_ALIAS $CUEMUX_DEFINITIONS"), "ran\nyes too")
	s.Text("tabs_close", rig.Args{"target": "my-agent"})
	s.spawn(rig.Args{"label": "my-agent", "resume": true})
	equal(t, "resumed", s.ask("my-agent", "hello"), "answer 2")
}
