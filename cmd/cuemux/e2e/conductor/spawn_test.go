package conductor

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/proc"
)

type spawned struct {
	tabEntry
	Worktree, Contents string
	Dispatch           dispatched
}

func (s *stage) spawn(args ...rig.Args) spawned {
	s.t.Helper()
	return rig.Decode[spawned](s.t, s.Text("tabs_spawn", merged(rig.Args{"backend": s.backend}, args)))
}

func (s *stage) sh(script string) string {
	s.t.Helper()
	out, err := s.box.Command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s *stage) makeRepository() {
	s.sh(`git config --global user.name Test; git config --global user.email test@example.com; git init -qb main
		echo .env >.gitignore; mkdir sub; touch sub/file; git add .; git commit -qm first`)
}

func TestThreeWorkersInWorktrees(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		s.makeRepository()
		person := s.shell("person")
		tasks := map[string]string{
			"claude": "run echo fix >fix; git add fix; git commit -qm fix; git branch --show-current",
			"codex":  "ask",
			"gemini": "hold " + s.box.Root + "/gate",
		}
		var calls sync.WaitGroup
		for name, task := range tasks {
			calls.Go(func() {
				tab := s.spawn(rig.Args{"command": name, "label": name, "worktree": "job/" + name, "prompt": task})
				if tab.Runtime != name || !tab.Dispatch.Verified || tab.Worktree != s.box.Work+"/.cuemux/job-"+name {
					t.Errorf("%+v", tab)
				}
			})
		}
		calls.Wait()
		equal(t, "in front", s.focused(), person)
		equal(t, "the person's numbers", fmt.Sprint(s.tab(person).Window, s.tab(person).Tab), "1 1")
		equal(t, "the repository's status", s.sh("git status --porcelain"), "")

		equal(t, "claude", s.wait(rig.Args{"targets": []string{"gemini", "claude"}}).Tabs[1].Contents, "ran\njob/claude")
		equal(t, "codex", s.wait(rig.Args{"targets": []string{"gemini", "codex"}}).Tabs[1].State, "blocked")
		s.Text("tabs_send_keystroke", rig.Args{"target": "codex", "key": "1"})
		s.box.Write(s.box.Root+"/gate", "")
		both := s.wait(rig.Args{"targets": []string{"gemini", "codex"}, "all": true})
		equal(t, "answers", both.Tabs[0].Contents+", "+both.Tabs[1].Contents, "answer 1, the command was approved")

		contains(t, s.Text("tabs_close", rig.Args{"target": "claude"}), "the branch job/claude stays")
		contains(t, s.Text("tabs_close", rig.Args{"target": "codex"}), "had no work")
		contains(t, s.with(s.box.Serve()).Text("tabs_close", rig.Args{"target": "gemini"}), `"closed":true`)
		equal(t, "branches", s.sh("git branch --format '%(refname:short) %(subject)'"), "job/claude fix\nmain first")
		equal(t, "worktrees are left", exists(s.box.Work+"/.cuemux"), false)
		equal(t, "tabs", len(s.tabs()), 1)
		contains(t, s.Fails("tabs_close", rig.Args{"target": person}), `"closed":false`, "did not make")
	})
}

func TestCloseKeepsWorkThatExistsNowhereElse(t *testing.T) {
	for name, work := range map[string]string{
		"untracked": "echo work >new",
		"edited":    "echo work >file",
		"ignored":   "echo work >.env",
		"hidden":    "git update-index --assume-unchanged file; echo work >file",
		"detached":  "git checkout -q --detach; echo work >file; git commit -qam work",
		"on-hangup": "trap 'sleep 0.3; echo work >file; exit' HUP",
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, "tmux")
			s.makeRepository()
			tab := s.spawn(rig.Args{"command": work + "; PS1='$ ' sh; read x", "worktree": name, "cwd": "sub"})
			equal(t, "label and folder", tab.Label+" "+tab.Cwd, name+" "+tab.Worktree+"/sub")
			contains(t, s.Text("tabs_close", rig.Args{"target": name}), tab.Worktree+" was kept")
			equal(t, "the work", s.sh("cd "+tab.Cwd+"; cat $(ls -A)"), "work")
		})
	}
}

func TestCloseEndsAWorkerThatIgnoresTheHangUp(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		s.Text("tabs_close", rig.Args{"target": s.spawn(rig.Args{"command": "trap '' HUP; sleep 1000 & exec claude"}).Target})
		equal(t, "sleep survives", slices.ContainsFunc(s.box.Processes(), func(p proc.Process) bool { return p.Name == "sleep" }), false)
	})
}

func TestWorkerGetsTheCallersEnvironmentInPrivate(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		s.box.Setenv("FLAVOUR", "old")
		s.shell("person")
		const secret = "s3cret 'key'\n$HOME"
		for name, value := range map[string]string{"FLAVOUR": "new", "API_KEY": secret, "CLAUDECODE": "1", "TMUX_PANE": "%99"} {
			s.box.Setenv(name, value)
		}
		s = s.with(s.box.Serve())
		tab := s.spawn(rig.Args{"command": "claude", "label": "#{pane_id} it's;"})
		equal(t, "label", tab.Label, "#{pane_id} it's;")
		equal(t, "reply", s.ask(tab.Label, `run echo "$FLAVOUR,$API_KEY,$CLAUDECODE"; test "$TMUX_PANE" != %99 || echo stale`), "ran\nnew,"+secret+",")

		for _, p := range s.box.Processes() {
			equal(t, "the key is in the arguments of "+p.Name, strings.Contains(fmt.Sprint(proc.Args(p.PID)), "s3cret"), false)
		}
		environment, _ := s.box.TryTmux("show-environment", "-g")
		equal(t, "the key is in tmux", strings.Contains(environment, "s3cret"), false)
		_ = filepath.WalkDir(s.box.State, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				equal(t, "the key is in "+path, strings.Contains(readFile(t, path), "s3cret"), false)
			}
			return nil
		})
	})
}

func TestTrustDialogIsReportedAndNotAnswered(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		a, command := s.newAgent("codex", "--trust")
		tab := s.spawn(rig.Args{"command": command, "prompt": "hello"})
		equal(t, "state and tier", tab.State+" "+tab.Dispatch.TierUsed, "blocked refused")
		contains(t, tab.Contents, "Trust this folder?")
		a.saw("key")
		a.saw("approved")
	})
}

func TestWorkerThatFailsLeavesItsLastWords(t *testing.T) {
	s := newStage(t, "tmux")
	s.box.Write(s.box.Home+"/.tmux.conf", "set -g destroy-unattached on\nset -g base-index 1\nset -g default-command false\n")
	tab := s.spawn(rig.Args{"command": "TOKEN=1 no-such-agent", "prompt": "hello"})
	equal(t, "label and state", tab.Label+" "+tab.State, "no-such-agent exited")
	contains(t, tab.Contents, "not found")
	s.refused(tab.Target, "hello", "has exited", rig.Args{"force": true})
	equal(t, "the next label", s.spawn(rig.Args{"command": "no-such-agent"}).Label, "no-such-agent-2")
	equal(t, "sessions", s.box.Tmux("list-sessions", "-F", "#S #{session_windows}"), "cuemux-work-workers 2")
	s.Text("tabs_close", rig.Args{"target": tab.Target})
}

func TestBadSpawnLeavesNothingBehind(t *testing.T) {
	s := newStage(t, "tmux")
	s.shell("taken")
	fails := func(words string, args rig.Args) {
		t.Helper()
		contains(t, s.Fails("tabs_spawn", merged(rig.Args{"command": "claude"}, []rig.Args{args})), words)
	}
	fails("git repository", rig.Args{"worktree": "x"})
	s.makeRepository()
	fails("command must be", rig.Args{"command": " "})
	fails("does not exist", rig.Args{"cwd": "missing"})
	fails("already labelled", rig.Args{"label": "taken", "worktree": "x"})
	fails("control character", rig.Args{"prompt": "\x1b", "worktree": "x"})
	fails("valid branch name", rig.Args{"worktree": "../out"})
	fails("valid branch name", rig.Args{"worktree": "-f"})
	fails("valid branch name", rig.Args{"worktree": "@"})
	fails("is no branch", rig.Args{"worktree": "x", "base": "nowhere"})
	fails("base needs worktree", rig.Args{"base": "main"})
	fails("needs the label", rig.Args{"resume": true})
	fails("already", rig.Args{"worktree": "main"})
	equal(t, "tabs", len(s.tabs()), 1)
	equal(t, "branches and files", s.sh("git branch; ls -A"), "* main\n.git\n.gitignore\nsub")
}

func TestAWorktreeThatAnotherTabIsInIsKept(t *testing.T) {
	s := newStage(t, "tmux")
	s.makeRepository()
	first := s.spawn(rig.Args{"command": "claude", "worktree": "fix"})
	s.spawn(rig.Args{"command": "codex", "cwd": first.Worktree})
	contains(t, s.Text("tabs_close", rig.Args{"target": first.Target}), "was kept")
	equal(t, "the worktree exists", exists(first.Worktree), true)
}

// tmux 3.8 no longer tells a dead pane's pid, by which a tab is known again.
func TestAPaneThatDiesIsStillTheSameTab(t *testing.T) {
	s := newStage(t, "tmux")
	worker := s.spawn(rig.Args{"command": "PS1='$ ' exec bash --norc", "label": "worker"}).Target
	persons := s.shell("person")
	s.box.Tmux("set-option", "-w", "-t", persons, "remain-on-exit", "on")
	for _, target := range []string{worker, persons} {
		contains(t, s.ask(target, "sleep 0.3; echo last $((6*7)); read -t 0.3; exit"), "last 42")
		waited := s.wait(rig.Args{"target": target}).Tabs[0]
		equal(t, "state", waited.State, "exited")
		contains(t, waited.Contents, "last 42")
	}
	if listing := s.Text("tabs_list", rig.Args{"all": true}); strings.Contains(listing, `"lost"`) {
		t.Errorf("a worker whose tab is there is lost: %s", listing)
	}
	s.Text("tabs_close", rig.Args{"target": "worker"})
	equal(t, "tabs", len(s.tabs()), 1)
}
