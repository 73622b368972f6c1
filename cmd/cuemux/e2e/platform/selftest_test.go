package platform

import (
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestTheSelfTestPassesAndTouchesNothingOfThePersons(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Settings("[rules]\ndeny = ['*']\n")
	out, err := box.Command(box.Cuemux, "doctor", "--self-test").Output()
	if err != nil || strings.Count("\n"+string(out), "\nok ") != 22 {
		t.Fatalf("%v:\n%s", err, out)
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
	box.Write(box.Bin+"/seq", "#!/bin/sh\necho \"1 to $1\"; exit 9\n")
	out, err := box.Command(box.Cuemux, "doctor", "--self-test").Output()
	if err == nil {
		t.Error("the exit status is 0")
	}
	contains(t, string(out), "warning  tmux", "unused   window", "ok       password", "failed   output        expected exit=0", "1 to 50000")
}
