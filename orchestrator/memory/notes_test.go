package memory

import (
	"fmt"
	"testing"
	"time"
)

func TestOrdinaryCommandsGetNoNotes(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	for i := range 20 {
		run := w.admit(m, w.run("make"))
		says(t, m.Running(run, time.Millisecond))
		o := w.end(run, 100*time.Millisecond, i%3)
		says(t, finish(m, o))
		w.record(m, o)
	}
}

func TestANoteForAPatternThatMostlyTimesOut(t *testing.T) {
	w := newWorld(t)
	first := w.hung("make")
	says(t, finish(w.server(), first))
	w.record(w.server(), first, w.exited("make", 0))
	m := w.server()
	says(t, m.Running(w.admit(m, w.run("make")), 0))

	w.record(m, w.hung("make"))
	w.pass(time.Minute)
	run := w.admit(m, w.run("make"))
	says(t, m.Running(run, 0), "A.L.A.N.", "67% of the time (3 runs)", "longer timeout")
	says(t, m.Running(run, 0))
	says(t, finish(m, w.end(run, time.Second, 0)))
}

func TestATimeoutWhileWaitingForInputIsNamed(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	for range 3 {
		o := w.hang(w.admit(m, w.run("read answer")))
		o.WasWaiting = true
		finish(m, o)
	}
	w.refuse(m, "read answer", "waiting for input")
	says(t, m.Running(w.run("read answer"), 0), "waiting for input", "more time would not help")
}

func TestNotesNearTheTimeout(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	says(t, finish(m, w.end(w.run("make"), 8*time.Second, 0)))
	run := w.run("test")
	says(t, m.Running(run, 9*time.Second), "over 80% of its 10s")
	says(t, finish(m, w.end(w.run("lint"), 9*time.Second, 0)), "has taken 9s", "80%")
	says(t, finish(m, w.exited("lint", 0)), "has taken 9s")
	patient := w.run("lint")
	patient.Timeout = time.Minute
	says(t, finish(m, w.end(patient, time.Second, 0)))
}

func TestANoteForTheSameCommandFailingThreeTimes(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	for _, command := range []string{"exit 1", "exit 2", "exit 3", "exit 1"} {
		says(t, finish(m, w.exited(command, 1)))
	}
	third := w.exited("exit 1", 1)
	says(t, finish(m, third), "A.L.A.N.", "failed 3 times running")
	says(t, finish(m, third))
	says(t, finish(m, w.exited("exit 1", 1)))

	w.pass(2 * time.Hour)
	says(t, finish(m, w.exited("exit 2", 1)))
	says(t, finish(m, w.exited("exit 2", 1)))
}

func TestTheUsualDurationIsThisProjectsMedianSuccess(t *testing.T) {
	w := newWorld(t)
	elsewhere := w.run("make")
	elsewhere.Project = "/src/other"
	w.record(w.server(), w.end(elsewhere, time.Hour, 0), w.exited("make", 2), w.exited("make", 2),
		w.end(w.run("make"), 2*time.Second, 0), w.end(w.run("make"), 7*time.Second, 0), w.end(w.run("make"), 3*time.Second, 0))
	m := w.server()
	says(t, m.Running(w.admit(m, w.run("make")), time.Second), "A.L.A.N.", "usually takes 3s (3 runs)")
	equal(t, "usual", m.Usual(project, "make"), 3*time.Second)
	equal(t, "usual of an unknown command", m.Usual(project, "ls"), 0)
}

func TestNotesLookAtTheLatestRunsOnly(t *testing.T) {
	w := newWorld(t)
	var outcomes []Outcome
	for i := range 500 {
		run := w.run("make")
		run.TaskID = fmt.Sprint(i * 37 % 500) // stored in the order of their ids
		outcomes = append(outcomes, w.end(run, time.Duration(i)*time.Second, 0))
	}
	w.record(w.server(), outcomes...)
	m := w.server()
	says(t, m.Running(w.admit(m, w.run("make")), 0), "usually takes 7m55s (50 runs)")
}
