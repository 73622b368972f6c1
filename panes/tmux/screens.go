package tmux

import "context"

// Screen is the part of a [Snapshot] that shows what a pane displays.
type Screen struct {
	Rows, Text       string
	Title            string
	CursorX, CursorY int
	Dead             bool
}

// Screens is [Server.Snapshots] for a caller that needs only the screens.
func (s Server) Screens(ctx context.Context, history int, panes ...string) (map[string]Screen, error) {
	snapshots, err := s.Snapshots(ctx, history, panes...)
	if err != nil {
		return nil, err
	}
	screens := make(map[string]Screen, len(snapshots))
	for id, shot := range snapshots {
		screens[id] = Screen{Rows: shot.Rows, Text: shot.Text, Title: shot.Pane.Title, CursorX: shot.Pane.CursorX, CursorY: shot.Pane.CursorY, Dead: shot.Pane.Dead}
	}
	return screens, nil
}
