package memory

import (
	"strings"
	"sync"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
)

func TestThreeTimeoutsRefuseThatPatternAlone(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c, other := box.Serve(), box.Serve()
		ends(t, other.Zsh("sleep 0"), "COMPLETED")
		has(t, ask(t, c, "zsh_neverhang_status", nil), object{
			"state": "closed", "recent_failures": 0, "failure_threshold": 3, "recovery_timeout": 300,
			"opened_at": nil, "time_until_retry": nil, "circuits": []any{},
		})
		ends(t, c.Zsh("sleep 500", soon), "TIMEOUT")
		ends(t, c.Zsh("sleep  900", soon), "TIMEOUT")
		contains(t, ends(t, c.Zsh("sleep 700", soon), "TIMEOUT").Notes, "[A.L.A.N.", "background=true")

		refused(t, c, "sleep 1", "Retry in")
		ends(t, c.Zsh("echo hi"), "COMPLETED")
		ends(t, c.Zsh("sleep 0", rig.Args{"background": true}), "COMPLETED")
		status := ask(t, other, "zsh_neverhang_status", nil)
		has(t, status, object{"state": "open", "recent_failures": 3})
		has(t, status["circuits"].([]any)[0], object{"pattern": "sleep N", "state": "open", "opened_at": status["opened_at"]})
		if left := status["time_until_retry"].(float64); left <= 0 || left > 300 {
			t.Errorf("time_until_retry is %v", left)
		}
		has(t, ask(t, other, "zsh_health", nil)["neverhang"], object{"state": "open"})
		refused(t, other, "sleep 2")
		refused(t, box.Serve(), "sleep 3")

		elsewhere := box.Command(box.Cuemux, "serve")
		elsewhere.Dir = box.Home
		ends(t, box.Connect(elsewhere).Zsh("sleep 0"), "COMPLETED")

		has(t, ask(t, other, "zsh_neverhang_reset", rig.Args{"command": "make"}), object{"success": true})
		refused(t, c, "sleep 1")
		has(t, ask(t, other, "zsh_neverhang_reset", nil), object{"success": true})
		ends(t, c.Zsh("sleep 0"), "COMPLETED")
		has(t, ask(t, c, "zsh_neverhang_status", nil), object{"state": "closed", "recent_failures": 0})
	})
}

func TestTimeoutsWhileNoServerRanOpenTheCircuit(t *testing.T) {
	box := newBox(t)
	c := box.Serve()
	// Locked out, the server can record nothing, however slow the machine.
	release := lockDatabase(t, box)
	for range 3 {
		c.Zsh("sleep 500", rig.Args{"timeout": 1, "yield_after": 0})
	}
	c.Kill()
	release()
	awaitResults(t, box, 3)
	next := box.Serve()
	refused(t, next, "sleep 1")
	has(t, query(t, next, "sleep 1"), object{"observations": 3, "timeout_rate": 1})
}

func TestKillsAreNoTimeouts(t *testing.T) {
	c := newBox(t).Serve()
	for _, background := range []bool{false, true, false, true} {
		id := c.Zsh("sleep 500", rig.Args{"yield_after": 0, "background": background}).ID
		c.Text("zsh_kill", rig.Args{"task_id": id})
	}
	has(t, query(t, c, "sleep 1"), object{"observations": 4, "timeout_rate": 0, "success_rate": 0})
	has(t, ask(t, c, "zsh_neverhang_status", nil), object{"state": "closed", "recent_failures": 0})
}

func TestHalfOpenAdmitsOneTrialAmongServers(t *testing.T) {
	const command = "until [ -e go ]; do sleep 0.02; done"
	box := newBox(t)
	timedOutAgo(t, box, command, 6*time.Minute)
	servers := []*rig.Client{box.Serve(), box.Serve(), box.Serve()}
	has(t, ask(t, servers[0], "zsh_neverhang_status", nil), object{"state": "half_open", "time_until_retry": 0})

	texts := make([]string, 12)
	var calls sync.WaitGroup
	for i := range texts {
		calls.Go(func() {
			result, _ := servers[i%3].Call(t.Context(), "zsh", rig.Args{"command": command, "yield_after": 0})
			texts[i] = result.Text
		})
	}
	calls.Wait()
	all := strings.Join(texts, "\n")
	if strings.Count(all, "[RUNNING") != 1 || strings.Count(all, "is its one trial") != len(texts)-1 {
		t.Fatalf("not one trial:\n%s", all)
	}
	for _, text := range texts {
		if reply := mcpclient.ParseReply(text); reply.State == "RUNNING" {
			servers[0].Text("zsh_kill", rig.Args{"task_id": reply.ID})
			ends(t, servers[0].Poll(reply.ID), "KILLED")
		}
	}

	box.Write("go", "")
	contains(t, ends(t, servers[1].Zsh(command), "COMPLETED").Notes, "trial")
	has(t, ask(t, servers[2], "zsh_neverhang_status", nil), object{"state": "closed", "recent_failures": 0})
}

func TestATrialThatTimesOutReopens(t *testing.T) {
	box := newBox(t)
	timedOutAgo(t, box, "sleep 5", 6*time.Minute)
	c := box.Serve()
	ends(t, c.Zsh("sleep 500", soon), "TIMEOUT")
	refused(t, c, "sleep 1", "Retry in")
}

func TestTheCommandLineSharesTheMemory(t *testing.T) {
	box := newBox(t)
	for range 3 {
		if out, err := box.Command(box.Cuemux, "run", "--timeout", "0.2", "--", "sleep 500").CombinedOutput(); err == nil {
			t.Fatalf("no timeout: %s", out)
		}
	}
	out, err := box.Command(box.Cuemux, "run", "--timeout", "0.2", "--", "sleep 0").CombinedOutput()
	if contains(t, string(out), "NEVERHANG"); err == nil {
		t.Error("a refusal exited with 0")
	}
	has(t, query(t, box.Serve(), "sleep 1"), object{"observations": 3})
}

func TestAMuchLongerTimeoutIsTheTrial(t *testing.T) {
	box := newBox(t)
	timedOutAgo(t, box, "sleep 0.1", 10*time.Second)
	c := box.Serve()
	refused(t, c, "sleep 0.1", "a timeout of at least 2s")
	contains(t, c.Fails("zsh", rig.Args{"command": "sleep 0.1", "timeout": 1.5}), "NEVERHANG")
	contains(t, ends(t, c.Zsh("sleep 0.1", rig.Args{"timeout": 600}), "COMPLETED").Notes, "trial")
	ends(t, c.Zsh("sleep 0.1"), "COMPLETED")
}
