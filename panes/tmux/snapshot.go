package tmux

import (
	"context"
	"slices"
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
	reply, err := s.Run(ctx, snapshotCommands(target, history)...)
	if err != nil {
		return Snapshot{}, err
	}
	snapshot, _, err := cutSnapshot(reply, history)
	return snapshot, err
}

// Snapshots reads many panes in few calls. A pane that has closed is left out.
func (s Server) Snapshots(ctx context.Context, history int, panes ...string) (map[string]Snapshot, error) {
	const perCall = 128 // tmux serves nobody else during a call
	all := make(map[string]Snapshot, len(panes))
	for batch := range slices.Chunk(panes, perCall) {
		reply, err := s.captureAll(ctx, history, batch)
		if err != nil && !IsGone(err) {
			return nil, err
		}
		for reply != "" {
			var snapshot Snapshot
			var unreadable error
			if snapshot, reply, unreadable = cutSnapshot(reply, history); unreadable == nil {
				all[snapshot.Pane.ID] = snapshot
			} else if err == nil { // otherwise tmux ended in the middle of its reply
				return nil, unreadable
			}
		}
	}
	return all, nil
}

// captureAll gives tmux a script with a line for each pane. Unlike arguments, a
// script has no limit on its size, and a missing pane fails only its own line.
func (s Server) captureAll(ctx context.Context, history int, panes []string) (string, error) {
	if len(panes) == 1 {
		return s.Run(ctx, snapshotCommands(panes[0], history)...)
	}
	var script strings.Builder
	for _, pane := range panes {
		script.WriteString(quotedList(snapshotCommands(pane, history)) + "\n")
	}
	return s.feed(ctx, script.String(), Command{"source-file", "-"})
}

// snapshotCommands starts with a capture, since display-message succeeds for any target.
func snapshotCommands(target string, history int) (commands []Command) {
	if history != 0 {
		commands = []Command{capture{pane: target, history: history, join: true, styles: true}.command(), {"display-message", "-p", separator}}
	}
	return append(commands, capture{pane: target, styles: true}.command(), Command{"display-message", "-p", "-t", target, separator + paneFormat()})
}

// cutSnapshot reads what snapshotCommands printed from the front of a reply.
func cutSnapshot(reply string, history int) (snapshot Snapshot, rest string, err error) {
	if history != 0 {
		snapshot.Text, reply, _ = strings.Cut(reply, separator+"\n")
	}
	snapshot.Rows, reply, _ = strings.Cut(reply, separator)
	if history == 0 {
		snapshot.Text = snapshot.Rows
	}
	snapshot.Pane, rest, err = cutPane(reply)
	return snapshot, rest, err
}
