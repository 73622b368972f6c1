package conductor

import (
	"fmt"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/orchestrator"
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/panes/tmux"
	"cuemux/store"
)

// This test calls the package itself, which finds the files through HOME, so it runs alone.
func TestPendingTextIsDeliveredOnceAndOnlyToItsTab(t *testing.T) {
	s := setStage(t, "tmux")
	t.Setenv("HOME", s.box.Home)
	local := orchestrator.New(config.Config{Home: store.Home(s.box.State), Tmux: tmux.Server{Socket: s.box.Socket}, NoITerm: true})
	defer local.Close()
	keep := func(a *agent, text, tier string) string {
		return rig.Decode[dispatched](t, s.Try("tabs_dispatch", rig.Args{"target": a.target, "text": text, "escalation": tier}).Text).FallbackPath
	}
	deliver := func(path string, to api.Address) string {
		_, err := local.Do(t.Context(), api.Call{}, &api.Deliver{Path: path, To: to})
		return fmt.Sprint(err, " kept=", exists(path))
	}
	stuck, closing := s.agent("claude", "--swallow 2"), s.agent("gemini", "--swallow 2")
	inBox, saved := keep(stuck, "stuck\ntext", "auto"), keep(stuck, "saved text", "fallback")
	sentMeanwhile := keep(closing, "by a person", "auto")
	foreign := s.box.Write(s.box.Home+"/.claude/plans/pending-dispatches/old-w1t2.md", "\ufeffan old\r\ntext")

	list, err := local.Conductor.Pending()
	if err != nil || len(list) != 4 {
		t.Fatal(list, err)
	}
	equal(t, "the oldest", fmt.Sprint(list[0].Path, list[0].Target, list[0].InInputBox, list[0].Text), inBox+stuck.target+"yesstuck\ntext")

	contains(t, deliver(saved, api.Address{}), "has a draft", "kept=true")
	equal(t, "the copy in the box", deliver(inBox, api.Address{}), "<nil> kept=false")
	equal(t, "the saved text", deliver(saved, api.Address{}), "<nil> kept=false")
	contains(t, deliver(foreign, api.Address{}), "name the tab", "kept=true")
	equal(t, "a file without a header", deliver(foreign, api.Address{Target: stuck.target}), "<nil> kept=false")
	stuck.saw("message", "stuck\ntext", "saved text", "an old\ntext")

	swallowing := s.agent("claude", "--swallow 2")
	again := keep(swallowing, "deploy it", "fallback")
	contains(t, deliver(again, api.Address{}), "a copy sits in the input box", "kept=true")
	contains(t, readFile(t, again), "in_input_box = 'yes'")
	s.typeIn(swallowing.target, " but wait")
	s.awaitScreen(swallowing.target, "but wait")
	contains(t, deliver(again, api.Address{}), "has a draft", "kept=true")
	swallowing.saw("message")

	s.typeIn(closing.target, "\r")
	s.awaitScreen(closing.target, "answer 1")
	contains(t, deliver(sentMeanwhile, api.Address{}), "somebody may have sent it", "kept=true")
	s.box.Tmux("respawn-pane", "-k", "-t", closing.target, "cat")
	contains(t, deliver(sentMeanwhile, api.Address{}), "cannot be found", "kept=true")
}
