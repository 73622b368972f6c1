package wake_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/proc"
)

func TestAPromiseOutlastsARestartOfTheServer(t *testing.T) {
	a := newAgent(t)
	// The stand-in for Codex restarts its server as soon as that has ended.
	script := fmt.Sprintf(`#!/bin/sh
if [ "$1" = queue ]; then echo "$3 $5" >>%s; exit; fi
cuemux serve
until [ -e restart ]; do sleep 0.02; done
cuemux serve; exit
`, a.inbox)
	a.meta["threadId"] = "first"
	a.connect("codex-mcp-client", a.box.Write(a.box.Bin+"/codex", script))
	meanwhile, later := a.start("go", "exit 3"), a.start("on", "exit 4")
	for _, p := range proc.Descendants(a.Cmd.Process.Pid) {
		if p.Parent == a.Cmd.Process.Pid {
			_ = p.Identity().Signal(syscall.SIGKILL)
		}
	}
	a.open("go")
	a.awaitEnd(meanwhile.ID)
	a.open("restart")
	a.hears("first", meanwhile.ID, "has ended with exit code 3")
	a.open("on")
	a.hears("first", later.ID, "has ended with exit code 4")
	if notes := a.Zsh("true", rig.Args{"_meta": a.meta}).Notes; !strings.Contains(notes, meanwhile.ID) || !strings.Contains(notes, later.ID) {
		t.Errorf("the notes are %s", notes)
	}
}
