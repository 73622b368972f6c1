package conductor

import (
	"context"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/clock"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/internal/transcript"
	"cuemux/prompts"
	"cuemux/prompts/agents"
)

const (
	// readyLimit keeps a spawn inside the time that clients allow a call.
	readyLimit = 40 * time.Second
	// loadLimit is how long a resumed agent may take to show its conversation.
	loadLimit = 10 * time.Second
)

// Start describes a program that has just been started in a tab.
type Start struct {
	Command string
	// Prompt is the first text that it will be sent, and Conversation the one that it resumes. Both may be "".
	Prompt, Conversation string
}

// Started is that tab, once it can take a prompt or never will by itself.
type Started struct {
	Tab   api.Tab
	Ready bool
	// Gone says that the tab has closed.
	Gone bool
	// Screen is the end of its text.
	Screen string
	// Agent is the name of its profile, if it runs an agent whose files are in reach.
	// FirstTurn is then where that agent's transcripts stand.
	Agent     string
	FirstTurn transcript.Mark
}

// AwaitReady waits until a new tab is ready, asks a question or has ended.
func (c *Conductor) AwaitReady(ctx context.Context, t terminal.Terminal, start Start) (Started, error) {
	o, ready, err := c.awaitReady(ctx, t, start)
	if err != nil {
		return Started{}, err
	}
	if now, err := c.find(ctx, api.Address{Target: t.Target}); err == nil {
		o.Terminal = now // it has its folder by now
	}
	started := Started{Tab: c.entry(o), Ready: ready, Gone: o.snapshot.Closed, Screen: clip(o.lastLines(), outputLimit)}
	if o.profile != nil && o.runtime == o.profile.Name {
		started.Agent, started.FirstTurn = o.profile.Name, o.agent().Mark(start.Prompt)
	}
	return started, nil
}

func (c *Conductor) awaitReady(ctx context.Context, t terminal.Terminal, start Start) (o observation, ready bool, err error) {
	profiles, _ := c.Profiles()
	// Behind a launcher such as npx, an agent may be silent for long.
	agentComes := slices.ContainsFunc(strings.Fields(start.Command), func(word string) bool {
		return profiles.Identify([]string{word}).HasBox()
	})
	started := time.Now()
	for sign, since := "", started; ; {
		if o, err = c.observe(ctx, profiles, 100, t); err != nil {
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
		case o.snapshot.Ended, waited > c.config.LimitWait(readyLimit), held >= steadyTime && (o.State == agents.Blocked || o.State == agents.Exited):
			return o, false, nil
		case o.profile.HasBox():
			// An agent may show its input box just before its first question.
			ready = o.State != agents.Unknown && held >= time.Second
			// opencode shows an empty box before it has loaded a conversation, and drops what is typed there.
			mayBeLoading := start.Conversation != "" && held < loadLimit
			ready = ready && (!mayBeLoading || o.agent().Latest().Found)
		case o.State == agents.Idle:
			ready = held >= steadyTime
		case !agentComes && len(o.snapshot.Processes()) > 0:
			reads := held >= settleTime && o.snapshot.Activity() != prompts.Busy
			ready = reads || waited >= noOutputTimeout && (start.Prompt == "" || held >= 2*noOutputTimeout)
		}
		if ready {
			return o, true, nil
		}
		if err := clock.Sleep(ctx, 100*time.Millisecond); err != nil {
			return o, false, err
		}
	}
}
