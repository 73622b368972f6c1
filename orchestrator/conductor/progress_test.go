package conductor

import (
	"testing"
	"time"

	"cuemux/orchestrator/internal/transcript"
	"cuemux/prompts/agents"
)

// claudeAt returns a turn of Claude Code that was sent, and whose screen last changed, so long ago.
func claudeAt(t *testing.T, state agents.State, ago time.Duration, e evidence) progress {
	profiles, err := agents.Load(nil)
	if err != nil {
		t.Fatal(err)
	}
	var o observation
	o.profile, o.State, o.snapshot.Height = profiles.Identify([]string{"claude"}), state, 40
	o.Transcript = []string{"✻ Worked for 1s"}
	sent := turn{At: time.Unix(1, 0), Message: true, ToAgent: true}
	return progress{now: o, turn: sent, evidence: e, age: ago, held: ago, quiet: ago}
}

func TestWhenAnAgentsTurnIsOverAndHow(t *testing.T) {
	shown := agents.Answer{Text: "done", Fresh: true, Echoed: true}
	banner := agents.Answer{Text: "Welcome", Fresh: true, Cut: true}
	logged := func(outcome transcript.Outcome) transcript.Turn {
		return transcript.Turn{Found: true, Outcome: outcome, Answer: "exact"}
	}
	for name, c := range map[string]struct {
		state agents.State
		ago   time.Duration
		evidence
		want string
	}{
		"the transcript needs no quiet screen":  {agents.Idle, 0, evidence{logged: logged(transcript.Answered)}, "transcript answered exact"},
		"but not one that is half drawn":        {agents.Unknown, 0, evidence{logged: logged(transcript.Answered)}, "open"},
		"unless it stays so":                    {agents.Unknown, steadyTime, evidence{logged: logged(transcript.Answered)}, "transcript answered exact"},
		"a stop hook may still run":             {agents.Working, time.Minute, evidence{shown, logged(transcript.Answered)}, "open"},
		"the screen alone must be still":        {agents.Idle, steadyTime / 2, evidence{screen: shown}, "open"},
		"a still screen serves":                 {agents.Idle, steadyTime, evidence{screen: shown}, "screen answered done"},
		"a transcript may lag":                  {agents.Idle, logLag / 2, evidence{shown, logged("")}, "open"},
		"but not for long":                      {agents.Idle, logLag, evidence{shown, logged("")}, "screen answered done"},
		"a greeting is no answer":               {agents.Idle, 2 * noOutputTimeout, evidence{screen: banner}, "open"},
		"nor does it become one":                {agents.Idle, noAnswerTimeout, evidence{screen: banner}, "screen interrupted "},
		"a question leaves the turn open":       {agents.Blocked, time.Hour, evidence{screen: shown}, "open"},
		"an exit before the answer interrupts":  {agents.Exited, steadyTime, evidence{logged: logged("")}, "screen interrupted "},
		"a failure in the transcript is passed": {agents.Idle, 0, evidence{shown, logged(transcript.Failed)}, "transcript failed exact"},
	} {
		p, got := claudeAt(t, c.state, c.ago, c.evidence), "open"
		if p.over() {
			r := resultOf(p.now, p.turn, p.evidence, true, true)
			got = r.Source + " " + string(r.Outcome) + " " + r.text
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
