package memory

import (
	"math/rand/v2"
	"os"
	"sync/atomic"
	"testing"
	"time"
)

func TestThreeTimeoutsRefuseThatPatternAlone(t *testing.T) {
	w := newWorld(t)
	m, other := w.server(), w.server()
	w.record(m, w.hung("sleep 50"), w.hung("sleep  90"), w.hung("git push"), w.hung("git fetch"))
	w.admit(other, w.run("sleep 1"))
	w.record(m, w.hung("sleep 70"))

	w.pass(time.Minute)
	w.refuse(other, "sleep 1", "`sleep N`", "240s")
	w.refuse(w.server(), "sleep 2")
	w.admit(m, w.run("git push"))
	elsewhere, background := w.run("sleep 1"), w.run("sleep 1")
	elsewhere.Project, background.Timeout = "/src/other", 0
	w.admit(m, elsewhere)
	w.admit(m, background)

	status := other.Status()
	equal(t, "state", status.State, Open)
	equal(t, "recent failures", status.RecentFailures, 5)
	equal(t, "time until retry", *status.TimeUntilRetry, 240)
	equal(t, "circuits", len(status.Circuits), 3)
	equal(t, "worst pattern", status.Circuits[0].Pattern, "sleep N")
	equal(t, "another project's circuits", len(New(w.home, "/src/other", "").Status().Circuits), 0)
}

func TestTheHourRolls(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	for range 5 {
		w.pass(31 * time.Minute)
		w.record(m, w.hung("make"))
		w.admit(m, w.run("make"))
	}
	w.pass(28 * time.Minute)
	w.record(m, w.exited("make", 0), w.hung("make"))
	w.refuse(m, "make")
}

func TestKilledAndBackgroundTasksAreNoTimeouts(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	for range 3 {
		killed, background := w.hung("serve"), w.hung("serve")
		killed.Killed, background.Timeout = true, 0
		w.record(m, killed, background, w.exited("serve", 124))
	}
	equal(t, "recent failures", m.Status().RecentFailures, 0)
	equal(t, "timeout rate", w.query(m, "serve").TimeoutRate, 0)
}

func TestTheTrialClosesOrReopens(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	w.trip(m, "make")
	w.pass(recovery - time.Millisecond)
	w.refuse(m, "make", "Retry in 1s")
	w.pass(time.Millisecond)
	equal(t, "state", m.Status().State, HalfOpen)

	trial := w.admit(m, w.run("make"))
	w.refuse(w.server(), "make", trial.TaskID)
	w.record(m, w.hang(trial))
	w.refuse(w.server(), "make", "300s")

	w.pass(2 * time.Hour)
	w.record(m, w.hang(w.admit(m, w.run("make"))))
	w.refuse(m, "make", "300s")

	w.pass(recovery)
	w.record(m, w.end(w.admit(m, w.run("make")), time.Second, 2))
	equal(t, "standing", w.server().Status().Standing, Standing{State: Closed})
	w.record(m, w.hung("make"), w.hung("make"))
	w.admit(m, w.run("make"))
}

func TestHalfOpenAdmitsOneOfManyCalls(t *testing.T) {
	w := newWorld(t)
	servers := []*Memory{w.server(), w.server(), w.server(), w.server()}
	w.trip(servers[0], "make")
	w.pass(recovery)
	var admitted atomic.Int32
	concurrently(32, func(i int) {
		if _, err := servers[i%len(servers)].Admit(w.run("make")); err == nil {
			admitted.Add(1)
		}
	})
	equal(t, "admitted", admitted.Load(), 1)
}

func TestATrialWithoutAVerdictFreesItsPlace(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	w.trip(m, "make")
	w.pass(recovery)
	m.Withdraw(w.admit(m, w.run("make")))

	killed := w.end(w.admit(m, w.run("make")), time.Second, 143)
	killed.Killed = true
	w.record(w.server(), killed)

	silent := w.admit(m, w.run("make"))
	w.pass(silent.Timeout + trialGrace)
	w.admit(m, w.run("make"))
	equal(t, "state", m.Status().State, HalfOpen)
}

func TestOnlyATrialDecides(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	early := Outcome{Run: w.run("make"), Started: w.now(), Duration: 6 * time.Minute}
	w.trip(m, "make")
	w.pass(recovery + time.Minute)
	background := w.exited("make", 0)
	background.Timeout = 0
	w.record(m, early, background)
	equal(t, "state", m.Status().State, HalfOpen)
	w.pass(untried)
	equal(t, "state a day later", m.Status().State, Closed)
}

func TestAnOutcomeCountsBeforeItIsRecordedAndOnlyOnce(t *testing.T) {
	w := newWorld(t)
	m, other := w.server(), w.server()
	first, second := w.hung("make"), w.hung("make")
	finish(m, first)
	w.record(other, first, second, first)
	finish(m, second)
	w.admit(m, w.run("make"))
	third := w.hung("make")
	says(t, finish(m, third), "A.L.A.N.", "300s")
	w.refuse(m, "make")

	w.record(other, third)
	if _, err := other.Reset(""); err != nil {
		t.Fatal(err)
	}
	finish(m, third)
	w.record(m, first, second, third)
	equal(t, "standing after a reset", m.Status().Standing, Standing{State: Closed})
}

func TestOnlyAChangeToACircuitIsUrgent(t *testing.T) {
	w := newWorld(t)
	m, timeout := w.server(), w.hung("make")
	equal(t, "a failure", m.Observe(w.exited("make", 1)), false)
	equal(t, "a timeout", m.Observe(timeout), true)
	w.record(m, timeout, w.hung("make"), w.hung("make"))
	equal(t, "a recorded timeout", m.Observe(timeout), false)
	w.pass(2 * window)
	equal(t, "a good trial", m.Observe(w.exited("make", 0)), true)
}

func TestTheOrderOfRecordingDoesNotMatter(t *testing.T) {
	w := newWorld(t)
	outcomes := []Outcome{w.hung("make"), w.exited("make", 0), w.hung("make"), w.hung("make")}
	random := rand.New(rand.NewPCG(1, 2))
	for range 6 {
		m := New("", project, t.TempDir()+"/db")
		m.now = w.now
		for _, i := range random.Perm(len(outcomes)) {
			w.record(m, outcomes[i])
		}
		m.own = nil
		equal(t, "time until retry", *m.Status().TimeUntilRetry, 300)
	}
}

func TestResetOneOrAll(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	for _, command := range []string{"sleep 9", "head -5 f", "make"} {
		w.trip(m, command)
	}
	reset := func(m *Memory, command string, want int) {
		t.Helper()
		if count, err := m.Reset(command); count != want || err != nil {
			t.Errorf("Reset(%q) = %d, %v", command, count, err)
		}
	}
	reset(New(w.home, "/src/other", ""), "", 0)
	reset(m, "ls", 0)
	reset(m, "sleep  1", 1)
	reset(m, "head -N f", 1)
	w.admit(w.server(), w.run("sleep 9"))
	w.refuse(m, "make")
	reset(m, "", 1)
	w.admit(w.server(), w.run("make"))
	equal(t, "observations", w.count(m), 9)
}

func TestAClockSetBackRefusesNothing(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	w.trip(m, "make")
	w.pass(-3 * time.Hour)
	w.admit(m, w.run("make"))
	equal(t, "weight", w.query(m, "make").WeightedTotal, 3)
}

func TestTheNextWriteMendsTheCopyOfTheCircuits(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	w.trip(m, "make")
	if err := os.WriteFile(w.path()+".circuits", []byte("{torn"), 0o600); err != nil {
		t.Fatal(err)
	}
	w.admit(w.server(), w.run("make"))
	w.record(m, w.exited("ls", 0))
	w.refuse(w.server(), "make")
}
