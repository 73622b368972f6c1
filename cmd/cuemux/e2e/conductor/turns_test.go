package conductor

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"cuemux/cmd/dev/rig"
)

// turnReport is what a wait says of one tab.
type turnReport struct {
	State, Contents, Turn, Outcome, Error, AnswerPath string
	Question                                          struct {
		ID, Text string
		Options  []string
	}
	Earlier []turnReport
}

func (s *stage) report(target string, timeout int) turnReport {
	s.t.Helper()
	return rig.Decode[struct{ Tabs []turnReport }](s.t, s.Text("tabs_wait", rig.Args{"target": target, "timeout": timeout})).Tabs[0]
}

// withAndWithoutTranscript runs a test on a Claude whose answers are read in each way.
func withAndWithoutTranscript(t *testing.T, test func(t *testing.T, s *stage, a *agent)) {
	t.Parallel()
	for name, flag := range map[string]string{"transcript": "--transcript", "screen": ""} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, "tmux")
			test(t, s, s.agent("claude", flag))
		})
	}
}

func TestEachDispatchGetsItsOwnAnswer(t *testing.T) {
	withAndWithoutTranscript(t, func(t *testing.T, s *stage, a *agent) {
		var calls sync.WaitGroup
		for _, name := range []string{"north", "south", "east"} {
			caller := s.with(s.box.Serve())
			calls.Go(func() {
				if got := caller.askWorker(a.target, "run sleep 0.3; echo "+name).Reply; got != "ran\n"+name {
					t.Errorf("%s got %q", name, got)
				}
			})
		}
		calls.Wait()
	})
}

func TestAWaitReturnsEveryAnswerOnce(t *testing.T) {
	withAndWithoutTranscript(t, func(t *testing.T, s *stage, a *agent) {
		s.dispatch(a.target, "hold gate")
		contains(t, s.Text("tabs_dispatch", rig.Args{"target": a.target, "text": say("the second")}), `"queued":true`)
		s.box.Write("gate", "")
		last := s.report(a.target, 60)
		equal(t, "earlier answers", len(last.Earlier), 1)
		equal(t, "both", last.Earlier[0].Contents+"|"+last.Contents, "answer 1|the second")
		equal(t, "earlier answers of the next wait", len(s.report(a.target, 60).Earlier), 0)
	})
}

func TestAKeyAnswersOnlyTheQuestionThatItWasMeantFor(t *testing.T) {
	s := newStage(t, "tmux")
	a := s.agent("claude", "--transcript")
	for _, text := range []string{"hold gate", "ask-to read the notes", "ask-to drop the tables"} {
		s.dispatch(a.target, text)
	}
	s.box.Write("gate", "")
	first := s.report(a.target, 60).Question
	contains(t, fmt.Sprint(first), "read the notes?", "Yes")

	s.typeIn(a.target, "1")
	s.awaitScreen(a.target, "want to drop the tables?")
	other := s.with(s.box.Serve())
	contains(t, other.Fails("tabs_send_keystroke", rig.Args{"target": a.target, "key": "1", "question": first.ID}), "another question")
	refusal := s.Fails("tabs_send_keystroke", rig.Args{"target": a.target, "key": "1"})
	a.saw("approved", "Do you want to read the notes?")

	// The refusal shows the new question, and one call answers it and waits.
	second := rig.Decode[turnReport](t, refusal).Question
	contains(t, second.Text, "drop the tables?")
	contains(t, s.Text("tabs_send_keystroke", rig.Args{"target": a.target, "key": "2", "question": second.ID, "wait": 60}), `"reply":"the command was denied"`)
}

func TestARetryIsNoAnswer(t *testing.T) {
	withAndWithoutTranscript(t, func(t *testing.T, s *stage, a *agent) {
		s.dispatch(a.target, "retry gate")
		if got := s.report(a.target, 0); got.Outcome != "retrying" || got.Error == "" || got.State != "working" {
			t.Errorf("got %+v", got)
		}
		s.box.Write("gate", "")
		got := s.report(a.target, 60)
		equal(t, "afterwards", got.Outcome+" "+got.Contents, "answered answer 1")
	})
}

func TestATextThatEscapePutsBackIsSentAgainOrReplaced(t *testing.T) {
	withAndWithoutTranscript(t, func(t *testing.T, s *stage, a *agent) {
		escape := func() {
			t.Helper()
			contains(t, s.Text("tabs_send_keystroke", rig.Args{"target": a.target, "key": "escape", "wait": 60}), `"outcome":"interrupted"`)
		}
		s.dispatch(a.target, "early and\nlong")
		escape()
		s.dispatch(a.target, "")
		escape()
		equal(t, "reply", s.ask(a.target, "instead"), "answer 3")
		a.saw("message", "early and\nlong", "early and\nlong", "instead")
	})
}

func TestAnAnswerThatIsCutIsSavedWhole(t *testing.T) {
	s := newStage(t, "tmux")
	a := s.agent("codex", "--transcript")
	s.dispatch(a.target, "lines 3000")
	got := s.report(a.target, 60)
	equal(t, "lines in the file", strings.Count(readFile(t, got.AnswerPath), " of answer 1"), 3000)
	if info, err := os.Stat(got.AnswerPath); err != nil || info.Mode().Perm() != 0o600 || len(got.Contents) > 30000 {
		t.Errorf("%v, %v, %d bytes in the reply", info, err, len(got.Contents))
	}
	contains(t, s.sh(s.box.Cuemux+" tabs --explain "+a.target), "idle", "has that turn: answered")
}
