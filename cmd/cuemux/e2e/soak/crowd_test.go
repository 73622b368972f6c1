package soak

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
)

// atOnce makes so many calls side by side. The function that it returns waits
// for their replies.
func atOnce(t *testing.T, c *rig.Client, calls int, tool string, args func(i int) rig.Args) (wait func() []mcpclient.Reply) {
	replies := make([]mcpclient.Reply, calls)
	var calling sync.WaitGroup
	for i := range calls {
		calling.Go(func() {
			result, err := c.Call(t.Context(), tool, args(i))
			if replies[i] = mcpclient.ParseReply(result.Text); t.Context().Err() == nil && (err != nil || result.IsError) {
				t.Errorf("%s %v: %s %v", tool, args(i), result.Text, err)
			}
		})
	}
	return func() []mcpclient.Reply {
		calling.Wait()
		return replies
	}
}

func TestAsManyLiveTasksAsAllowed(t *testing.T) {
	tasks := sized(24, 256)
	box := rig.New(t)
	box.Setenv("CUEMUX_BACKEND", "tmux")
	if !*full {
		box.Setenv("CUEMUX_MAX_TASKS", fmt.Sprint(tasks))
	}
	c := box.Serve()
	before := takeStock(box, c)

	began := time.Now()
	started := atOnce(t, c, tasks, "zsh", func(i int) rig.Args {
		return rig.Args{"command": fmt.Sprintf("read -r word; echo $word %d; exit %[1]d", i), "background": true, "yield_after": 600}
	})()
	if t.Logf("%d tasks wait for input after %s", tasks, time.Since(began).Round(time.Millisecond)); t.Failed() {
		return
	}
	began = time.Now()
	if refusal := c.Fails("zsh", rig.Args{"command": "true"}); !strings.Contains(refusal, fmt.Sprintf("limit of %d live tasks", tasks)) {
		t.Errorf("one more gave: %s", refusal)
	}
	t.Logf("one more is refused in %s", time.Since(began).Round(time.Millisecond))
	if listed := len(c.Tasks(nil)); listed != tasks {
		t.Errorf("%d are listed", listed)
	}
	atOnce(t, c, tasks, "zsh_send", func(i int) rig.Args {
		return rig.Args{"task_id": started[i].ID, "input": "for-" + started[i].ID, "wait": 0}
	})()
	for i, task := range started {
		if r := c.Poll(task.ID); r.Output != fmt.Sprintf("for-%s\nfor-%[1]s %d\n", task.ID, i) || r.Fields["exit"] != fmt.Sprint(i) {
			t.Errorf("task %d gave %+v", i, r)
		}
	}
	before.nothingIsLeft(t)
}

func TestKillAnswersBesideTwoHundredWaits(t *testing.T) {
	const waits = 200
	box := rig.New(t)
	c := box.Serve()
	before := takeStock(box, c)
	id := c.Zsh("sleep 600", rig.Args{"yield_after": 0, "background": true}).ID
	ended := atOnce(t, c, waits, "zsh_poll", func(int) rig.Args { return rig.Args{"task_id": id, "wait": 600} })
	rig.Eventually(t, func() error {
		if open := rig.Descriptors(t, c.Cmd.Process.Pid); open < waits+restingDescriptors/2 {
			return fmt.Errorf("not all are waiting: the server has %d descriptors", open)
		}
		return nil
	})
	began := time.Now()
	c.Text("zsh_kill", rig.Args{"task_id": id})
	t.Logf("zsh_kill answers in %s", time.Since(began).Round(time.Millisecond))
	for _, r := range ended() {
		if r.State != "KILLED" {
			t.Fatalf("a wait gave %+v", r)
		}
	}
	before.nothingIsLeft(t)
}
