package orchestrator

import "cuemux/orchestrator/internal/settings"

// AddHost adds a host to the settings file, and leaves the rest of it as it is.
func (c Config) AddHost(name string, host HostSettings) error {
	return settings.AddHost(c.SettingsPath, name, host)
}

// RemoveHost is the reverse of AddHost.
func (c Config) RemoveHost(name string) error { return settings.RemoveHost(c.SettingsPath, name) }
