package mcpserver

import (
	"strings"

	"cuemux/orchestrator"
)

// presetText fills the {placeholders} in descriptions, help and instructions
// with the defaults in force.
func presetText(config orchestrator.Config) *strings.Replacer {
	return strings.NewReplacer("{preset}", string(config.Preset))
}
