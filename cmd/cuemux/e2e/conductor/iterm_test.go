package conductor

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"cuemux/cmd/dev/desktop"
	"cuemux/cmd/dev/rig"
)

// What follows is true of iTerm2 alone.

func newITermStage(t *testing.T) (*stage, *rig.Mac) {
	s := newStage(t, "iterm")
	return s, s.terminal.(itermTerminal).Mac
}

// inTmux returns the stage with its tabs opening in tmux.
func (s *stage) inTmux() *stage {
	other := *s
	other.terminal, other.backend = newTmux(s.t, s.box), "tmux"
	return &other
}

func (s *stage) numbering() string {
	var got []string
	for _, e := range s.tabs() {
		got = append(got, fmt.Sprint(e.Window, ".", e.Tab, " ", e.Target))
	}
	return strings.Join(got, ", ")
}

func setVariables(mac *rig.Mac, id string, pairs ...string) {
	mac.Session(id, func(_ *desktop.State, session *desktop.Session) error {
		for pair := range slices.Chunk(pairs, 2) {
			session.Variables[pair[0]] = pair[1]
		}
		return nil
	})
}

func TestITermNumbersComeFirstAndMeanTheCurrentPane(t *testing.T) {
	s, mac := newITermStage(t)
	pane := s.inTmux().open("pane", "echo in tmux; exec cat")
	left := mac.Window("sh", "-c", "echo left; exec cat")
	right := mac.Split(left, "sh", "-c", "echo right; exec cat")
	front := mac.Window("cat")
	mac.WaitFor(left, "left")
	mac.WaitFor(right, "right")
	s.box.WaitForScreen(pane, "in tmux")

	calls := mac.State().Calls
	equal(t, "tabs", s.numbering(), fmt.Sprintf("1.1 iterm:%s, 2.1 iterm:%s, 2.1 iterm:%s, 1.1 %s", front, left, right, pane))
	equal(t, "runs of osascript", mac.State().Calls-calls, 1)
	contains(t, s.Text("tabs_peek", rig.Args{"window": 2, "tab": 1}), "left")
	contains(t, s.Text("tabs_peek", rig.Args{"window": 1, "tab": 1, "backend": "tmux"}), "in tmux")
	s.Text("tabs_focus", rig.Args{"target": "iterm:" + right})
	contains(t, s.Text("tabs_peek", rig.Args{"window": 1, "tab": 1}), "right")

	mac.Fail(desktop.Faults{NotRunning: true})
	equal(t, "tabs without iTerm2", s.numbering(), "1.1 "+pane)
	contains(t, s.Text("tabs_peek", rig.Args{"window": 1, "tab": 1}), "in tmux")
	contains(t, s.Fails("tabs_peek", rig.Args{"target": "iterm:" + left}), "iTerm2 is not running")
	contains(t, s.Fails("tabs_spawn", rig.Args{"command": "cat", "backend": "iterm"}), "iTerm2 is not running")
	contains(t, s.Fails("tabs_list", rig.Args{"backend": "iterm"}), "iTerm2 is not running")
}

func TestKeystrokeTierSurvivesTheRenumberingThatItCauses(t *testing.T) {
	s, mac := newITermStage(t)
	a := s.agent("claude")
	persons := mac.Window("cat")
	mac.Change(func(state *desktop.State) { state.Front = desktop.Browser })

	d := s.dispatch("", "hello", rig.Args{"window": 2, "tab": 1, "escalation": "keystroke"})
	equal(t, "tier and keys", fmt.Sprint(d.TierUsed, mac.State().Keys), "keystroke["+sessionOf(a.target)+"]")
	a.saw("message", "hello")
	mac.WaitForFocus(desktop.Browser, persons)
	equal(t, "the person's tab", strings.TrimSpace(mac.Contents(persons)), "")
}

func TestServersTakeTurnsWithTheFocus(t *testing.T) {
	s, mac := newITermStage(t)
	persons := s.shell("person")
	var calls sync.WaitGroup
	agents := []*agent{s.agent("claude"), s.agent("codex"), s.agent("gemini")}
	for _, a := range agents {
		server := s.with(s.box.Serve())
		calls.Go(func() { server.dispatch(a.target, "for "+a.name, rig.Args{"escalation": "keystroke"}) })
	}
	calls.Wait()
	for _, a := range agents {
		a.saw("message", "for "+a.name)
	}
	mac.WaitForFocus(desktop.ITerm, sessionOf(persons))
}

func TestNoReturnForADialogThatCameWhileFocusing(t *testing.T) {
	s, mac := newITermStage(t)
	target := s.open("asks", `stty -icanon; until [ -e go ]; do sleep 0.01; done; printf '\nDelete everything? [y/N] '; exec sleep 600`)
	s.shell("person")
	// The script waits at this event until the question shows.
	mac.Fail(desktop.Faults{PauseAt: "select"})
	result := make(chan string, 1)
	go func() {
		result <- s.Try("tabs_dispatch", rig.Args{"target": target, "text": "y", "escalation": "keystroke"}).Text
	}()
	rig.Eventually(t, func() error {
		if !mac.State().Paused {
			return fmt.Errorf("the tab is not being focused:\n%s", s.screen(target))
		}
		return nil
	})
	s.box.Write("go", "")
	s.awaitScreen(target, "Delete everything?")
	mac.Fail(desktop.Faults{})
	contains(t, <-result, "a question appeared")
	equal(t, "keys", len(mac.State().Keys), 0)
}

func TestWithoutAccessibilityOnlyTheKeystrokeTierFails(t *testing.T) {
	s, mac := newITermStage(t)
	mac.Fail(desktop.Faults{NoAccessibility: true})
	a := s.agent("claude", "--swallow", "1")
	d := rig.Decode[dispatched](t, s.Fails("tabs_dispatch", rig.Args{"target": a.target, "text": "hello"}))
	equal(t, "tier", d.TierUsed, "fallback")
	contains(t, d.Reason, "Privacy & Security > Accessibility")
	contains(t, readFile(t, d.FallbackPath), "hello", "in_input_box = 'yes'")
	s.Text("tabs_send_keystroke", rig.Args{"target": a.target, "key": "return"})
	s.awaitScreen(a.target, "answer 1")
	a.saw("message", "hello")
}

func TestTmuxWorksWhileTheBridgeFails(t *testing.T) {
	t.Parallel()
	for message, faults := range map[string]desktop.Faults{
		"denies Automation": {Denied: []string{desktop.ITerm}}, "no answer": {Hung: true},
	} {
		t.Run(message, func(t *testing.T) {
			s, mac := newITermStage(t)
			session, a := s.open("session", "exec cat"), s.inTmux().agent("claude")
			mac.Fail(faults)

			listing := s.Try("tabs_list", nil)
			contains(t, listing.Text, a.target)
			contains(t, fmt.Sprint(listing.Extra), message)
			calls := mac.State().Calls
			equal(t, "reply", s.ask(a.target, "by id"), "answer 1")
			equal(t, "runs of osascript", mac.State().Calls-calls, 0)
			equal(t, "reply", s.ask("claude", "by label"), "answer 2")
			// These numbers are iTerm2's, and so must not reach tmux's 1.1.
			d := rig.Decode[dispatched](t, s.Fails("tabs_dispatch", rig.Args{"window": 1, "tab": 1, "text": "by numbers"}))
			contains(t, d.Reason, message)
			contains(t, readFile(t, d.FallbackPath), "by numbers")
			a.saw("message", "by id", "by label")

			mac.Fail(desktop.Faults{})
			s.awaitTab(session, "unknown", "unknown")
		})
	}
}

func TestConductorFileCoversEveryPaneOfItsTab(t *testing.T) {
	s, mac := newITermStage(t)
	a := s.agent("claude")
	s.writeConductorFile("conductor_window=1\nconductor_tab=1\n")
	side := mac.Split(sessionOf(a.target), "cat")
	s.refused("iterm:"+side, "hello", "its window and tab are")
}

func TestATabThatClosesMeanwhileKeepsItsText(t *testing.T) {
	s, mac := newITermStage(t)
	doomed, neighbour := s.agent("claude"), s.agent("codex")
	mac.Fail(desktop.Faults{Meanwhile: &desktop.Interruption{Before: "write", Close: sessionOf(doomed.target)}})
	d := rig.Decode[dispatched](t, s.Fails("tabs_dispatch", rig.Args{"window": 1, "tab": 1, "text": "hello"}))
	contains(t, d.Reason, "has been closed")
	contains(t, readFile(t, d.FallbackPath), "hello")
	equal(t, "the neighbour", s.tab(neighbour.target).State, "idle")
}

func TestAPaneUnderControlModeIsListedOnce(t *testing.T) {
	s, mac := newITermStage(t)
	a := s.inTmux().agent("claude")
	number, pid := a.target[1:], s.box.Tmux("display-message", "-p", "-t", a.target, "#{pane_pid}")
	gateway := mac.Window("cat")
	setVariables(mac, gateway, "tmuxRole", "gateway")
	// Both show a pane with the same number, but one is another server's.
	foreign := mac.Tab(gateway, "cat")
	setVariables(mac, foreign, "tmuxRole", "client", "tmuxWindowPane", number)
	mirror := mac.Tab(gateway, "cat")
	setVariables(mac, mirror, "tmuxRole", "client", "tmuxWindowPane", number, "pid", pid)
	for _, id := range []string{foreign, mirror} {
		mac.Session(id, func(_ *desktop.State, session *desktop.Session) error { session.TTY = ""; return nil })
	}

	equal(t, "tabs", s.numbering(), fmt.Sprintf("1.1 iterm:%s, 1.2 iterm:%s, 1.1 %s", gateway, foreign, a.target))
	s.dispatch("", "by numbers", rig.Args{"window": 1, "tab": 3, "wait": 60})
	s.dispatch("iterm:"+mirror, "by id")
	a.saw("message", "by numbers", "by id")
	s.dispatch("iterm:"+foreign, "far away")

	s.refused("iterm:"+gateway, "X", "tmux -CC", rig.Args{"force": true})
	contains(t, s.Fails("tabs_send_keystroke", rig.Args{"window": 1, "tab": 1, "key": "escape"}), "tmux -CC")
	equal(t, "typed elsewhere", strings.TrimSpace(mac.Contents(gateway)+mac.Contents(mirror)), "")

	// With a control client on our server, a pane of unknown process may be ours.
	mac.Tab(gateway, "tmux", "-S", s.box.Socket, "-C", "attach")
	rig.Eventually(t, func() error {
		if tabs := s.numbering(); strings.Contains(tabs, foreign) {
			return fmt.Errorf("%s is still in %s", foreign, tabs)
		}
		return nil
	})
}

func TestTheTabThatShowsOurTmuxSessionIsRefused(t *testing.T) {
	s, mac := newITermStage(t)
	inside, own := s.inTmux().serveInTab()
	viewer := mac.Window("tmux", "-S", s.box.Socket, "attach", "-t", own)
	mac.WaitFor(viewer, "conductor")
	equal(t, "self", inside.tab("iterm:"+viewer).Self, true)
	inside.refused("iterm:"+viewer, "hello", "shows the tmux session", rig.Args{"force": true})
}

func TestTheBridgeCanBeTurnedOff(t *testing.T) {
	s, mac := newITermStage(t)
	s.open("session", "exec cat")
	s.box.Setenv("CUEMUX_ITERM", "off")
	equal(t, "tabs and calls", fmt.Sprint(s.with(s.box.Serve()).numbering(), mac.State().Calls), "0")
}
