// Package dashboard shows a person their agents and commands at a glance.
//
// It only looks: no output is marked as read, and nothing is typed anywhere. Its
// cost grows neither with the tasks that are kept nor with the rate of new ones,
// it draws only what has changed, and while no client shows it, it all but sleeps.
//
//	feed.go     looks at tasks, tmux and agents, and reports changes
//	rows.go     turns those into rows, the most urgent first
//	model.go    keeps the rows and the selection, and takes keys
//	actions.go  does what the keys ask for
//	view.go     lays out the screen, and list.go the rows
package dashboard

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator"
	"cuemux/orchestrator/conductor"
)

// Options says what to show.
type Options struct {
	Config orchestrator.Config
	Tasks  *orchestrator.Tasks
	// Project is the folder whose tasks are shown, or "" for all.
	Project string
	// FirstWindow makes it part of the project's tmux session: it steers the
	// session's view, and q sends the person away instead of ending it.
	FirstWindow bool
}

// Run shows the dashboard on the terminal until the person quits, or a signal comes.
func Run(ctx context.Context, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	f := &feed{
		Options: options, ctx: ctx, conductor: conductor.New(options.Config),
		tasksDue: make(chan struct{}, 1), tmuxDue: make(chan struct{}, 1),
	}
	if options.Config.Tmux.Encloses() {
		f.ownPane = os.Getenv("TMUX_PANE")
	}
	profile := colorprofile.ANSI // given, since detecting it would call tmux
	if display.Colourless() {
		profile = colorprofile.ASCII
	}
	program := tea.NewProgram(&model{feed: f}, tea.WithColorProfile(profile), tea.WithFPS(30), tea.WithFilter(sizedNow(os.Stdout)))
	// The session sends this signal when somebody comes. It is caught before the
	// first look, and before Bubble Tea reads the size, so that none is missed.
	stirred := make(chan os.Signal, 1)
	signal.Notify(stirred, syscall.SIGWINCH)
	defer signal.Stop(stirred)
	go func() {
		for range stirred {
			f.lookNow()
			program.Send(remeasure{})
		}
	}()
	f.start(program.Send)
	if _, err := program.Run(); !errors.Is(err, tea.ErrInterrupted) {
		return err
	}
	return nil
}
