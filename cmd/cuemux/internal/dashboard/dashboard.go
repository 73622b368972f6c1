// Package dashboard shows a person their agents and commands on one screen.
//
// It marks no output as read, and types only what the person asks it to. Its cost does not grow
// with the number of stored tasks or the rate of new ones. It draws only what has
// changed, and polls rarely while no tmux client shows it.
//
//	feed.go         polls tasks, tmux and agents, and reports changes
//	hosts.go        polls the hosts
//	rows.go         turns those into rows, the most urgent first
//	model.go        keeps the rows and the selection, and takes keys
//	actions.go      does what the keys ask for
//	worker_keys.go  spawns, merges, closes and resumes workers
//	transcript.go   keeps the commands near the view, and transcript_view.go shows them
//	view.go         lays out the screen, and list.go the rows
//
// approval.go, answer.go and spawn_form.go are screens that take the whole terminal.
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
)

// Options says what to show.
type Options struct {
	*orchestrator.Local
	// Version is that of this binary, which hosts must run too.
	Version string
	// Project is the folder whose tasks are shown, or "" for all.
	Project string
	// FirstWindow makes it part of the project's tmux session: it controls whether
	// the session follows new commands, and q detaches the person instead of quitting.
	FirstWindow bool
	// Transcript starts with the transcript, and not with the list.
	Transcript bool
}

// Run shows the dashboard on the terminal until the person quits, or a signal comes.
func Run(ctx context.Context, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	f := &feed{
		Options: options, ctx: ctx,
		tasksDue: make(chan struct{}, 1), tmuxDue: make(chan struct{}, 1), hostsDue: make(chan struct{}, 1),
	}
	if options.Config.Tmux.Encloses() {
		f.ownPane = os.Getenv("TMUX_PANE")
	}
	f.hidden.Store(options.FirstWindow) // until the first poll of tmux says otherwise
	f.closeLinks()
	defer f.closeLinks()
	defer f.projects.close()
	profile := colorprofile.ANSI // given, since detecting it would call tmux
	if display.Colourless() {
		profile = colorprofile.ASCII
	}
	m := &model{feed: f}
	if options.Transcript {
		m.toggleTranscript()
	}
	program := tea.NewProgram(m, tea.WithColorProfile(profile), tea.WithFPS(30), tea.WithFilter(sizedNow(os.Stdout)))
	// A hook of the tmux session sends SIGWINCH when a client attaches. Catch it before
	// the first poll and before Bubble Tea reads the size, so that none is missed.
	attached := make(chan os.Signal, 1)
	signal.Notify(attached, syscall.SIGWINCH)
	defer signal.Stop(attached)
	go func() {
		for range attached {
			f.pollNow()
			program.Send(remeasure{})
		}
	}()
	f.start(program.Send)
	if _, err := program.Run(); !errors.Is(err, tea.ErrInterrupted) {
		return err
	}
	return nil
}
