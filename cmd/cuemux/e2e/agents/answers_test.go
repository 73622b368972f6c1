//go:build agents

package agents

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// answer is what a dispatch or a wait says of one turn.
type answer struct {
	Reply, Contents, State, Source, Outcome, Error string
	TimedOut                                       bool
	Earlier                                        []answer
}

func (s *stage) ask(text string) answer {
	s.t.Helper()
	return rig.Decode[answer](s.t, s.Text("tabs_dispatch", rig.Args{"target": s.target, "text": text, "wait": 90}))
}

func (s *stage) answerWithin(seconds int) answer {
	s.t.Helper()
	return rig.Decode[struct{ Tabs []answer }](s.t, s.Text("tabs_wait", rig.Args{"target": s.target, "timeout": seconds})).Tabs[0]
}

// awaitRequest waits until the model has had the job.
func (s *stage) awaitRequest(job string) {
	s.t.Helper()
	rig.Eventually(s.t, func() error {
		if s.model.received(job) == nil {
			return fmt.Errorf("the model has not had %s", job)
		}
		return nil
	})
}

// numberedLines never repeats itself, or Gemini would take it for a loop.
func numberedLines(count int) string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf("%d. *line_%[1]d* `%.8x`", i+1, sha256.Sum256([]byte{byte(i), byte(i >> 8)}))
	}
	return strings.Join(lines, "\n")
}

// alteredByScreens are answers that no agent draws as they were written.
var alteredByScreens = []string{
	"Here is the class:\n\n```python\nclass A:\n\tdef __init__(self):\n\t\tself.digits = \"\\\\d+\"\n```",
	"| name | value |\n|---|---|\n| a_b_c | **1** |\n| `x` | <2> |",
	`{"path": "C:\\dir\\__file__", "glob": "**/*.go", "quote": "\"", "list": [1, 2]}`,
	"one " + strings.ReplaceAll(numberedLines(12), "\n", " ") + " naïve 日本語 [a link](https://example.com/a_b)",
	numberedLines(300),
	"# Title\n\n> quoted\n\n- [ ] first\n    - second  \n\n~~gone~~ &amp; \\*kept\\*",
}

func TestAnswersComeByteForByte(t *testing.T) {
	onEachProgram(t, func(t *testing.T, s *stage) {
		s.start()
		exact, all := 0, 0
		check := func(got answer, want string) {
			t.Helper()
			if all++; got.Reply+got.Contents == want && got.Source == "transcript" && got.Outcome == "answered" {
				exact++
			} else {
				t.Errorf("got %.400q, want %.200q", fmt.Sprintf("%+v", got), want)
			}
		}
		for _, size := range paneSizes {
			s.resize(size[0], size[1])
			for _, text := range alteredByScreens {
				job := s.job()
				s.model.on(job, says(text))
				check(s.ask(job), text)
			}

			job := s.job()
			s.model.on(job, calls("zsh", object{"command": "echo __output__"}), says("After __the__ call of "+job))
			check(s.ask(job), "After __the__ call of "+job)

			first, second := s.job(), s.job()
			s.model.on(first, after(says("The __first__ of two")))
			s.model.on(second, says("The __second__ of two"))
			s.dispatch(first, 0, "working")
			s.awaitRequest(first)
			s.dispatch(second, 0, "working")
			s.model.release()
			last := s.answerWithin(90)
			check(append(last.Earlier, answer{})[0], "The __first__ of two")
			last.Earlier = nil
			check(last, "The __second__ of two")
		}
		t.Logf("%d of %d answers byte for byte", exact, all)
	})
}

func TestAFailedOrInterruptedTurnIsNoAnswer(t *testing.T) {
	onEachProgram(t, func(t *testing.T, s *stage) {
		s.start()
		job := s.job()
		s.model.on(job, forever(fails(400, "the mock refuses this")))
		if got := s.ask(job); got.Outcome != "failed" || !strings.Contains(got.Error, "the mock refuses this") || got.Reply != "" {
			t.Errorf("after a 400: %+v", got)
		}

		job = s.job()
		s.dispatch(job+" HOLD", 0, "working")
		s.awaitRequest(job)
		escape := rig.Args{"target": s.target, "key": "escape", "wait": 60}
		if got := rig.Decode[answer](t, s.Text("tabs_send_keystroke", escape)); got.Outcome != "interrupted" {
			t.Errorf("after Escape: %+v", got)
		}
		job = s.job()
		if got := s.ask(job); got.Outcome != "answered" || got.Reply != answerTo(job) {
			t.Errorf("after both: %+v", got)
		}

		job = s.job()
		s.model.on(job, forever(fails(429, "the mock is rate limited")))
		s.try(job, 0)
		rig.Eventually(t, func() error {
			got := s.answerWithin(1)
			if got.Outcome == "answered" || got.Outcome == "interrupted" {
				t.Fatalf("after a 429: %+v", got)
			} else if got.Error == "" {
				return fmt.Errorf("after a 429: %+v", got)
			}
			t.Logf("a 429 is %s: %s", got.Outcome, got.Error)
			return nil
		})
	})
}
