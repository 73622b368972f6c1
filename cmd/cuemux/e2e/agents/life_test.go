//go:build agents

package agents

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAWorkerComesBackWithItsConversationAfterTmuxDies(t *testing.T) {
	onEachWorker(t, func(t *testing.T, s *stage) {
		s.spawn(rig.Args{"label": "worker"})
		before := s.job()
		s.ask(before + " remember the walrus")
		s.box.Tmux("kill-server")
		rig.Eventually(t, func() error {
			if listed := s.Text("tabs_list", rig.Args{"all": true}); !strings.Contains(listed, `"state":"lost"`) {
				return fmt.Errorf("no worker is lost: %s", listed)
			}
			return nil
		})

		s.target = rig.Decode[spawned](t, s.Text("tabs_spawn", rig.Args{"label": "worker", "resume": true})).Target
		job := s.job()
		if got := s.ask(job); got.Reply != answerTo(job) || got.Source != "transcript" {
			t.Errorf("after the resume: %+v", got)
		}
		s.model.with(func() {
			if !strings.Contains(s.model.lastRequest, "remember the walrus") {
				t.Error("the resumed worker's request lacks the earlier turn")
			}
		})
	})
}

// The model holds a tool call back until after the close. A worker that still ran
// would keep its request open, and then run the call.
func TestAClosedWorkerStopsItsTurn(t *testing.T) {
	closeInMidTurn := func(t *testing.T, s *stage) {
		s.start()
		job := s.job()
		s.model.on(job, after(calls("zsh", object{"command": "touch " + marker})))
		s.dispatch(job, 0, "working")
		s.awaitRequest(job)
		if closed := s.Text("tabs_close", rig.Args{"target": s.target}); strings.Contains(closed, "did not confirm") {
			t.Error(closed)
		}
		rig.Eventually(t, func() (err error) {
			s.model.with(func() {
				if s.model.cutShort == 0 {
					err = fmt.Errorf("the request is still open")
				}
			})
			return err
		})
		s.wantFile(s.box.Work+"/"+marker, false)
		if asked := s.model.received(job); !slices.Equal(asked, []string{job}) {
			t.Errorf("the model was asked %q", asked)
		}
	}
	onEachProgram(t, closeInMidTurn)
	t.Run("under its daemon", func(t *testing.T) {
		on(t, []string{"codex"}, func(t *testing.T, s *stage) {
			s.useDaemon()
			closeInMidTurn(t, s)
		})
	})
}
