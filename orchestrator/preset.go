package orchestrator

import (
	"cmp"
	"time"
)

// MaxWait is the longest that one call waits.
const MaxWait = 600 * time.Second

// Defaults is all that differs between the presets. Any argument overrides it.
type Defaults struct {
	// Wait is how long a start or a poll waits. ConditionWait applies when it
	// waits for a pattern, a port or silence, and BackgroundWait to a background
	// start that does not.
	Wait, ConditionWait, BackgroundWait time.Duration
	// SendWait is how long typing waits for a response, and SendSettle the silence
	// that ends that wait.
	SendWait, SendSettle time.Duration
	// Timeout is a command's deadline. Its clock stops at an open prompt, for up
	// to PromptPause.
	Timeout, PromptPause time.Duration
	// TerminalStdin gives a command its terminal as stdin, not an open pipe.
	TerminalStdin bool
	// LiteralWords makes zsh leave =word and a glob with no match as they are.
	LiteralWords bool
	// Unbuffered asks programs not to buffer their output, even if no call waits for it.
	Unbuffered bool
	// UserEnvironment adds what the person's own shell has.
	UserEnvironment bool
	// Terse gives each hint once a task, and lists no task that the caller has killed.
	Terse bool
	// Wake starts a turn in the client at an event, and ClientRules applies the
	// client's own deny and ask rules.
	Wake, ClientRules bool
}

var presets = map[Preset]Defaults{
	Classic: {
		Wait: 2 * time.Second, ConditionWait: 30 * time.Second, BackgroundWait: 2 * time.Second,
		Timeout: 120 * time.Second,
	},
	Agent: {
		Wait: 30 * time.Second, ConditionWait: 30 * time.Second, BackgroundWait: 2 * time.Second,
		SendWait: 5 * time.Second, SendSettle: time.Second,
		Timeout: 600 * time.Second, PromptPause: time.Hour,
		TerminalStdin: true, LiteralWords: true, Unbuffered: true, UserEnvironment: true,
		Terse: true, Wake: true, ClientRules: true,
	},
}

// Defaults returns the preset's defaults, within the configured limits.
func (c Config) Defaults() Defaults {
	d := presets[cmp.Or(c.Preset, Classic)]
	if c.timeoutChosen || c.Preset != Agent {
		d.Timeout = c.DefaultTimeout
	}
	d.Timeout = min(d.Timeout, c.MaxTimeout)
	for _, wait := range []*time.Duration{&d.Wait, &d.ConditionWait, &d.BackgroundWait, &d.SendWait} {
		*wait = c.LimitWait(*wait)
	}
	return d
}

// LimitWait lowers a wait to the longest that one call may take.
func (c Config) LimitWait(wait time.Duration) time.Duration {
	return min(wait, cmp.Or(c.MaxWait, MaxWait), MaxWait)
}
