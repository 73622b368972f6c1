package soak

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
)

func TestEachCommandRunsOnceWhileLinksAreCut(t *testing.T) {
	rig.LinuxOnly(t, "it uses network namespaces and nftables")
	if !rig.IsLinuxRoot() {
		t.Skip("only root can make a network namespace")
	}
	t.Parallel()
	const agentsPerHost = 2
	hosts, commands := sized(2, 20), sized(24, 2000)
	n := newNetwork(t, hosts)
	n.laptop.Setenv("CUEMUX_HOST_TIMEOUT", sized("2", "6"))
	serve := append(n.laptop.inside(), n.laptop.Cuemux, "serve")
	d := &driver{t: t, client: n.laptop.Connect(n.laptop.Command(serve[0], serve[1:]...))}
	if !d.run(rand.New(rand.NewPCG(*seed, 0)), "h0", -1) { // the hosts share this copy of cuemux
		t.FailNow()
	}

	ctx, stopCutting := context.WithCancel(t.Context())
	var cuts atomic.Int64
	var cutting, working sync.WaitGroup
	for i := range hosts + 1 {
		address, meanGap := hostAddress(i), sized(time.Second, 8*time.Second)
		if i == hosts { // all links at once
			address, meanGap = laptopAddress, sized(4*time.Second, 40*time.Second)
		}
		random := rand.New(rand.NewPCG(*seed, uint64(1000+i)))
		cutting.Go(func() { cuts.Add(n.cutAtRandom(ctx, random, address, meanGap)) })
	}
	for agent := range hosts * agentsPerHost {
		random := rand.New(rand.NewPCG(*seed, uint64(1+agent)))
		working.Go(func() {
			for job := agent; job < commands; job += hosts * agentsPerHost {
				if !d.run(random, fmt.Sprint("h", agent%hosts), job) {
					return
				}
			}
		})
	}
	working.Wait()
	stopCutting()
	cutting.Wait()

	runs := make([]int, commands)
	for i, host := range n.hosts {
		log, _ := os.ReadFile(host.Work + "/runs")
		for word := range strings.FieldsSeq(string(log)) {
			if job, _ := strconv.Atoi(word); job >= 0 && job%hosts == i {
				runs[job]++
			} else if job >= 0 {
				t.Errorf("command %d ran on host %d", job, i)
			}
		}
	}
	if job := slices.IndexFunc(runs, func(count int) bool { return count != 1 }); job >= 0 {
		t.Errorf("command %d ran %d times", job, runs[job])
	}
	t.Logf("%d commands on %d hosts, with %d cuts: %d calls, of which %d had an unknown outcome and %d did not arrive",
		commands, hosts, cuts.Load(), d.calls.Load(), d.unknown.Load(), d.undelivered.Load())
}

// cutAtRandom cuts and restores an address until ctx ends, and returns how often.
func (n network) cutAtRandom(ctx context.Context, random *rand.Rand, address string, meanGap time.Duration) (cuts int64) {
	pass := func(longest time.Duration) {
		select {
		case <-time.After(time.Duration(random.Int64N(int64(longest)))):
		case <-ctx.Done():
		}
	}
	for pass(2 * meanGap); ctx.Err() == nil; pass(2 * meanGap) {
		manner, longest := "broken", sized(500*time.Millisecond, 2*time.Second)
		if random.IntN(3) == 0 {
			manner, longest = "silent", sized(3*time.Second, 12*time.Second)
		}
		restore := n.cut(address, manner)
		pass(longest)
		restore()
		cuts++
	}
	return cuts
}

// driver acts as a careful agent: it repeats a command only when told that it never started.
type driver struct {
	t                           *testing.T
	client                      *rig.Client
	calls, unknown, undelivered atomic.Int64
}

// run sees one command through, and reports whether its output and status were exact.
func (d *driver) run(random *rand.Rand, host string, job int) bool {
	lines, exit := random.IntN(400), random.IntN(100)
	command := fmt.Sprintf("echo %d >> runs; printf 'first %%d\\n' {0..%d}; sleep %.2f; echo last %[1]d; exit %[4]d", job, lines, random.Float64()*0.4, exit)
	var want, got strings.Builder
	for line := range lines + 1 {
		fmt.Fprintln(&want, "first", line)
	}
	fmt.Fprintln(&want, "last", job)

	id, confirmed := "", false
	for deadline := time.Now().Add(10 * time.Minute); time.Now().Before(deadline); {
		tool, args := "zsh_poll", rig.Args{"task_id": id, "wait": random.Float64()}
		if id == "" {
			tool, args = "zsh", rig.Args{"host": host, "command": command, "yield_after": random.Float64() * 0.6}
		}
		d.calls.Add(1)
		result, err := d.client.Call(d.t.Context(), tool, args)
		if err != nil {
			d.t.Errorf("command %d: %v", job, err)
			return false
		}
		switch r := mcpclient.ParseReply(result.Text); {
		case r.State == "RUNNING" || r.State == "COMPLETED":
			id, confirmed = r.ID, true
			if got.WriteString(r.Output); r.State == "RUNNING" {
				continue
			}
			exact := got.String() == want.String() && r.Fields["exit"] == strconv.Itoa(exit)
			if !exact {
				d.t.Errorf("command %d, task %s: %d bytes for %d, exit %s for %d; notes: %s", job, id, got.Len(), want.Len(), r.Fields["exit"], exit, r.Notes)
			}
			return exact
		case r.State == "UNKNOWN":
			id = r.ID
			d.unknown.Add(1)
		case strings.Contains(result.Text, "unknown task") && !confirmed:
			id = ""
			d.undelivered.Add(1)
		case strings.Contains(result.Text, "cannot be used") || strings.Contains(result.Text, "link dropped"):
			d.undelivered.Add(1)
		default:
			d.t.Errorf("command %d: %s", job, result.Text)
			return false
		}
		time.Sleep(time.Duration(random.Int64N(int64(time.Second)))) // an agent takes a moment, too
	}
	d.t.Errorf("command %d never came to an end", job)
	return false
}
