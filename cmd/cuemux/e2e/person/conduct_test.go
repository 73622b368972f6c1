package person

import (
	"regexp"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestTabsDispatchAndPending(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	standIn(t, box)
	c := box.Serve()
	pane := rig.Decode[struct{ Target string }](t, c.Text("tabs_spawn", rig.Args{"command": "claude", "label": "reviewer"})).Target

	if table := cuemux(t, box, 0, "tabs"); !regexp.MustCompile(pane + ` +○ idle +claude +reviewer +` + box.Work).MatchString(table) {
		t.Errorf("tabs printed:\n%s", table)
	}
	contains(t, cuemux(t, box, 0, "tabs", "--json"), `"runtime":"claude"`)
	contains(t, cuemux(t, box, 0, "__complete", "dispatch", ""), pane+"\tclaude: reviewer")
	contains(t, cuemux(t, box, 0, "dispatch", "reviewer", "hello", "there", "--wait", "60"), "answer 1")
	contains(t, cuemux(t, box, 1, "dispatch", pane, "hello", "--expect", "codex"), "runs claude, not codex", "`cuemux tabs`")

	for _, text := range []string{"run echo kept-$((6*7))", "with \x1b[31m a code"} {
		c.Text("tabs_dispatch", rig.Args{"target": pane, "text": text, "escalation": "fallback"})
	}
	table := cuemux(t, box, 0, "pending")
	if contains(t, table, "reviewer", "run echo kept", "nothing was typed"); strings.Contains(table, "\x1b") {
		t.Errorf("pending printed %q", table)
	}
	contains(t, cuemux(t, box, 1, "pending", "deliver", "2"), "2 pending messages")
	contains(t, cuemux(t, box, 1, "pending", "deliver"), "control character")
	box.WaitForScreen(pane, "kept-42")
	if left := rig.Decode[[]struct{ Text string }](t, cuemux(t, box, 0, "pending", "--json")); len(left) != 1 || !strings.HasPrefix(left[0].Text, "with") {
		t.Errorf("still pending: %+v", left)
	}
	c.Text("tabs_wait", rig.Args{"targets": []string{pane}})
	contains(t, cuemux(t, box, 124, "dispatch", pane, "hold never", "--wait", "0.1"), "was delivered")
}
