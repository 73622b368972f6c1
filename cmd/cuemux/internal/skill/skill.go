// Package skill holds the text that teaches cuemux's command line to an agent that
// has a shell and no MCP.
package skill

import _ "embed" // for the text

//go:embed SKILL.md
var text string

// Text returns the skill as a SKILL.md, with its front matter.
func Text() string { return text }
