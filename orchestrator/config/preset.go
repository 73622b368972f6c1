package config

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// MaxWait is the longest that one call waits, except for a call that waits until its command's
// timeout.
const MaxWait = 600 * time.Second

// Preset names a set of [Defaults].
type Preset string

// The presets. Classic has zsh-tool's times. The zero value means Agent.
const (
	Agent   Preset = "agent"
	Classic Preset = "classic"
)

// ParsePreset reads the value of --preset or CUEMUX_PRESET.
func ParsePreset(text string) (Preset, error) {
	switch preset := Preset(strings.ToLower(text)); preset {
	case Classic, Agent:
		return preset, nil
	}
	return "", fmt.Errorf("%q is not a preset; use agent or classic", text)
}

// Defaults is all that differs between the presets. Any argument overrides it.
type Defaults struct {
	// Wait is how long a start or a poll waits, and SendWait how long typing waits for a response.
	Wait, SendWait time.Duration
	// Timeout is a command's deadline, or 0 if it is ended only when it is stuck.
	Timeout time.Duration
}

var presets = map[Preset]Defaults{
	Agent:   {Wait: 30 * time.Second, SendWait: 5 * time.Second},
	Classic: {Wait: 2 * time.Second, Timeout: 120 * time.Second},
}

// The waits that are the same under both presets.
const (
	// ConditionWait applies to a wait for a pattern, a port or silence.
	ConditionWait = 30 * time.Second
	// BackgroundWait applies to a background start without a condition.
	BackgroundWait = 2 * time.Second
	// SendSettle is the silence that ends the wait for a response to typing.
	SendSettle = time.Second
)

// Defaults returns the preset's defaults, within the configured limits.
func (c Config) Defaults() Defaults {
	d := presets[cmp.Or(c.Preset, Agent)]
	timeout := cmp.Or(c.DefaultTimeout, d.Timeout)
	return Defaults{Wait: c.LimitWait(d.Wait), SendWait: c.LimitWait(d.SendWait), Timeout: min(timeout, cmp.Or(c.MaxTimeout, timeout))}
}

// LimitWait lowers a wait to the longest that one call may take.
func (c Config) LimitWait(wait time.Duration) time.Duration {
	return min(wait, cmp.Or(c.MaxWait, MaxWait), MaxWait)
}
