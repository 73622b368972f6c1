package tmux

import (
	"context"
	"errors"
	"strconv"
	"strings"
)

// screensPerCall keeps a call below tmux's limit of about 16 KB.
const screensPerCall = 64

// Screen is what a pane shows, with styles.
type Screen struct {
	// Rows is the visible rows. Text is the history that was asked for and then
	// the same rows, with wrapping undone; without history it is Rows.
	Rows, Text       string
	Title            string
	CursorX, CursorY int
	Dead             bool
}

// Screens reads many panes in few calls. A pane that has closed is left out.
func (s Server) Screens(ctx context.Context, history int, panes ...string) (map[string]Screen, error) {
	const fields = 6
	screens := make(map[string]Screen, len(panes))
	for len(panes) > 0 {
		var commands []Command
		for _, pane := range panes[:min(len(panes), screensPerCall)] {
			facts := strings.Join([]string{"", "#{pane_title}", "#{cursor_x}", "#{cursor_y}", "#{pane_dead}", ""}, separator)
			if history != 0 {
				commands = append(commands, capture{pane: pane, history: history, join: true, styles: true}.command())
			}
			commands = append(commands, Command{"display-message", "-p", separator},
				capture{pane: pane, styles: true}.command(), Command{"display-message", "-p", "-t", pane, facts})
		}
		reply, err := s.Run(ctx, commands...)
		for values := strings.Split(reply, separator); len(values) > fields; values = values[fields:] {
			screen := Screen{Text: values[0], Rows: strings.TrimPrefix(values[1], "\n"), Title: values[2], Dead: values[5] == "1"}
			screen.CursorX, _ = strconv.Atoi(values[3])
			screen.CursorY, _ = strconv.Atoi(values[4])
			if history == 0 {
				screen.Text = screen.Rows
			}
			screens[panes[0]], panes = screen, panes[1:]
			values[fields] = strings.TrimPrefix(values[fields], "\n")
		}
		switch {
		case errors.Is(err, errNoServer):
			return screens, nil
		case IsGone(err) && len(panes) > 0: // tmux stopped at that pane
			panes = panes[1:]
		case err != nil:
			return nil, err
		case reply == "":
			return nil, errors.New("tmux returned no screen")
		}
	}
	return screens, nil
}

// IsGone reports whether a call failed because its pane, or all of tmux, is gone.
func IsGone(err error) bool {
	return err != nil && (errors.Is(err, errNoServer) || isEmptyServer(err) || strings.Contains(err.Error(), "can't find pane"))
}
