package orchestrator

import "cuemux/orchestrator/internal/shellcmd"

// Redact replaces the tokens, passwords and keys in a text with "***".
func Redact(text string) string { return shellcmd.Redact(text) }
