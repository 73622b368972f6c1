package conductor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/probe"
	"cuemux/panes/proc"
)

var awkwardTexts = []string{
	"select 7;", `x\;`, "- buy milk", "Enter", "#{pane_id}", strings.Repeat("0123456789 ", 1861) + "the end",
	"it's \"one\"\n\ttwo \\ $(three)\n`naïve` 日本語", "1. Yes\n2. No", "???",
}

func TestTextArrivesUnchangedAndOnce(t *testing.T) {
	onEachAgent(t, func(t *testing.T, s *stage, a *agent) {
		for i, text := range awkwardTexts {
			d := s.dispatch(a.target, text, rig.Args{"wait": 60})
			equal(t, "tier", d.TierUsed, "crlf")
			equal(t, "reply", d.Reply, fmt.Sprint("answer ", i+1))
		}
		a.saw("message", awkwardTexts...)
	})
}

func TestTextReachesAProgramThatReadsLines(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		target := s.open("cat", "echo ready; exec cat >got")
		s.awaitScreen(target, "ready")
		for _, text := range awkwardTexts {
			equal(t, "state", s.dispatch(target, text).State, "unknown")
		}
		rig.Eventually(t, func() error {
			if got := readFile(t, s.box.Work+"/got"); got != strings.Join(awkwardTexts, "\n")+"\n" {
				return fmt.Errorf("cat got %d bytes: %.300q", len(got), got)
			}
			return nil
		})
	})
}

func TestTextStaysText(t *testing.T) {
	onEachAgent(t, func(_ *testing.T, s *stage, a *agent) {
		for _, text := range []string{"!rm it", "read @notes", `ends in \`, "/etc/hosts is wrong"} {
			s.ask(a.target, text)
		}
		for _, text := range []string{"a\x1b[201~\rb", "a\x03", "a\rb", "a\u009bb"} {
			s.refused(a.target, text, "control character", rig.Args{"force": true})
		}
		s.refused(a.target, strings.Repeat("x", 1<<20+1), "1 MB")
		a.saw("message", " !rm it", "read @notes ", `ends in \ `, " /etc/hosts is wrong")
		a.saw("shell")
		s.dispatch(a.target, "!ls", rig.Args{"force": true})
		a.saw("shell", "ls")
	})
}

func TestQuestionIsAnsweredOnlyOnPurpose(t *testing.T) {
	onEachAgent(t, func(t *testing.T, s *stage, a *agent) {
		d := s.dispatch(a.target, "ask", rig.Args{"wait": 60})
		equal(t, "state", d.State, "blocked")
		contains(t, fmt.Sprint(d.Question), "Do you want to proceed?", "2. No")
		equal(t, "the reply repeats the question", strings.Contains(d.Reply, "proceed"), false)
		for _, tier := range []string{"auto", "crlf", "keystroke"} {
			s.refused(a.target, "No, do not run that", "blocked", rig.Args{"escalation": tier})
		}
		s.refused(a.target, "", "blocked")
		equal(t, "result", s.Text("tabs_send_keystroke", rig.Args{"target": a.target, "key": 2}), `{"sent":true}`)
		equal(t, "answer", s.wait(rig.Args{"target": a.target}).Tabs[0].Contents, "the command was denied")
		a.saw("approved")
	})
}

func TestQuestionThatAppearsAfterTheTextStopsReturn(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		a := s.agent("gemini", "--ask-on-paste")
		d := rig.Decode[dispatched](t, s.Fails("tabs_dispatch", rig.Args{"target": a.target, "text": "hello"}))
		equal(t, "tier and state", d.TierUsed+" "+d.State, "fallback blocked")
		contains(t, readFile(t, d.FallbackPath), "a question appeared", "in_input_box = 'maybe'")
		a.saw("key")
	})
}

func TestExitedAgentsShellGetsNoTask(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		target := s.shell("work")
		s.dispatch(target, "claude")
		s.awaitTab(target, "claude", "idle")
		s.refused(target, "hello", "runs claude, not codex", rig.Args{"expect": "codex"})
		s.dispatch(target, "/quit", rig.Args{"expect": "claude"})
		s.awaitTab(target, "shell", "exited")
		equal(t, "state", s.wait(rig.Args{"target": target}).Tabs[0].State, "exited")
		// What one server has seen, the next one knows.
		s.with(s.box.Serve()).refused(target, "touch the readme", "claude has exited")
		s.refused(target, "touch the readme", "runs shell, not claude", rig.Args{"expect": "claude"})

		s.dispatch(target, "touch meant", rig.Args{"expect": "shell", "wait": 60})
		equal(t, "files", s.ask(target, "ls"), "meant")
	})
}

func TestPartingWordsGiveAwayAnAgentThatWasNeverSeen(t *testing.T) {
	onEachBackend(t, func(_ *testing.T, s *stage) {
		target := s.open("work", `printf 'Resume this session with:\nclaude --resume 1234\n'; PS1='$ ' exec bash --norc`)
		s.awaitTab(target, "shell", "exited")
		s.refused(target, "touch the readme", "claude has exited")
	})
}

func TestWorkingAgentGetsOneQueuedCopy(t *testing.T) {
	onEachAgent(t, func(t *testing.T, s *stage, a *agent) {
		equal(t, "state", s.dispatch(a.target, "hold gate").State, "working")
		equal(t, "state", s.dispatch(a.target, "lines 1").State, "working")
		s.box.Write("gate", "")
		equal(t, "answer", s.wait(rig.Args{"target": a.target}).Tabs[0].Contents, "line 1 of answer 2")
		a.saw("message", "hold gate", "lines 1")
		a.saw("interrupted")
		contains(t, s.screen(a.target), "answer 1")
	})
}

func TestSwallowedReturnIsPressedAgain(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		a := s.agent("codex", "--swallow 1")
		equal(t, "tier", s.dispatch(a.target, "hello").TierUsed, "keystroke")
		a.saw("message", "hello")
		a.saw("key", "\r", "\r")
	})
}

func TestNamedTierIsTheOnlyOne(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		a := s.agent("claude", "--swallow 1")
		d := rig.Decode[dispatched](t, s.Fails("tabs_dispatch", rig.Args{"target": a.target, "text": "one", "escalation": "crlf"}))
		equal(t, "tier and path", d.TierUsed+d.FallbackPath, "crlf")
		contains(t, d.Reason, "a copy sits in the input box")
		s.refused(a.target, "one", "draft")
		s.Text("tabs_send_keystroke", rig.Args{"target": a.target, "key": "return"})
		equal(t, "answer", s.wait(rig.Args{"target": a.target}).Tabs[0].Contents, "answer 1")
		equal(t, "tier", s.dispatch(a.target, "two", rig.Args{"escalation": "keystroke"}).TierUsed, "keystroke")
		a.saw("message", "one", "two")
	})
}

func TestUndeliveredTextIsKept(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		a := s.agent("claude", "--swallow 2")
		entry := s.tab(a.target)
		d := rig.Decode[dispatched](t, s.Fails("tabs_dispatch", rig.Args{"target": a.target, "text": "line one\n+++\nline two"}))
		equal(t, "tier", d.TierUsed, "fallback")
		equal(t, "folder", filepath.Dir(d.FallbackPath), s.box.Home+"/.claude/plans/pending-dispatches")
		contains(t, d.FallbackPath, fmt.Sprintf("-w%dt%d.md", entry.Window, entry.Tab))
		contains(t, readFile(t, d.FallbackPath), a.target, "did not take the text", "in_input_box = 'yes'", "+++\nline one\n+++\nline two")
		info, _ := os.Stat(d.FallbackPath)
		equal(t, "mode", info.Mode().Perm(), 0o600)
		a.saw("key", "\r", "\r")
	})
}

func TestFallbackFilesNeverCollide(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		a := s.agent("claude")
		var calls sync.WaitGroup
		for i := range 10 {
			calls.Go(func() {
				text := fmt.Sprint("text ", i)
				d := rig.Decode[dispatched](t, s.Text("tabs_dispatch", rig.Args{"target": a.target, "text": text, "escalation": "fallback"}))
				if d.Dispatched || d.TierUsed != "fallback" || !strings.HasSuffix(readFile(t, d.FallbackPath), "in_input_box = 'no'\n+++\n"+text) {
					t.Errorf("%+v", d)
				}
			})
		}
		calls.Wait()
		equal(t, "state", s.tab(a.target).State, "idle")
	})
}

func TestPersonsDraftIsLeftAlone(t *testing.T) {
	onEachAgent(t, func(_ *testing.T, s *stage, a *agent) {
		s.typeIn(a.target, "my own words")
		s.awaitScreen(a.target, "my own words")
		s.awaitTab(a.target, a.name, "draft")
		s.refused(a.target, "hello", `draft ("my own words")`)
		s.dispatch(a.target, ", and more", rig.Args{"force": true})
		a.saw("message", "my own words, and more")
	})
}

func TestShellsDraftAndPasswordPromptAreLeftAlone(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		target := s.shell("work")
		s.typeIn(target, "read -sp 'Password: ' word")
		s.awaitScreen(target, "' word")
		s.refused(target, "ls", "draft")
		s.typeIn(target, "\r")
		s.awaitTab(target, "shell", "blocked")
		s.refused(target, "hunter2", "Password:")
		s.dispatch(target, "hunter2", rig.Args{"force": true})
		records, _ := filepath.Glob(s.box.State + "/tabs/*")
		for _, path := range records {
			equal(t, "the password is in "+path, strings.Contains(readFile(t, path), "hunter2"), false)
		}
		s.awaitTab(target, "shell", "idle")
		equal(t, "reply", s.ask(target, "echo $word"), "hunter2")
	})
}

func TestUnsubmittedTextCanBeAddedTo(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		a := s.agent("claude")
		equal(t, "state", s.dispatch(a.target, "first half,", rig.Args{"submit": false}).State, "draft")
		a.saw("key")
		equal(t, "reply", s.ask(a.target, " second half"), "answer 1")
		a.saw("message", "first half, second half")
	})
}

func TestServersTakeTurnsAtOneTab(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		a := s.agent("claude")
		texts := []string{"from a", "from b", "from c", "from d"}
		var calls sync.WaitGroup
		for _, text := range texts {
			server := s.with(s.box.Serve())
			calls.Go(func() { server.dispatch(a.target, text) })
		}
		calls.Wait()
		s.wait(rig.Args{"target": a.target})
		equal(t, "messages", fmt.Sprint(slices.Sorted(slices.Values(a.events("message")))), fmt.Sprint(texts))
	})
}

func TestFrozenAgentIsNotSentTwoTextsAsOne(t *testing.T) {
	s := newStage(t, "tmux")
	a, command := s.newAgent("claude")
	// tmux would wake a pane's own process.
	a.target = s.open("claude", command+"; true")
	tty := s.awaitTab(a.target, "claude", "idle").TTY
	processes := s.box.Processes()
	process := processes[slices.IndexFunc(processes, func(p proc.Process) bool { return p.Name == "claude" })].Identity()
	rig.Freeze(t, process)
	s.refused(a.target, "hello", "is stopped")
	s.typeIn(a.target, "unseen words")
	rig.Eventually(t, func() error {
		if line, _ := probe.LineAt(tty); !line.Unread {
			return fmt.Errorf("the words have not reached %s", tty)
		}
		return nil
	})
	s.refused(a.target, "hello", "has not read its earlier input")
	_ = process.Signal(syscall.SIGCONT)
	s.awaitTab(a.target, "claude", "draft")
	a.saw("key")
}

func TestWordsTypedAlongWithTheTextStopReturn(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		a := s.agent("claude", "--before-paste 'late words '")
		d := rig.Decode[dispatched](t, s.Fails("tabs_dispatch", rig.Args{"target": a.target, "text": "hello"}))
		contains(t, d.TierUsed+" "+d.Reason, "fallback other words came")
		a.saw("key")
	})
}

func TestSilentProgramIsNotVerified(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		target := s.open("mute", "stty raw -echo; printf 'ready\r\n'; exec cat >got")
		s.awaitScreen(target, "ready")
		d := rig.Decode[dispatched](t, s.Text("tabs_dispatch", rig.Args{"target": target, "text": "hello"}))
		equal(t, "dispatched and verified", fmt.Sprint(d.Dispatched, d.Verified), "true false")
		equal(t, "what it read", readFile(t, s.box.Work+"/got"), "hello\r")
	})
}
