package tmux

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
)

// KeptWindows is how many finished tasks' windows stay.
const KeptWindows = 10

// followedOption holds the window to which the view was last moved. While the
// session shows another, the person has moved, and the view is left alone.
const followedOption = "@cuemux_followed"

// chosenOption holds when a person last chose a pane, in milliseconds. A task that had started by then does not take the view.
const chosenOption = "@cuemux_chosen"

// followingFormat, within #{}, says whether the view may leave a pane. It may not
// if the person has moved there, scrolls or has typed, or if the pane shows a
// question, which they may be about to answer.
const followingFormat = "?#{||:#{pane_in_mode},#{m/r:#" + titleAsks + "|#" + titleTakenOver + ",#{pane_title}}},0,#{==:#{window_id},#{" + followedOption + "}}"

// Tidy closes the oldest finished windows and, unless a person has taken the
// view, moves it to the pane of the newest task, if there is one.
func (s Session) Tidy(ctx context.Context, newest string, started time.Time) error {
	panes, err := s.Server.listPanes(ctx, "-s", "-t", s.Target())
	if err != nil {
		return err
	}
	var commands []Command
	if at := slices.IndexFunc(panes, func(p Pane) bool { return p.ID == newest }); at >= 0 {
		commands = append(commands, s.follow(panes[at].WindowID, started))
	}
	for _, pane := range surplus(panes) {
		commands = append(commands, Command{"kill-pane", "-t", pane.ID})
	}
	const perCall = 200 // from 3.7 on, tmux refuses more than 1,000 arguments
	for batch := range slices.Chunk(commands, perCall) {
		if _, err := s.Server.Run(ctx, batch...); err != nil {
			return err
		}
	}
	return nil
}

// follow leaves the decision to tmux, so that a person who attaches or moves at
// that very moment is not overruled. A session of the person's own is left alone.
func (s Session) follow(window string, started time.Time) Command {
	isNews := fmt.Sprintf("#{e|>=:%d,0#{%s}}", started.UnixMilli(), chosenOption)
	free := "#{&&:#{@cuemux_project},#{||:#{==:#{session_attached},0},#{&&:" + isNews + ",#{" + followingFormat + "}}}}"
	move := fmt.Sprintf("select-window -t '%[1]s%[2]s' ; set-option -t '%[1]s' %[3]s '%[2]s'", s.Target(), window, followedOption)
	return Command{"if-shell", "-F", "-t", s.Target(), free, move}
}

// SetFollowing makes the view of a pane's session follow new tasks from that pane
// on, or stay where it is.
func (s Server) SetFollowing(ctx context.Context, pane string, on bool) error {
	value := ""
	if on {
		value = "#{window_id}"
	}
	_, err := s.Run(ctx, Command{"set-option", "-F", "-t", pane, followedOption, value})
	return err
}

// surplus returns the dead panes of spares and of all but the latest tasks,
// except one that a person is looking at.
func surplus(panes []Pane) []Pane {
	var ended, spares []Pane
	for _, pane := range panes {
		id, over := pane.Task()
		switch {
		case pane.Role != Runner || !over:
		case id == "":
			spares = append(spares, pane)
		default:
			ended = append(ended, pane)
		}
	}
	slices.SortFunc(ended, func(a, b Pane) int {
		return cmp.Or(cmp.Compare(a.activity, b.activity), cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
	excess := max(0, len(ended)-KeptWindows)
	ended = slices.DeleteFunc(ended, func(p Pane) bool { return !p.Dead || p.Shown() })
	return append(spares, ended[:min(excess, len(ended))]...)
}
