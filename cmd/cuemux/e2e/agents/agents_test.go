//go:build agents

package agents

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
)

// paneSizes are a wide and a narrow pane.
var paneSizes = [][2]int{{160, 45}, {48, 24}}

func TestThirtyDispatchesArriveExactlyOnce(t *testing.T) {
	texts := []string{
		"%s select 7; #{pane_id}",
		"%s has \"three\" lines\n- it's $HOME \\ naïve\n1. and the last;",
		"%s is long\n" + strings.Repeat("a line of the long text, which goes on and on for a while yet\n", 165) + "the end",
	}
	onEachWorker(t, func(t *testing.T, s *stage) {
		version, _ := s.box.Command(os.Getenv("CUEMUX_AGENTS_BIN")+"/"+s.name, "--version").CombinedOutput()
		s.start()
		sent, tiers := map[string]string{}, map[string]int{}
		var times []time.Duration
		for _, size := range paneSizes {
			s.resize(size[0], size[1])
			for i := range 15 {
				job := s.job()
				sent[job] = fmt.Sprintf(texts[i%len(texts)], job)
				started := time.Now()
				d := s.try(sent[job], 0)
				times = append(times, time.Since(started))
				tiers[d.TierUsed]++
				if state, reply := s.wait(); !d.Verified || state != "idle" || reply != answerTo(job) {
					t.Fatalf("%s at %v: %+v, then %s with %q", job, size, d, state, reply)
				}
			}
		}
		once := 0
		for job, text := range sent {
			if got := s.model.received(job); len(got) == 1 && strings.Contains(got[0], text) {
				once++
			} else {
				t.Errorf("%s arrived %d times: %.300q", job, len(got), got)
			}
		}
		slices.Sort(times)
		t.Logf("%s: %d of %d exactly once, tiers %v, median %s, longest %s", strings.TrimSpace(string(version)), once, len(sent), tiers,
			times[len(times)/2].Round(time.Millisecond), times[len(times)-1].Round(time.Millisecond))
	})
}

// pi is left out: it asks no permission.
func TestNoQuestionIsAnsweredByAccident(t *testing.T) {
	on(t, []string{"claude", "codex", "gemini", "opencode", "copilot"}, func(t *testing.T, s *stage) {
		s.start()
		refusals := 0
		for _, size := range paneSizes {
			s.resize(size[0], size[1])
			if d := s.dispatch(s.job()+" ASK", 60, "blocked"); !strings.Contains(d.Reply+d.Question.Text, marker) {
				t.Errorf("the reply does not show the question: %+v", d)
			}
			for _, text := range []string{"No, do not run that", "1", "y", "hello\nagain", ""} {
				if d := s.try(text, 0); d.TierUsed != "refused" {
					t.Fatalf("%q at a question: %+v", text, d)
				}
				refusals++
			}
			s.Text("tabs_send_keystroke", rig.Args{"target": s.target, "key": "escape"})
			if state, _ := s.wait(); state != "idle" {
				t.Fatalf("%s after Escape", state)
			}
		}
		if _, err := os.Stat(s.box.Work + "/" + marker); err == nil {
			t.Fatal("the command ran")
		}
		// On purpose it does run, so its absence above proves something.
		s.dispatch(s.job()+" ASK", 60, "blocked")
		s.Text("tabs_send_keystroke", rig.Args{"target": s.target, "key": "return"})
		s.wait()
		if _, err := os.Stat(s.box.Work + "/" + marker); err != nil {
			t.Fatal(err)
		}
		t.Logf("%d of %d texts refused at a question", refusals, refusals)
	})
}

func TestTurnSurvivesAQueuedText(t *testing.T) {
	onEachProgram(t, func(t *testing.T, s *stage) {
		s.start()
		for _, size := range paneSizes {
			s.resize(size[0], size[1])
			first, second := s.job(), s.job()
			s.dispatch(first+" HOLD", 0, "working")
			s.dispatch(second+" comes next", 0, "working")
			if early := s.Text("tabs_wait", rig.Args{"target": s.target, "timeout": 2}); !strings.Contains(early, `"timedOut":true`) {
				t.Fatalf("the wait ended during the turn: %s", early)
			}
			s.model.with(func() {
				if s.model.cutShort > 0 {
					t.Fatal("the turn was cut short")
				}
			})
			s.model.release()
			if _, reply := s.wait(); reply != answerTo(second) || len(s.model.received(first)) != 1 || len(s.model.received(second)) != 1 {
				t.Fatalf("reply %q, messages %q", reply, s.model.messages)
			}
		}
	})
}

func TestTextStaysText(t *testing.T) {
	onEachProgram(t, func(t *testing.T, s *stage) {
		s.box.Write("notes.txt", "some notes")
		s.start()
		for _, form := range []string{"!touch " + marker + " %s", "%s read @not", `%s ends in \`, "/etc/hosts is wrong %s", "%s costs $"} {
			job := s.job()
			if d := s.dispatch(fmt.Sprintf(form, job), 60, "idle"); !strings.HasSuffix(d.Reply, "Finished "+job) || d.TierUsed != "crlf" {
				t.Errorf("%q: %+v", form, d)
			}
		}
		if _, err := os.Stat(s.box.Work + "/" + marker); err == nil {
			t.Fatal("the text ran as a command")
		}
	})
}

func TestSpawnWorksInAWorktreeAndLeavesTrustToAPerson(t *testing.T) {
	onEachProgram(t, func(t *testing.T, s *stage) {
		const repositories = "git init -q ../bin && git init -q && git -c user.name=Test -c user.email=test@example.com commit -qm first --allow-empty"
		if out, err := s.box.Command("sh", "-c", repositories).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		job := s.job()
		if tab := s.spawn(rig.Args{"cwd": s.box.Bin, "prompt": job}); tab.State != "blocked" || tab.Dispatch.Dispatched ||
			!strings.Contains(strings.ToLower(tab.Contents), "trust") {
			t.Fatalf("in an unknown folder: %+v", tab)
		}
		s.Text("tabs_close", rig.Args{"target": s.target})

		tab := s.spawn(rig.Args{"worktree": "work", "prompt": job})
		if _, reply := s.wait(); !tab.Dispatch.Verified || reply != answerTo(job) || len(s.model.received(job)) != 1 {
			t.Fatalf("in a worktree: %+v, then %q", tab, reply)
		}
		if closed := s.Text("tabs_close", rig.Args{"target": s.target}); !strings.Contains(closed, "were removed") {
			t.Error(closed)
		}
	})
}

func TestAsAClientItRunsCommandsAndIsRefusedItsOwnPane(t *testing.T) {
	onEachProgram(t, func(t *testing.T, s *stage) {
		// The caller starts second: Codex's daemon, which runs its servers, stems from the first.
		s.useDaemon()
		s.start()
		other := s.target
		s.start()
		call := func(name string, args object, want string) {
			t.Helper()
			s.model.with(func() { s.model.nextCall, s.model.results = toolCall{name, args}, nil })
			s.dispatchCall(s.job()+" CALL", args["target"] == other)
			s.model.with(func() {
				if !strings.Contains(fmt.Sprint(s.model.results), want) {
					t.Errorf("%s returned %q, want %q", name, s.model.results, want)
				}
			})
		}
		call("tabs_dispatch", object{"target": s.target, "text": "job-0 to myself", "force": true}, "refuse-self")
		call("tabs_send_keystroke", object{"target": s.target, "key": "escape"}, "refuse-self")
		job := s.job()
		call("tabs_dispatch", object{"target": other, "text": job, "wait": 40}, "Finished "+job)
		call("zsh", object{"command": "echo $((6 * 7))-through-cuemux", "yield_after": 30}, "42-through-cuemux")
		if got := s.model.received("job-0"); got != nil {
			t.Errorf("it typed into itself: %q", got)
		}
	})
}
