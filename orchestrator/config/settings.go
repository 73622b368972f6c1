package config

import "cuemux/orchestrator/internal/settings"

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
func (c Config) AddHost(name string, host HostSettings) error {
	return settings.AddHost(c.SettingsPath, name, host)
}

// RemoveHost is the reverse of AddHost.
func (c Config) RemoveHost(name string) error { return settings.RemoveHost(c.SettingsPath, name) }
