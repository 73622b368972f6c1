package soak

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
	"cuemux/store"
)

// job is a command with all that must come of it.
type job struct {
	args rig.Args
	// answer is sent at its prompt. With killed, it is killed once all its
	// output is in.
	answer string
	killed bool
	output string
	exit   int
}

func count(from, to int) string {
	var text strings.Builder
	for i := from; i <= to; i++ {
		fmt.Fprintln(&text, i)
	}
	return text.String()
}

// newJob returns the nth command of the mix. No two have the same output.
func newJob(n, caller int) job {
	random := rand.New(rand.NewPCG(*seed, uint64(n)))
	j := job{args: rig.Args{"timeout": 600}, output: fmt.Sprintf("job %d é世\n", n), exit: random.IntN(4) * random.IntN(40)}
	command := "echo " + strings.TrimSpace(j.output)
	switch random.IntN(12) {
	case 0:
		command += " | cat"
	case 1:
		command += " >&2"
	case 2:
		last := n + random.IntN(20000)
		command, j.output = fmt.Sprintf("seq %d %d", n, last), count(n, last)
	case 3:
		last := n + random.IntN(500)
		command, j.output, j.args["pty"] = fmt.Sprintf("seq %d %d", n, last), count(n, last), true
	case 4:
		command, j.args["stdin"] = "cat", j.output
	case 5:
		command, j.answer = `read -r line; echo "$line"`, strings.TrimSpace(j.output)
		j.output += j.output // the terminal echoes the answer
	case 6:
		command, j.output = fmt.Sprintf("for i in {%d..%d}; do echo $i; sleep 0.01; done", n, n+4), count(n, n+4)
		j.args["yield_after"] = 0
	case 7:
		command, j.args["session"] = fmt.Sprintf("kept='%s'; echo $kept", strings.TrimSpace(j.output)), fmt.Sprint(caller)
	case 8:
		command, j.killed, j.args["wait_for"] = command+"; sleep 600", true, `\n`
	case 9:
		command, j.exit = command+"; kill -TERM $$", 128+15
	}
	j.args["command"], j.args["max_output"] = fmt.Sprintf("%s; exit %d", command, j.exit), 1<<20
	return j
}

// run starts the job on the first server, and turns to another for each later call.
func (j job) run(ctx context.Context, server func() *rig.Client) error {
	call := func(tool string, args rig.Args) (mcpclient.Reply, error) {
		result, err := server().Call(ctx, tool, args)
		if err == nil && result.IsError {
			err = fmt.Errorf("%s: %s", tool, result.Text)
		}
		return mcpclient.ParseReply(result.Text), err
	}
	r, err := call("zsh", j.args)
	// A reply ends a line that was still unfinished, so newlines are compared apart.
	id, output, flat := r.ID, r.Output, strings.NewReplacer("\n", "").Replace
	for err == nil && r.State == "RUNNING" {
		poll := rig.Args{"task_id": id, "wait": 0.02, "max_output": 1 << 20}
		switch {
		case j.answer != "" && r.Fields["waiting"] == "input":
			_, err = call("zsh_send", rig.Args{"task_id": id, "input": j.answer, "wait": 0})
			j.answer = ""
		case j.killed && output == j.output:
			_, err = call("zsh_kill", rig.Args{"task_id": id})
		case j.args["yield_after"] == nil && !j.killed:
			poll["wait"] = 5
		}
		if err == nil {
			r, err = call("zsh_poll", poll)
			output += r.Output
		}
	}
	if err == nil && output != j.output && flat(output) == flat(j.output) {
		r, err = call("zsh_poll", rig.Args{"task_id": id, "full_output": true, "max_output": 1 << 20})
		output = r.Output
	}
	want := fmt.Sprint("COMPLETED", j.exit)
	if j.killed {
		want = "KILLED"
	}
	if got := r.State + r.Fields["exit"]; err == nil && (got != want || output != j.output) {
		err = fmt.Errorf("got %s and %d bytes %.200q %s, want %s and %d bytes", got, len(output), output, r.Notes, want, len(j.output))
	}
	return err
}

func TestMixedCommandsLoseAndLeaveNothing(t *testing.T) {
	commands, callers := sized(300, 10_000), sized(10, 30)
	box := rig.New(t)
	box.Setenv("CUEMUX_BACKEND", "tmux")
	servers := make([]*rig.Client, sized(3, 8))
	for i := range servers {
		servers[i] = box.Serve()
	}
	before := takeStock(box, servers...)

	began := time.Now()
	var next atomic.Int64
	var calling sync.WaitGroup
	for caller := range callers {
		calling.Go(func() {
			for n := int(next.Add(1)); n <= commands && !t.Failed(); n = int(next.Add(1)) {
				ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
				j, turn := newJob(n, caller), n
				if err := j.run(ctx, func() *rig.Client { turn++; return servers[turn%len(servers)] }); err != nil {
					t.Errorf("seed %d, job %d, %.200s: %v", *seed, n, fmt.Sprint(j.args), err)
				}
				cancel()
			}
		})
	}
	calling.Wait()
	t.Logf("%d commands from %d servers, %d at once, in %s", commands, len(servers), callers, time.Since(began).Round(time.Second))
	if stored := len(store.Home(box.State).Find("")); stored != commands+len(servers) {
		t.Errorf("%d tasks are stored", stored)
	}
	before.nothingIsLeft(t)
}
