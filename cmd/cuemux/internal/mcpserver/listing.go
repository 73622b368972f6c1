package mcpserver

import (
	"strings"

	"cuemux/orchestrator/config"
)

// listing is what the tools' definitions depend on.
type listing struct {
	// text fills placeholders.
	text *strings.Replacer
	// enabled holds the values of the tag listed whose setting is there.
	enabled map[string]bool
}

func (s *services) listing() listing {
	const mostNamed = 8
	settings, _ := s.config.Settings() // calls and zsh_health report a mistake
	names, _ := s.hostNames()
	enabled := map[string]bool{"": true, "sandbox": settings.Sandbox.Mode != config.SandboxOff, "hosts": len(names) > 0}
	if len(names) > mostNamed {
		names = append(names[:mostNamed], "more in zsh_health")
	}
	return listing{text: placeholders(s.config, strings.Join(names, ", ")), enabled: enabled}
}
