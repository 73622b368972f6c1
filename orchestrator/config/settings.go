package config

import (
	"context"

	"cuemux/orchestrator/internal/settings"
)

// Settings is the user's config.toml.
type Settings = settings.File

// HostSettings is one of the hosts in [Settings].
type HostSettings = settings.Host

// SandboxMode says which sandbox commands run in.
type SandboxMode = settings.SandboxMode

// SandboxOff is the mode without a sandbox.
const SandboxOff = settings.SandboxOff

// ParseSandboxMode reads the value of --sandbox.
func ParseSandboxMode(text string) (SandboxMode, error) { return settings.ParseSandboxMode(text) }

// Settings returns what the settings file says now, with --sandbox applied.
// Beside an error it returns the defaults; nothing may then be run or typed,
// since the file may hold a rule.
func (c Config) Settings() (Settings, error) {
	file, err := settings.Load(c.SettingsPath)
	if c.Sandbox != "" {
		file.Sandbox.Mode = c.Sandbox
	}
	return file, err
}

// AddHost adds a host to the settings file, and leaves the rest of it as it is.
func (c Config) AddHost(ctx context.Context, name string, host HostSettings) error {
	return c.editSettings(ctx, func() error { return settings.AddHost(c.SettingsPath, name, host) })
}

// RemoveHost is the reverse of AddHost.
func (c Config) RemoveHost(ctx context.Context, name string) error {
	return c.editSettings(ctx, func() error { return settings.RemoveHost(c.SettingsPath, name) })
}

// editSettings keeps two processes from each writing the file without the other's change.
func (c Config) editSettings(ctx context.Context, edit func() error) error {
	unlock, err := c.Home.Lock(ctx, "settings "+c.SettingsPath)
	if err != nil {
		return err
	}
	defer unlock()
	return edit()
}
