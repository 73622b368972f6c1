package conductor

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"unicode/utf16"

	"cuemux/cmd/dev/rig"
)

const someID = "0199aabb-1234-4abc-8def-0123456789ab"

// serveInTab starts a server inside a tab, with nothing in its environment to say so.
// A launcher is a command that stands between the two.
func (s *stage) serveInTab(launcher ...string) (inside *stage, own string) {
	s.t.Helper()
	for _, pipe := range []string{"/in", "/out"} {
		if err := syscall.Mkfifo(s.box.Root+pipe, 0o600); err != nil {
			s.t.Fatal(err)
		}
	}
	own = s.open("conductor", fmt.Sprintf("env -u TMUX -u TMUX_PANE -u ITERM_SESSION_ID %s %s serve <%s/in >%[3]s/out",
		strings.Join(launcher, " "), s.box.Cuemux, s.box.Root))
	relay := fmt.Sprintf("exec 3<&0; cat <&3 >%s/in & exec cat %[1]s/out", s.box.Root)
	return s.with(s.box.Connect(s.box.Command("sh", "-c", relay))), own
}

func (s *stage) writeConductorFile(text string) string {
	return s.box.Write(s.box.Home+"/.claude/plans/inter-agent-sync/conductor-active.txt", text)
}

func TestOwnTabIsRefusedWithNoFile(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		other := s.agent("claude")
		inside, own := s.serveInTab()
		equal(t, "self", fmt.Sprint(inside.tab(own).Self, inside.tab(other.target).Self, s.tab(own).Self), "true false false")
		inside.refused(own, "typed by mistake", "refuse-self", rig.Args{"force": true})
		contains(t, inside.Fails("tabs_send_keystroke", rig.Args{"target": own, "key": "C-c"}), `"sent":false`, "refuse-self")
		contains(t, inside.Text("tabs_dispatch", rig.Args{"target": own, "text": "a note", "escalation": "fallback"}), `"tierUsed":"fallback"`)
		equal(t, "reply", inside.ask(other.target, "hello"), "answer 1")
	})
}

func inUTF16(text string) string {
	data := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

func TestConductorFileNamesTabsHoweverItWasSaved(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		resumed, placed, free := s.agent("claude", "--resume", someID), s.agent("codex"), s.agent("gemini")
		at := s.tab(placed.target)
		for _, form := range []string{
			"conductor_window=%d\nconductor_tab=%d\nsession_id=" + someID + "\n",
			"conductor_window=%d\nconductor_tab=%d\nalso_refuse_self_for_resume_uuids=other," + someID,
			"\ufeffconductor_window = \"%d\" \r\n\r\n# mine\r\n conductor_tab\t= '%d'\r\nsession_id = \"0199AABB-1234-4ABC-8DEF-0123456789AB\"\r\nsince=today\r\n",
		} {
			text := fmt.Sprintf(form, at.Window, at.Tab)
			for _, saved := range []string{text, inUTF16(strings.TrimPrefix(text, "\ufeff"))} {
				s.writeConductorFile(saved)
				s.refused(resumed.target, "hello", "its resume id is in", rig.Args{"force": true})
				s.refused(placed.target, "hello", "its window and tab are", rig.Args{"force": true})
				equal(t, "self", fmt.Sprint(s.tab(placed.target).Self, s.tab(free.target).Self), "true false")
			}
		}
		s.dispatch(free.target, "hello")
	})
}

func TestUnusableConductorFileIsNoPermission(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		a := s.agent("claude")
		path := s.writeConductorFile("conductor_window=1\nconductor_tab: 1\n")
		s.refused(a.target, "hello", "line 2", rig.Args{"force": true})
		contains(t, s.Fails("tabs_send_keystroke", rig.Args{"target": a.target, "key": "return"}), path)
		contains(t, fmt.Sprint(s.Try("tabs_list", nil).Extra), path, "line 2")
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
		s.box.Write(path+"/inside", "")
		s.refused(a.target, "hello", "is a directory")
		a.saw("key")
	})
}

func TestCodexDaemonIsRefusedEveryTabThatMayBeItsOwn(t *testing.T) {
	onEachBackend(t, func(_ *testing.T, s *stage) {
		asCodex := rig.Args{"_meta": rig.Args{"threadId": someID}}
		s.refused(s.agent("codex", "resume", someID).target, "hello", "calling conversation's id", asCodex)

		unnamed := s.agent("codex")
		s.dispatch(unnamed.target, "hold gate", asCodex)
		s.refused(unnamed.target, "hello", "may be your own", asCodex)

		worker := s.spawn(rig.Args{"command": "codex", "label": "worker", "prompt": "hold gate"}, asCodex)
		s.dispatch(worker.Target, "hello", asCodex)
	})
}

func TestCodexDaemonDoesNotBelongToTheTabThatStartedIt(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		daemon := s.box.Root + "/codex"
		if err := os.Symlink(rig.Need(t, "perl"), daemon); err != nil {
			t.Fatal(err)
		}
		detach := s.box.Write("detach.pl", `use POSIX; exit wait if fork; setsid; shift; system @ARGV`)
		inside, starter := s.serveInTab(daemon, detach, "app-server")
		caller := s.agent("codex")
		s.dispatch(caller.target, "hold gate")
		inside.refused(caller.target, "hello", "may be your own", rig.Args{"_meta": rig.Args{"threadId": someID}})
		equal(t, "the starter is self", inside.tab(starter).Self, false)
	})
}
