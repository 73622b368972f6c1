package tasks

import (
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/shellcmd"
)

// commandNotes warns of what a command's text will not do as its author expects.
func commandNotes(call api.Call, command launch) []string {
	switch {
	case command.Session != "" || !shellcmd.OnlyChangesShell(command.Text):
		return nil
	case call.Mover == nil:
		return []string{"each command has a shell of its own, so this changes nothing for the next; give both the same session, or use cwd and env"}
	case shellcmd.OnlyChangesFolder(command.Text): // The status line says if it does not carry.
		return nil
	}
	return []string{"each command has a shell of its own, so its variables and definitions do not reach the next; give both the same session, or use env"}
}

// shellErrorNotes says why a command that works in the person's terminal may not have been found.
func (t *Task) shellErrorNotes(output string) []string {
	for line := range strings.Lines(output) {
		if name := missingCommand(strings.TrimSuffix(line, "\n")); name != "" {
			if note := t.tasks.user.NotFoundNote(name); note != "" {
				return []string{note}
			}
			break
		}
	}
	return nil
}

// missingCommand returns the name in zsh's or bash's "command not found", or "".
func missingCommand(line string) string {
	if _, name, found := strings.Cut(line, ": command not found: "); found && strings.HasPrefix(line, "zsh:") {
		return name
	}
	if start, found := strings.CutSuffix(line, ": command not found"); found && strings.HasPrefix(line, "bash:") {
		return start[strings.LastIndexByte(start, ' ')+1:]
	}
	return ""
}
