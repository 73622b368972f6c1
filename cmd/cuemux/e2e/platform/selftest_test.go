package platform

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestTheSelfTestPassesAndTouchesNothingOfThePersons(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Settings("[rules]\ndeny = ['*']\n")
	out, err := box.Command(box.Cuemux, "doctor", "--self-test").Output()
	t.Logf("the report:\n%s", out)
	// Not every machine allows user namespaces.
	passed := strings.Count("\n"+string(out), "\nok ") + strings.Count(string(out), "not tried: bwrap cannot run here")
	if err != nil || passed != 30 {
		t.Fatalf("%v, and %d lines are ok", err, passed)
	}
	for _, path := range []string{box.State, box.Socket} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s was made", path)
		}
	}
}

func TestTheSelfTestReportsWhatIsBroken(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_TMUX", box.Root+"/nowhere")
	box.Setenv("CUEMUX_SHELL", "bash")
	box.Write(box.Bin+"/bwrap", "#!/bin/sh\necho 'no namespaces' >&2; exit 1\n")
	box.Write(box.Bin+"/seq", "#!/bin/sh\necho \"1 to $1\"; exit 9\n")
	out, err := box.Command(box.Cuemux, "doctor", "--self-test").Output()
	if err == nil {
		t.Error("the exit status is 0")
	}
	contains(t, string(out), "warning  tmux", "unused   window", "ok       password", "failed   output        expected exit=0", "1 to 50000",
		"unused   zsh code      not tried: CUEMUX_SHELL")
	if runtime.GOOS == "linux" {
		contains(t, string(out), "unused   sandbox       not tried: bwrap cannot run here", "no namespaces")
	}
}
