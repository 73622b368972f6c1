package mcpserver

import (
	"strings"

	"cuemux/orchestrator"
)

// listing is what the tools' definitions depend on.
type listing struct {
	// text fills placeholders.
	text *strings.Replacer
	// enabled holds the values of the tag listed whose setting is there.
	enabled map[string]bool
}

func currentListing(config orchestrator.Config) listing {
	settings, _ := config.Settings() // calls and zsh_health report a mistake
	return listing{text: presetText(config), enabled: map[string]bool{
		"":        true,
		"sandbox": settings.Sandbox.Mode != orchestrator.SandboxOff,
	}}
}
