package soak

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
)

func TestAFloodStaysWithinMemoryAndTheLogLimit(t *testing.T) {
	const mostMemory = 50
	for name, flood := range map[string]struct {
		command string
		lasts   time.Duration
	}{
		"lines":           {"yes", sized(time.Second, time.Minute)},
		"one line":        {`yes | tr -d '\n'`, sized(time.Second, 10*time.Second)},
		"one escape code": {`printf 'y\e]0;'; yes | tr -d '\n'`, sized(0, 5*time.Second)},
		"random bytes":    {`printf y; cat /dev/urandom`, sized(0, 5*time.Second)},
	} {
		t.Run(name, func(t *testing.T) {
			box, limit := rig.New(t), sized[int64](4<<20, 256<<20)
			if !*full {
				box.Setenv("CUEMUX_MAX_LOG", fmt.Sprint(limit))
			}
			c := box.Serve()
			// Not in the output, where random bytes can draw over it.
			r := c.Zsh("echo $PPID >runner; "+flood.command, rig.Args{"wait_for": `y`, "background": true})
			var runner int
			pid, _ := os.ReadFile(box.Work + "/runner")
			if _, err := fmt.Sscan(string(pid), &runner); err != nil {
				t.Fatalf("%v after %.100q", err, r.Output)
			}
			var disk int64
			for began := time.Now(); time.Since(began) < flood.lasts || disk == 0; {
				c.Poll(r.ID, rig.Args{"wait": 0.25, "wait_for": "never printed"})
				disk = max(disk, rig.DiskUse(box.State+"/tasks"))
			}
			runnerPeak := rig.PeakMemory(t, runner)
			c.Text("zsh_kill", rig.Args{"task_id": r.ID})
			whole := c.Poll(r.ID, rig.Args{"full_output": true})
			c.Text("zsh_read", rig.Args{"task_id": r.ID, "from_line": -3})
			written, serverPeak := int64(c.Tasks(rig.Args{"all": true})[r.ID].OutputBytes), rig.PeakMemory(t, c.Cmd.Process.Pid)

			t.Logf("%d MB of output; at most %d MB on disk, %d MB in the server, %d MB in the runner", written>>20, disk>>20, serverPeak, runnerPeak)
			if disk > limit || max(serverPeak, runnerPeak) > mostMemory {
				t.Errorf("want at most %d MB on disk and %d MB in each", limit>>20, mostMemory)
			}
			if whole.State != "KILLED" || written > limit && !strings.Contains(whole.Output, "bytes were not kept") {
				t.Errorf("got %s, or the gap is not stated", whole.State)
			}
		})
	}
}
