package probe

import "golang.org/x/sys/unix"

// Line is the state of a terminal that another program owns, such as a tmux pane's.
type Line struct {
	// Raw and NoEcho are its modes, and Unread says that input awaits a reader.
	Raw, NoEcho, Unread bool
	// Editing says that the modes are those of a line editor.
	Editing bool
}

// LineAt reads the state of the terminal at this path, and reports whether it could.
func LineAt(tty string) (line Line, ok bool) {
	fd, err := open(tty)
	if err != nil {
		return Line{}, false
	}
	defer unix.Close(fd)
	modes := modesOf(fd)
	return Line{Raw: modes.raw, NoEcho: modes.noEcho, Unread: Readable(fd), Editing: modes.editing}, true
}
