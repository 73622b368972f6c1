package giteditor

import "regexp"

// kind says what an editor needs.
type kind int

const (
	// unknown covers scripts, sed and anything else that may work without a person.
	unknown kind = iota
	terminal
	desktop
)

func kindOf(command string) kind {
	// Compiled here, since every start of the binary would pay for package-level ones.
	runs := func(programs string) bool {
		return regexp.MustCompile(`^["']?([^"']*/)?(` + programs + `)["']?( |$)`).MatchString(command)
	}
	switch {
	case regexp.MustCompile(` (-c|-e|-es|-Es|--batch|--headless|['"]?\+\S+)( |$)`).MatchString(command) && !runs("emacsclient|open"):
		return unknown // Its edits are scripted on the command line.
	case runs(`vi|n?vim(\.\w+)?|nano|pico|micro|hx|helix|kak|joe|mg|ne|editor|sensible-editor|interactive-rebase-tool`),
		runs("emacs|emacsclient") && regexp.MustCompile(` (-nw|-t|--tty)\b`).MatchString(command):
		return terminal
	case runs(`code|code-insiders|codium|cursor|windsurf|zed|subl|atom|mate|bbedit|idea|goland|pycharm|gedit|kate|[gm]vim|emacs|emacsclient|open`):
		return desktop
	}
	return unknown
}
