package conductor

import (
	"context"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/internal/clock"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts"
	"cuemux/prompts/agents"
)

const (
	// readyLimit keeps a spawn inside the time that clients allow a call.
	readyLimit = 40 * time.Second
	// loadLimit is how long a resumed agent may take to show its conversation.
	loadLimit = 10 * time.Second
)

// awaitReady waits until the tab can take a prompt, or never will by itself.
func (s *spawning) awaitReady(ctx context.Context, t terminal.Terminal) (o observation, ready bool, err error) {
	// Behind a launcher such as npx, an agent may be silent for long.
	agentComes := slices.ContainsFunc(strings.Fields(s.command), func(word string) bool {
		return s.profiles.Identify([]string{word}).HasBox()
	})
	started := time.Now()
	for sign, since := "", started; ; {
		if o, err = s.observe(ctx, s.profiles, 100, t); err != nil {
			return o, false, err
		}
		now := string(o.State)
		if !o.profile.HasBox() {
			now += o.picture()
		}
		if now != sign {
			sign, since = now, time.Now()
		}
		held, waited := time.Since(since), time.Since(started)
		switch {
		case o.snapshot.Ended, waited > s.config.LimitWait(readyLimit), held >= steadyTime && (o.State == agents.Blocked || o.State == agents.Exited):
			return o, false, nil
		case o.profile.HasBox():
			// An agent may show its input box just before its first question.
			ready = o.State != agents.Unknown && held >= time.Second
			// opencode shows an empty box before it has loaded a conversation, and drops what is typed there.
			mayBeLoading := s.worker.Conversation != "" && held < loadLimit
			ready = ready && (!mayBeLoading || o.agent().Latest().Found)
		case o.State == agents.Idle:
			ready = held >= steadyTime
		case !agentComes && len(o.snapshot.Processes()) > 0:
			reads := held >= settleTime && o.snapshot.Activity() != prompts.Busy
			ready = reads || waited >= noOutputTimeout && (s.request.Prompt == "" || held >= 2*noOutputTimeout)
		}
		if ready {
			return o, true, nil
		}
		if err := clock.Sleep(ctx, 100*time.Millisecond); err != nil {
			return o, false, err
		}
	}
}
