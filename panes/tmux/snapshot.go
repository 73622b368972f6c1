package tmux

import (
	"context"
	"errors"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Snapshot is a pane and its text at one moment.
type Snapshot struct {
	Pane Pane
	// Rows is the visible rows. Text is the history that was asked for and then
	// the same rows, with wrapping undone; without history it is Rows. Both keep
	// their styles as escape codes.
	Rows, Text string
}

// View returns the text around the cursor, without styles.
func (s Snapshot) View() (View, error) { return viewOf(s.Pane, unstyled(s.Rows)+unstyled(s.Text)) }

func unstyled(text string) string {
	if !strings.ContainsAny(text, "\x1b\x0e\x0f") {
		return text
	}
	return strings.NewReplacer("\x0e", "", "\x0f", "").Replace(ansi.Strip(text))
}

// Snapshot reads the pane that any tmux target means, with so many lines of its
// history, or if negative, all.
func (s Server) Snapshot(ctx context.Context, target string, history int) (Snapshot, error) {
	found, err := s.snapshots(ctx, history, []string{target})
	if err != nil {
		return Snapshot{}, err
	}
	return found[0], nil
}

// Snapshots reads many panes in few calls. A pane that has closed is left out.
func (s Server) Snapshots(ctx context.Context, history int, panes ...string) (map[string]Snapshot, error) {
	// tmux refuses a command line above about 16 KB, and each pane repeats the format.
	perCall := 14 << 10 / (len(paneFormat()) + 200)
	all := make(map[string]Snapshot, len(panes))
	for len(panes) > 0 {
		found, err := s.snapshots(ctx, history, panes[:min(len(panes), perCall)])
		for _, snapshot := range found {
			all[snapshot.Pane.ID] = snapshot
		}
		panes = panes[len(found):]
		switch {
		case errors.Is(err, errNoServer):
			return all, nil
		case IsGone(err) && len(panes) > 0: // tmux stopped at that pane
			panes = panes[1:]
		case err != nil:
			return nil, err
		}
	}
	return all, nil
}

// snapshots makes one call, and returns what it read before any failure.
func (s Server) snapshots(ctx context.Context, history int, targets []string) (found []Snapshot, err error) {
	var commands []Command
	for _, target := range targets {
		// display-message succeeds for any target, so a capture must come first.
		if history != 0 {
			commands = append(commands, capture{pane: target, history: history, join: true, styles: true}.command(),
				Command{"display-message", "-p", separator})
		}
		commands = append(commands, capture{pane: target, styles: true}.command(),
			Command{"display-message", "-p", "-t", target, separator + paneFormat()})
	}
	reply, err := s.Run(ctx, commands...)
	for reply != "" {
		var snapshot Snapshot
		var unreadable error
		if history != 0 {
			snapshot.Text, reply, _ = strings.Cut(reply, separator+"\n")
		}
		snapshot.Rows, reply, _ = strings.Cut(reply, separator)
		if snapshot.Pane, reply, unreadable = cutPane(reply); unreadable != nil {
			break
		}
		if history == 0 {
			snapshot.Text = snapshot.Rows
		}
		found = append(found, snapshot)
	}
	if err == nil && len(found) < len(targets) {
		err = errors.New("tmux returned no screen")
	}
	return found, err
}
