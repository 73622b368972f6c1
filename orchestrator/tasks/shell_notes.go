package tasks

import (
	"slices"
	"strings"

	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/prompts"
)

// commandNotes warns of what a command's text will not do as its author expects.
func commandNotes(command launch, dialect string) (notes []string) {
	if command.Session == "" && shellcmd.OnlyChangesShell(command.Text) {
		notes = append(notes, "each command has a shell of its own, so this changes nothing for the next; give both the same session, or use cwd and env")
	}
	if dialect != "zsh" || command.Shell != "" {
		return notes
	}
	if found := shellcmd.Bashisms(command.Text); len(found) > 0 {
		notes = append(notes, "this ran in zsh, where "+prompts.Printable(someOf(found), 300)+`; for bash code give shell="bash"`)
	}
	return notes
}

// zshErrors explains zsh's messages for code that bash would have run.
var zshErrors = []struct{ start, end, note string }{
	{"no matches found: ", "", "in zsh a pattern that matches nothing is an error: quote it, or append (N) to let it expand to nothing"},
	{"read-only variable: status", "", "in zsh `status` is read-only, being $?: use another name, such as rc"},
	{"=", " not found", "in zsh a word that starts with = names a program: quote it, and compare with = or in [[ ]]"},
}

// shellErrorNotes explains the shell's own errors in a command's output.
func (t *Task) shellErrorNotes(output string) (notes []string) {
	add := func(note string) {
		if note != "" && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	explained := false
	for line := range strings.Lines(output) {
		line = strings.TrimSuffix(line, "\n")
		if name := missingCommand(line); name != "" && !explained {
			explained = true
			if len(shellcmd.Bashisms(t.record.Command)) == 0 { // else `mapfile` or `for path in` is the likelier cause
				add(t.tasks.user.NotFoundNote(name))
			}
		}
		place, message, _ := strings.Cut(line, ": ")
		for _, known := range zshErrors {
			if strings.HasPrefix(place, "zsh:") && strings.HasPrefix(message, known.start) && strings.HasSuffix(message, known.end) {
				add(known.note)
			}
		}
	}
	return notes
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
