package conductor

import (
	"fmt"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

type tmuxTerminal struct{ box *rig.Box }

func newTmux(_ *testing.T, box *rig.Box) terminal { return tmuxTerminal{box} }

func (x tmuxTerminal) open(label, command string) string {
	how := []string{"new-window", "-t", "=main:"}
	if _, err := x.box.TryTmux("has-session", "-t", "=main"); err != nil {
		how = []string{"new-session", "-s", "main", "-x", "100", "-y", "30"}
	}
	return x.box.Tmux(append(how, "-d", "-P", "-F", "#{pane_id}", "-n", label, "sh", "-c", command)...)
}

func (x tmuxTerminal) typeIn(target, text string) { x.box.Tmux("send-keys", "-t", target, "-l", text) }
func (x tmuxTerminal) close(target string)        { x.box.Tmux("kill-pane", "-t", target) }

func (x tmuxTerminal) screen(target string) string {
	text, _ := x.box.TryTmux("capture-pane", "-p", "-J", "-t", target)
	return text
}

func (x tmuxTerminal) focused() string {
	return x.box.Tmux("display-message", "-p", "-t", "=main:", "#{pane_id}")
}

// What follows is true of tmux alone.

func TestNumbersArePositionsWhateverTheBaseIndex(t *testing.T) {
	s := newStage(t, "tmux")
	s.box.Write(s.box.Home+"/.tmux.conf", "set -g base-index 1\nset -g pane-base-index 1\n")
	first, second := s.agent("claude"), s.agent("gemini")
	// Sorted by name this session would come first.
	later := s.box.Tmux("new-session", "-d", "-s", "aaa", "-n", "web-old", "-P", "-F", "#{pane_id}", "cat")
	split := s.box.Tmux("split-window", "-d", "-t", later, "-P", "-F", "#{pane_id}", "cat")
	var got []string
	for _, e := range s.tabs() {
		got = append(got, fmt.Sprint(e.Window, ".", e.Tab, e.Target))
	}
	equal(t, "tabs", strings.Join(got, " "), "1.1"+first.target+" 1.2"+second.target+" 2.1"+later+" 2.2"+split)

	s.dispatch("", "hello", rig.Args{"window": 1, "tab": 2})
	second.saw("message", "hello")
	first.saw("message")
	s.refused("web", "hello", `"web" was not found`)
	s.refused("web-old", "hello", "ambiguous; give one of these targets: "+later)
}

func TestCopyModeAndSynchronizedPanesChangeNothing(t *testing.T) {
	s := newStage(t, "tmux")
	a := s.agent("claude")
	sibling := s.box.Tmux("split-window", "-d", "-h", "-l", "10", "-t", a.target, "-P", "-F", "#{pane_id}", "cat")
	s.box.Tmux("set-option", "-w", "-t", a.target, "synchronize-panes", "on")
	s.box.Tmux("copy-mode", "-t", a.target)
	s.dispatch(a.target, "one\ntwo")
	s.Text("tabs_send_keystroke", rig.Args{"target": a.target, "key": "x"})
	a.saw("message", "one\ntwo")
	equal(t, "the sibling's screen", strings.TrimSpace(s.screen(sibling)), "")
}

func TestDimSuggestionIsNoDraft(t *testing.T) {
	s := newStage(t, "tmux")
	a := s.agent("claude", "--suggest 'run the tests'")
	contains(t, s.screen(a.target), "run the tests")
	s.dispatch(a.target, "hello")
	a.saw("message", "hello")
}

func TestArrowsFollowTheCursorKeyMode(t *testing.T) {
	s := newStage(t, "tmux")
	for mode, want := range map[string]string{"l": "^[[A", "h": "^[OA"} {
		target := s.open(mode, `printf '\033[?1`+mode+`ready'; exec cat`)
		s.awaitScreen(target, "ready")
		s.Text("tabs_send_keystroke", rig.Args{"target": target, "key": "Up"})
		s.awaitScreen(target, want)
	}
}

// attach opens a tab that shows a session, as a person's terminal does.
func attach(s *stage, session string) (viewer string) {
	viewer = s.box.Tmux("new-session", "-d", "-s", "outside", "-P", "-F", "#{pane_id}",
		"env", "-u", "TMUX", "tmux", "-S", s.box.Socket, "attach", "-t", session)
	rig.Eventually(s.t, func() error {
		if s.box.Tmux("list-clients") == "" {
			return fmt.Errorf("no client: %s", s.screen(viewer))
		}
		return nil
	})
	return viewer
}

func TestFocusTakesThePersonToAnotherSession(t *testing.T) {
	s := newStage(t, "tmux")
	s.shell("first")
	far := s.box.Tmux("new-session", "-d", "-s", "far", "-P", "-F", "#{pane_id}", "cat")
	contains(t, s.Text("tabs_focus", rig.Args{"target": far}), `"focused":true`, "nobody is attached")
	attach(s, "main")
	equal(t, "result", s.Text("tabs_focus", rig.Args{"target": far}), `{"focused":true}`)
	equal(t, "the client's session", s.box.Tmux("list-clients", "-F", "#{session_name}"), "far")
}

func TestTabThatShowsTheServersSessionIsRefused(t *testing.T) {
	s := newStage(t, "tmux")
	inside, _ := s.serveInTab()
	inside.refused(attach(s, "main"), "hello", "shows the tmux session", rig.Args{"force": true})
}

func TestNoTmuxServerMeansNoTabs(t *testing.T) {
	s := newStage(t, "tmux")
	equal(t, "tabs", s.Text("tabs_list", nil), "[]")
	s.refused("%0", "hello", "the tabs are: none")
	equal(t, "a server was started", exists(s.box.Socket), false)
}

func TestListingHasMorePanesThanOneCallReads(t *testing.T) {
	s := newStage(t, "tmux")
	s.open("first", "exec cat")
	var more []string
	for range 70 {
		more = append(more, "new-window", "-d", "-t", "=main:", "cat", "-", ";")
	}
	s.box.Tmux(more...)
	last := s.agent("codex")
	tabs := s.tabs()
	equal(t, "tabs", len(tabs), 72)
	equal(t, "the last tab", tabs[71].Target+tabs[71].State, last.target+"idle")
}

func TestAgentBehindSSHIsKnownByItsScreen(t *testing.T) {
	s := newStage(t, "tmux")
	a, command := s.newAgent("claude")
	a.target = s.open("remote", "exec "+s.box.StartSSHD().SSH+` -t box "PS1='far$ ' PATH=`+s.box.Bin+`:/usr/bin:/bin bash --norc"`)
	s.awaitScreen(a.target, "far$")
	s.typeIn(a.target, command+"\r")
	s.awaitTab(a.target, "ssh", "idle")
	equal(t, "reply", s.ask(a.target, "!hello"), "answer 1")
	equal(t, "state", s.dispatch(a.target, "ask", rig.Args{"wait": 60}).State, "blocked")
	s.refused(a.target, "no", "blocked")
	s.Text("tabs_send_keystroke", rig.Args{"target": a.target, "key": "2"})
	s.dispatch(a.target, "/quit")
	s.awaitTab(a.target, "ssh", "exited")
	s.refused(a.target, "touch the readme", "claude has exited")
	a.saw("approved")
}
