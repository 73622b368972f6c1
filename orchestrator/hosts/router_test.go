package hosts

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"cuemux/orchestrator"
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/store"
)

// newSet has the hosts "build" and "ci", neither of which is ever contacted.
func newSet(t *testing.T) *Set {
	settings := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(settings, []byte("[hosts.build]\ncommand = ['false']\n[hosts.ci]\ncommand = ['false']\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	local := orchestrator.New(config.Config{Home: store.Home(t.TempDir()), Backend: config.PTY, SettingsPath: settings})
	t.Cleanup(local.Close)
	return NewSet(local, Options{})
}

func TestAnAddressLeadsToItsMachine(t *testing.T) {
	s := newSet(t)
	s.taskHosts.Add("0badcafe", "ci")
	for _, c := range []struct {
		address, named string
		isTask         bool
		want           string
	}{
		{"3fa9c2d1", "", true, "3fa9c2d1|"},
		{"3fa9@build", "", true, "3fa9|build"},
		{"0badcafe", "", true, "0badcafe|ci"},
		{"0badcafe", "build", true, "0badcafe|build"},
		{"%7@ci", "ci", false, "%7|ci"},
		{"me@laptop", "", false, "me@laptop|"},
		{"me@laptop@build", "", false, "me@laptop|build"},
		{"work:@3", "", false, "work:@3|"},
		{"%7@laptop", "", false, "is not set up"},
		{"%7@ci", "build", false, "is not on host build"},
	} {
		id, host, err := s.locate(c.address, c.isTask, c.named)
		if got := id + "|" + host; err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s on %q: got %s, %v, want %s", c.address, c.named, got, err, c.want)
		}
	}
}

func TestAJointPollKeepsOutputBesideAFailureAndASilence(t *testing.T) {
	result, err := joinReplies(api.Call{}, []shareOutcome{
		{Result: api.Result{Value: api.Replies{List: []api.Reply{{ID: "11111111", Output: "kept"}}}}},
		{share: share{host: "build"}, failure: farError("unknown task")},
		{share: share{host: "ci", request: &api.PollMany{Tasks: []string{"22222222"}}}, silence: errors.New("no link")},
	})
	want := api.Result{Notes: []string{"no link"}, Value: api.Replies{List: []api.Reply{
		{ID: "11111111", Output: "kept"}, {State: store.Failed, Output: "unknown task"}, {ID: "22222222@ci", State: api.Unknown},
	}}}
	if err == nil || !reflect.DeepEqual(result, want) {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestAJointWaitTimesOutOnlyIfTooFewMachinesWereDone(t *testing.T) {
	done, late := shareOutcome{Result: api.Result{Value: api.Waited{}}}, shareOutcome{Result: api.Result{Value: api.Waited{TimedOut: true}}}
	silent := shareOutcome{share: share{request: &api.WaitTabs{}}, silence: errors.New("no link")}
	for i, c := range []struct {
		outcomes              []shareOutcome
		all, timedOut, failed bool
	}{
		{[]shareOutcome{done, late}, false, false, false},
		{[]shareOutcome{done, late}, true, true, false},
		{[]shareOutcome{done, silent}, true, true, false},
		{[]shareOutcome{late, late}, false, true, false},
		{[]shareOutcome{silent, silent}, false, false, true},
	} {
		result, err := joinTabs(api.Call{}, c.outcomes, c.all)
		if result.Value.(api.Waited).TimedOut != c.timedOut || (err != nil) != c.failed {
			t.Errorf("%d: got %+v, %v", i, result, err)
		}
	}
}

func TestARepeatOfALostCallTakesItsKeyAndTask(t *testing.T) {
	h := newHost(newSet(t), "build")
	run := func(text, task string) wireCall {
		request := &api.Run{Command: api.Command{Text: text}}
		return wireCall{Call: api.Call{NewTask: task}, Kind: api.KindOf(request), Request: marshal(request), request: request}
	}
	first, _ := h.assignKey(run("deploy", "11111111"))
	first.journal = "journal"
	if unknown, _ := errors.AsType[*api.UnknownError](h.lose(t.Context(), first, errDropped)); unknown == nil || unknown.NewTask != "11111111@build" {
		t.Fatalf("got %+v", unknown)
	}
	if other, repeated := h.assignKey(run("test", "22222222")); repeated || other.key == first.key {
		t.Errorf("another command took %+v", other)
	}
	if again, repeated := h.assignKey(run("deploy", "33333333")); !repeated || again.key != first.key || again.Call.NewTask != "11111111" {
		t.Errorf("the repeat is %+v", again)
	}
	if _, repeated := h.assignKey(run("deploy", "44444444")); repeated {
		t.Error("a third call counts as a repeat too")
	}
}
