package tmux

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// KeptWindows is how many finished tasks' windows stay.
const KeptWindows = 10

// followedOption holds the window to which the view was last moved. While the
// session shows another, the person has moved, and the view is left alone.
const followedOption = "@cuemux_followed"

// followingFormat, within #{}, says whether the view may leave a pane. It also
// stays while the person scrolls, once they have typed, and on a question, which
// they may be about to answer.
const followingFormat = "?#{||:#{pane_in_mode},#{m/r:#" + titleAsks + "|#" + titleTakenOver + ",#{pane_title}}},0,#{==:#{window_id},#{" + followedOption + "}}"

// spareName names a runner's window until it has a task.
const spareName = "·"

// paneScript is the process of a runner's pane. It leads the pane's session, so
// that the runner can lead another, and passes on changes of size.
const paneScript = `exec 3<&0; "$@" <&3 3<&- & p=$!; trap 'kill -WINCH $p' WINCH; ` +
	`while wait $p; s=$?; kill -0 $p 2>/dev/null; do :; done; exit $s`

// OpenRunner opens a window for a runner, in the background, and returns the
// pid of its pane's process.
func (s Session) OpenRunner(ctx context.Context, argv, env []string) (pid int, err error) {
	// Later commands of the call know the window only by this name.
	name := "new-" + rand.Text()[:8]
	window := s.Target() + "=" + name
	open := Command{"new-window", "-d", "-t", s.Target(), "-n", name, "-c", "/", "-P", "-F", "#{pane_pid}"}
	for _, entry := range env {
		open = append(open, "-e", entry)
	}
	set := func(scope, option, value string) Command {
		return Command{"set-option", "-q", scope, "-t", window, option, value}
	}
	reply, err := s.Server.Run(ctx,
		slices.Concat(open, []string{"/bin/sh", "-c", paneScript, "sh"}, argv),
		set("-p", "@cuemux_role", string(Runner)),
		set("-p", "remain-on-exit", "on"),
		set("-p", "remain-on-exit-format", ""),
		set("-p", "allow-rename", "on"),
		set("-p", "allow-set-title", "on"),
		set("-w", "synchronize-panes", "off"),
		set("-w", "monitor-activity", "off"),
		Command{"rename-window", "-t", window, spareName},
	)
	if err != nil {
		return 0, err
	}
	if pid, err = strconv.Atoi(strings.TrimSpace(reply)); err != nil {
		return 0, fmt.Errorf("tmux opened a window and said %q", reply)
	}
	return pid, nil
}

// Tidy closes the oldest finished windows and, unless a person has taken the
// view, moves it to the pane of the newest task, if there is one.
func (s Session) Tidy(ctx context.Context, newest string) error {
	panes, err := s.Server.listPanes(ctx, "-s", "-t", s.Target())
	if err != nil {
		return err
	}
	var commands []Command
	if at := slices.IndexFunc(panes, func(p Pane) bool { return p.ID == newest }); at >= 0 {
		commands = append(commands, s.follow(panes[at].WindowID))
	}
	for _, pane := range surplus(panes) {
		commands = append(commands, Command{"kill-pane", "-t", pane.ID})
	}
	if len(commands) > 0 {
		_, err = s.Server.Run(ctx, commands...)
	}
	return err
}

// follow leaves the decision to tmux, so that a person who attaches or moves at
// that very moment is not overruled. A session of the person's own is left alone.
func (s Session) follow(window string) Command {
	const free = "#{&&:#{@cuemux_project},#{||:#{==:#{session_attached},0},#{" + followingFormat + "}}}"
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
		if id, over := pane.Task(); pane.Role == Runner && over && id == "" {
			spares = append(spares, pane)
		} else if pane.Role == Runner && over {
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
