package tmux

import "strconv"

// capture says what to read of a pane.
type capture struct {
	pane string
	// history is how many lines above the screen to include, or if negative, all.
	history int
	// join undoes wrapping and keeps trailing spaces.
	join bool
	// styles keeps colours and attributes as escape codes.
	styles bool
}

func (c capture) command() Command {
	command := Command{"capture-pane", "-p", "-t", c.pane}
	if c.history < 0 {
		command = append(command, "-S", "-")
	} else if c.history > 0 {
		command = append(command, "-S", strconv.Itoa(-c.history))
	}
	if c.join {
		command = append(command, "-J")
	}
	if c.styles {
		command = append(command, "-e")
	}
	return command
}
