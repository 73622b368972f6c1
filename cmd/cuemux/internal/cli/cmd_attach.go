package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"cuemux/iterm"
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/panes/runner"
	"cuemux/panes/tmux"
)

func attachCommand() *cobra.Command {
	var inTab, nested, local, transcript bool
	command := &cobra.Command{
		Use:   "attach [ID]",
		Short: "Watch commands run, and type into them",
		Long: `Show a task's window or a tab. Without ID, go to whatever waits for you, or else to the project's
tmux session, which follows the newest command. Inside tmux this switches to it. A task without
a window is shown in this terminal, until it ends or you press Ctrl-].`,
		Example: `  cuemux attach
  cuemux attach --transcript
  cuemux attach 3fa9
  cuemux attach 3fa9@build
  cuemux attach @build`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completing(1, taskIDs(true)),
		RunE: inWorkplace(func(ctx context.Context, w workplace, args []string) error {
			a := attacher{workplace: w, inTmux: nested || os.Getenv("TMUX") != "", onlyHere: local}
			switch {
			case transcript && (inTab || len(args) > 0):
				return errors.New("--transcript shows all of the project's commands in this terminal; leave out the ID and --tab")
			case transcript:
				return watch(ctx, w, false, true)
			case inTab:
				return a.inNewTab(ctx, args)
			case len(args) == 1:
				return a.to(ctx, args[0])
			}
			return a.toProject(ctx)
		}),
	}
	command.Flags().BoolVar(&inTab, "tab", false, "do it in a new iTerm2 tab")
	command.Flags().BoolVarP(&transcript, "transcript", "t", false, "show all commands with their output in one view, here")
	command.Flags().BoolVar(&local, "local", false, "without ID, do not look for questions on the hosts")
	command.Flags().BoolVar(&nested, "nested", false, "this terminal is inside a tmux on another machine")
	_ = command.Flags().MarkHidden("nested")
	return command
}

// attacher takes the person to a task or a tab.
type attacher struct {
	workplace
	// inTmux means that this terminal is inside a tmux, of this machine or another.
	inTmux bool
	// onlyHere leaves the hosts out of the search for questions.
	onlyHere bool
}

var errNoTerminal = errors.New("attach needs a terminal; use `cuemux logs -f` in a script, and ssh with -t")

func (a attacher) inNewTab(ctx context.Context, args []string) error {
	// Report a wrong task id here: the new tab would close before its error could be read.
	if len(args) == 1 && !isTabID(args[0]) && !strings.Contains(args[0], "@") {
		if _, err := ask(ctx, a.workplace, &api.GlanceAtTask{OnTask: api.OnTask{Task: args[0]}}); err != nil {
			return err
		}
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	if a.NoITerm {
		return errors.New("CUEMUX_ITERM has turned iTerm2 off; unset it, or leave out --tab")
	}
	_, err = iterm.Bridge{}.Open(ctx, iterm.OpenRequest{
		Command: append([]string{program, "attach"}, args...), Dir: a.Project, Label: "cuemux",
		Env: append(os.Environ(), "CUEMUX_TMUX_SOCKET="+a.Tmux.Socket), // the tab is outside any tmux that we are in
	})
	return err
}

// to shows the task or tab with this id, on any machine.
func (a attacher) to(ctx context.Context, address string) error {
	switch id, host := api.Ref(address).Split(); {
	case host != "":
		return a.toHost(ctx, host, id)
	case isTabID(id):
		return a.toTab(ctx, id)
	}
	return a.toTask(ctx, address)
}

func isTabID(id string) bool { return strings.HasPrefix(id, "%") || strings.HasPrefix(id, "iterm:") }

// toHost replaces this process with the ssh, or the prefix, that runs `cuemux attach` on a host.
func (a attacher) toHost(ctx context.Context, name, id string) error {
	host, err := a.machines.Get(name)
	if err != nil {
		return err
	}
	if !onTerminal() {
		return errNoTerminal
	}
	if err := host.SignInHere(ctx); err != nil {
		return err
	}
	args := []string{"attach", "--local"}
	if a.inTmux {
		args = append(args, "--nested")
	}
	if id != "" {
		args = append(args, "--", id)
	}
	argv, err := host.Interactive(ctx, args...)
	if err != nil {
		return err
	}
	program, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	a.machines.Close()
	return syscall.Exec(program, argv, os.Environ())
}

func (a attacher) toTab(ctx context.Context, target string) error {
	if strings.HasPrefix(target, "iterm:") {
		_, err := ask(ctx, a.workplace, &api.Focus{Address: api.Address{Target: target}})
		return err
	}
	panes, err := a.Tmux.Panes(ctx)
	if !slices.ContainsFunc(panes, func(pane tmux.Pane) bool { return pane.ID == target }) {
		return cmp.Or(err, fmt.Errorf("there is no pane %.40q; `cuemux tabs` lists them", target))
	}
	return showInTmux(ctx, a.Tmux, target)
}

func (a attacher) toTask(ctx context.Context, id string) error {
	task, err := a.local.Tasks.Find(id)
	if err != nil {
		return err
	}
	server, pane := task.Pane(ctx)
	// One tmux inside another fights over keys, so that is the last resort.
	if pane != "" && (server.Encloses() || !a.inTmux) {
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

// toProject shows the first of these that exists: something that waits for the person,
// the project's session, its newest live task, or the session of any project. Failing
// all that, it opens a new session to wait in.
func (a attacher) toProject(ctx context.Context) error {
	project := a.NearestProject()
	a.Project = cmp.Or(project, a.Project)
	live := slices.DeleteFunc(a.recentTasks(ctx, project), func(task api.Summary) bool { return !task.Live })
	if id := a.findQuestion(ctx, live); id != "" {
		return a.to(ctx, id)
	}
	slices.Reverse(live)
	session, exists, trouble := a.Tmux.FindSession(ctx, a.TmuxSession())
	inWindow := func(task api.Summary) bool { return task.Pane != "" }
	switch {
	case exists && (len(live) == 0 || slices.ContainsFunc(live, inWindow)):
		return showInTmux(ctx, a.Tmux, session.Target())
	case len(live) > 0:
		return a.toTask(ctx, string(live[0].ID))
	case a.Backend == config.PTY || errors.Is(trouble, tmux.ErrNotInstalled):
		return errors.New("no task is running; `cuemux watch` shows them as they start, and `cuemux ls` lists the finished")
	case trouble != nil:
		return trouble
	}
	if other, found := a.Tmux.LatestSession(ctx); found && project == "" {
		return showInTmux(ctx, a.Tmux, other.Target())
	}
	if !onTerminal() {
		return errNoTerminal
	}
	session, err := a.Tmux.EnsureSession(ctx, a.TmuxSession())
	if err != nil {
		return err
	}
	return showInTmux(ctx, a.Tmux, session.Target())
}

// showInTmux switches the person's tmux client to a target. Outside that tmux server it
// replaces this process with `tmux attach`.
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
