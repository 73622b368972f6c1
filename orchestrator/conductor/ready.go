package conductor

import (
	"context"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/internal/clock"
	"cuemux/prompts"
	"cuemux/prompts/agents"
)

// readyLimit keeps a spawn inside the time that clients allow a call.
const readyLimit = 40 * time.Second

// awaitReady waits until the tab can take a prompt, or never will by itself.
func (c *Conductor) awaitReady(ctx context.Context, profiles agents.Profiles, p place, request SpawnRequest) (l look, ready bool, err error) {
	// Behind a launcher such as npx, an agent may be silent for long.
	agentComes := slices.ContainsFunc(strings.Fields(request.Command), func(word string) bool {
		return profiles.Identify([]string{word}).HasBox()
	})
	started := time.Now()
	for sign, since := "", started; ; {
		if l, err = c.lookAtOne(ctx, profiles, 100, p); err != nil {
			return l, false, err
		}
		now := string(l.State)
		if !l.profile.HasBox() {
			now += l.picture()
		}
		if now != sign {
			sign, since = now, time.Now()
		}
		held, waited := time.Since(since), time.Since(started)
		switch {
		case l.gone, l.shown.dead, waited > readyLimit, held >= steady && (l.State == agents.Blocked || l.State == agents.Exited):
			return l, false, nil
		case l.profile.HasBox():
			// An agent may show its input box just before its first question.
			ready = l.State != agents.Unknown && held >= time.Second
		case l.State == agents.Idle:
			ready = held >= steady
		case !agentComes && len(l.tree) > 0:
			reads := held >= settled && l.activity() != prompts.Busy
			ready = reads || waited >= speechless && (request.Prompt == "" || held >= 2*speechless)
		}
		if ready {
			return l, true, nil
		}
		if err := clock.Sleep(ctx, 100*time.Millisecond); err != nil {
			return l, false, err
		}
	}
}
