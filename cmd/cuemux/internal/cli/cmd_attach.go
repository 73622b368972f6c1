package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"cuemux/iterm"
	"cuemux/orchestrator"
	"cuemux/panes/runner"
	"cuemux/panes/tmux"
	"cuemux/prompts"
)

func attachCommand() *cobra.Command {
	var inTab bool
	command := &cobra.Command{
		Use:   "attach [ID]",
		Short: "Watch commands run, and type into them",
		Long: `Show a task's window, or without ID the project's tmux session, which follows the newest
command. Inside tmux this switches to it. A task without a window is shown in this terminal,
until it ends or you press Ctrl-].`,
		Example: `  cuemux attach
  cuemux attach 3fa9
  ssh -t host cuemux attach`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completing(1, taskIDs(true)),
		RunE: onTasks(func(ctx context.Context, w workplace, args []string) error {
			if len(args) == 1 { // a wrong id is told here, not in a tab that closes at once
				if _, err := w.tasks.Find(args[0]); err != nil {
					return err
				}
			}
			switch {
			case inTab:
				return w.attachInTab(ctx, args)
			case len(args) == 1:
				return w.attachTask(ctx, args[0])
			}
			return w.attachProject(ctx)
		}),
	}
	command.Flags().BoolVar(&inTab, "tab", false, "do it in a new iTerm2 tab")
	return command
}

var errNoTerminal = errors.New("attach needs a terminal; use `cuemux logs -f` in a script, and ssh with -t")

func (w workplace) attachInTab(ctx context.Context, args []string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	if w.NoITerm {
		return errors.New("CUEMUX_ITERM has turned iTerm2 off; unset it, or leave out --tab")
	}
	_, err = iterm.Bridge{}.Open(ctx, iterm.OpenRequest{
		Command: append([]string{program, "attach"}, args...), Dir: w.Project, Label: "cuemux",
		Env: append(os.Environ(), "CUEMUX_TMUX_SOCKET="+w.Tmux.Socket), // the tab is outside any tmux that we are in
	})
	return err
}

func (w workplace) attachTask(ctx context.Context, id string) error {
	task, err := w.tasks.Find(id)
	if err != nil {
		return err
	}
	server, pane := task.Pane(ctx)
	// One tmux inside another fights over keys, so that is the last resort.
	if pane != "" && (server.Encloses() || os.Getenv("TMUX") == "") {
		return showInTmux(ctx, server, pane)
	}
	if !onTerminal() {
		return errNoTerminal
	}
	switch status, err := task.Status(ctx, runner.Wait{}); {
	case err != nil:
		return err
	case status.Live:
		return showHere(ctx, task)
	case pane != "":
		return showInTmux(ctx, server, pane)
	}
	return fmt.Errorf("task %[1]s has ended and has no window; `cuemux logs %[1]s` gives its output", task.Record().ID)
}

// attachProject shows the first that there is of: a task that asks for a password
// or a confirmation, the project's session, its newest live task, the session of
// any project, and a new session to wait in.
func (w workplace) attachProject(ctx context.Context) error {
	project := w.NearestProject()
	w.Project = cmp.Or(project, w.Project)
	session, exists, trouble := w.Tmux.FindSession(ctx, w.TmuxSession())
	live := slices.DeleteFunc(w.tasks.Overview(ctx, project), func(task orchestrator.Summary) bool { return !task.Live })
	slices.Reverse(live)
	inWindow := func(task orchestrator.Summary) bool { return task.Pane != "" }
	asking := slices.IndexFunc(live, func(task orchestrator.Summary) bool {
		return task.Waiting == prompts.Password || task.Waiting == prompts.Confirm
	})
	switch {
	case asking >= 0:
		return w.attachTask(ctx, live[asking].ID)
	case exists && (len(live) == 0 || slices.ContainsFunc(live, inWindow)):
		return showInTmux(ctx, w.Tmux, session.Target())
	case len(live) > 0:
		return w.attachTask(ctx, live[0].ID)
	case w.Backend == orchestrator.PTY || errors.Is(trouble, tmux.ErrNotInstalled):
		return errors.New("no task is running; `cuemux watch` shows them as they start, and `cuemux ls` lists the finished")
	case trouble != nil:
		return trouble
	}
	if other, found := w.Tmux.LatestSession(ctx); found && project == "" {
		return showInTmux(ctx, w.Tmux, other.Target())
	}
	if !onTerminal() {
		return errNoTerminal
	}
	session, err := w.Tmux.EnsureSession(ctx, w.TmuxSession())
	if err != nil {
		return err
	}
	return showInTmux(ctx, w.Tmux, session.Target())
}

// showInTmux switches the person's client, or else becomes a client.
func showInTmux(ctx context.Context, server tmux.Server, target string) error {
	if server.Encloses() {
		return server.Switch(ctx, target)
	}
	if !onTerminal() {
		return errNoTerminal
	}
	attach := server.Attach(target)
	return syscall.Exec(attach.Path, attach.Args, attach.Env)
}
