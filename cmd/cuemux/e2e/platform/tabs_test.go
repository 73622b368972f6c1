package platform

import (
	"os"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestASidebarDoesNotMakeAWorkersLabelAmbiguous(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Write(box.Home+"/.tmux.conf", intrusiveHooks)
	c := box.Serve()
	for _, label := range []string{"api", "web"} {
		c.Text("tabs_spawn", rig.Args{"command": "ME=" + label + " PS1='$ ' exec sh -i", "label": label})
		contains(t, c.Text("tabs_dispatch", rig.Args{"target": label, "text": `echo "I am $ME"`, "wait": 30}), `"reply":"I am `+label+`"`)
	}
	c.Text("tabs_close", rig.Args{"target": "web"})
	// The sidebar is the person's, and stays. It must not take over the label.
	c.Fails("tabs_dispatch", rig.Args{"target": "web", "text": "hello"})
	c.Text("tabs_spawn", rig.Args{"command": "sh -i", "label": "web"})
}

func TestAShellThatTmuxResurrectRestoredIsNoWorker(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	for _, session := range []string{"cuemux-work-workers", "cuemux-work-workers_"} {
		restored := box.Tmux("new-session", "-d", "-s", session, "-n", "api", "-c", box.Work, "-P", "-F", "#{pane_id}", "env", "PS1=$ ", "sh", "-i")
		box.WaitForScreen(restored, "$")
		c.Fails("tabs_dispatch", rig.Args{"target": "api", "text": "touch the parser and fix it"})
	}
	if _, err := os.Stat(box.Work + "/parser"); err == nil {
		t.Error("a worker's task ran as a shell command")
	}
	c.Text("tabs_spawn", rig.Args{"command": "ME=new PS1='$ ' exec sh -i", "label": "api"})
	contains(t, c.Text("tabs_dispatch", rig.Args{"target": "api", "text": `echo "I am $ME"`, "wait": 30}), `"reply":"I am new"`)
}

func TestAHugeScrollbackIsReadOnlyAsFarAsNeeded(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Tmux("start-server", ";", "set-option", "-s", "exit-empty", "off", ";", "set-option", "-g", "history-limit", "200000")
	pane := openPane(box, "sh", "-c", "echo needle; seq 230000; echo done; exec cat")
	box.WaitForScreen(pane, "done")
	// This tmux notes how much each call reads.
	sizes := box.Root + "/sizes"
	box.Setenv("CUEMUX_TMUX", box.Write(box.Root+"/counting/tmux", "#!/bin/sh\n"+rig.Need(t, "tmux")+` "$@" | tee -a `+sizes+"\n"))
	c := box.Serve()
	contains(t, c.Text("tabs_peek", rig.Args{"target": pane, "tailLines": 5}), `229999\n230000\ndone`)
	if read, err := os.Stat(sizes); err != nil || read.Size() > 100<<10 {
		t.Errorf("five lines cost %d bytes (%v)", read.Size(), err)
	}
	found := rig.Decode[map[string]any](t, c.Text("tabs_search", rig.Args{"target": pane, "pattern": "needle"}))
	if found["note"] == nil && found["notes"] == nil {
		t.Errorf("a search of a cut scrollback does not say so: %v", found)
	}
}
