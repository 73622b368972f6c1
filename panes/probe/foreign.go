package probe

import (
	"golang.org/x/sys/unix"

	"cuemux/prompts"
)

// Line is the state of a terminal that another program owns, such as a tmux pane's.
type Line struct {
	// Raw and NoEcho are its modes, and Unread says that input awaits a reader.
	Raw, NoEcho, Unread bool
	// Editing says that the modes are those of a line editor.
	Editing bool
}

// LineAt reads the state of the terminal at this path, and reports whether it could.
func LineAt(tty string) (line Line, ok bool) {
	ok = withTerminal(tty, func(fd int) {
		modes := modesOf(fd)
		line = Line{Raw: modes.raw, NoEcho: modes.noEcho, Unread: hasUnreadInput(tty), Editing: modes.editing}
	})
	return line, ok
}

// ActivityAt says whether root, or a process below it, would take input from
// the terminal at this path.
func ActivityAt(tty string, root int) prompts.Activity {
	activity := prompts.Untold
	withTerminal(tty, func(fd int) {
		activity = New(Target{Root: root, IncludeRoot: true, Terminal: uintptr(fd), TTY: tty}).Look(prompts.Display{}, 0).Activity
	})
	return activity
}

func withTerminal(tty string, use func(fd int)) bool {
	fd, err := open(tty)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	use(fd)
	return true
}
