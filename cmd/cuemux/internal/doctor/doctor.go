// Package doctor checks what cuemux depends on by using it, and names the remedy
// for whatever is wrong. One failure hides no finding that does not follow from it.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"cuemux/iterm"
	"cuemux/orchestrator"
	"cuemux/panes/shell"
	"cuemux/panes/tmux"
	"cuemux/store"
)

// Verdict grades a finding.
type Verdict string

// The verdicts. cuemux works in spite of a Warning. Unused is for a part that is off or absent.
const (
	OK      Verdict = "ok"
	Unused  Verdict = "unused"
	Warning Verdict = "warning"
	Failed  Verdict = "failed"
)

// Finding is the outcome of one check.
type Finding struct {
	Check   string  `json:"check"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail"`
	// Remedy is empty where none is needed, or Detail has it.
	Remedy string `json:"remedy,omitempty"`
}

// patience is the timeout of a trial command.
const patience = 20 * time.Second

// Examine reports on all that commands need, and on whether iTerm2 can be read.
func Examine(ctx context.Context, config orchestrator.Config, report func(Finding)) {
	for _, problem := range config.Problems {
		report(Finding{"settings", Warning, problem, "fix or unset that variable"})
	}
	if _, err := config.Settings(); err != nil {
		report(Finding{"settings", Failed, err.Error(), "fix the file; until then nothing is run or typed, since it may hold a rule"})
	} else if _, err := os.Stat(config.SettingsPath); err == nil {
		report(Finding{"settings", OK, config.SettingsPath, ""})
	}
	report(checkRules(config))
	report(checkState(config.Home))
	report(checkSandbox(ctx, config))
	// The trial commands are cuemux's own, so no rule or mistake in the file applies to them.
	config.SettingsPath, config.Preset = "", orchestrator.Classic
	sh := checkShell(ctx, config)
	report(sh)
	report(checkTmux(ctx, config, sh.Verdict != Failed))
	report(checkDatabase(config))
	report(checkBridge(ctx, config))
}

func checkState(home store.Home) Finding {
	const check = "state folder"
	path := home.Path(fmt.Sprint("doctor-", os.Getpid()))
	defer os.Remove(path)
	if err := store.WriteFile(path, []byte("\n")); err != nil {
		return Finding{check, Failed, err.Error(), "make " + home.Path() + " writable and free some space, or set CUEMUX_HOME to another folder"}
	}
	return Finding{check, OK, home.Path(), ""}
}

// checkShell runs without tmux, so that a fault of tmux is not reported as the shell's.
func checkShell(ctx context.Context, config orchestrator.Config) Finding {
	const check = "shell"
	sh, err := shell.Find(config.Shell)
	if err != nil {
		return Finding{check, Failed, err.Error(), ""}
	}
	config.Backend = orchestrator.PTY
	noise, err := trial(ctx, config)
	startup := map[string]string{"zsh": "~/.zshenv", "bash": "the file in BASH_ENV"}[sh.Dialect()]
	switch {
	case err != nil && startup != "":
		return Finding{check, Failed, fmt.Sprintf("%s: %v", sh, err), "look in " + startup + ", or set CUEMUX_SHELL to another shell"}
	case err != nil:
		return Finding{check, Failed, fmt.Sprintf("%s: %v", sh, err), "set CUEMUX_SHELL to zsh, bash or sh"}
	case noise != "":
		return Finding{check, Warning, fmt.Sprintf("%s prints %.100q with every command", sh, noise), "keep its start-up file quiet; for zsh that is ~/.zshenv"}
	case sh.Dialect() != "zsh" && config.Shell == "":
		return Finding{check, Warning, fmt.Sprintf("there is no zsh, so commands run in %s", sh), "install zsh, or choose this shell with CUEMUX_SHELL"}
	}
	return Finding{check, OK, string(sh) + " ran a command", ""}
}

func checkTmux(ctx context.Context, config orchestrator.Config, shellWorks bool) Finding {
	const check = "tmux"
	verdict, effect := Warning, "; commands run without windows"
	switch config.Backend {
	case orchestrator.PTY:
		return Finding{check, Unused, "CUEMUX_BACKEND is pty", ""}
	case orchestrator.Tmux:
		verdict, effect = Failed, "; no command can run"
	}
	config.Backend = orchestrator.Tmux
	// The simplest call gives the clearest error for a socket that hangs or is forbidden.
	_, err := config.Tmux.Panes(ctx)
	if errors.Is(err, tmux.ErrNotInstalled) {
		return Finding{check, verdict, err.Error() + effect, "install it: `apt install tmux` or `brew install tmux`"}
	}
	if tmux.IsGone(err) {
		err = nil
	}
	if err == nil && !shellWorks {
		return Finding{check, Warning, "not tried, since the shell does not work", "fix the shell first"}
	}
	if err == nil {
		_, err = trial(ctx, config)
	}
	if err != nil {
		return Finding{check, verdict, err.Error() + effect, "see whether `tmux new-session` works, or give cuemux a server of its own with CUEMUX_TMUX_SOCKET"}
	}
	tasks := orchestrator.NewTasks(config, false)
	defer tasks.Close()
	version, _ := config.Tmux.Run(ctx, tmux.Command{"display-message", "-p", "#{version}"})
	return Finding{check, OK, fmt.Sprintf("%s ran a command in a window; watch with: %s", strings.TrimSpace(version), tasks.Health(ctx).Attach), ""}
}

// trial runs a command as a tool would, and returns what else came out with it.
func trial(ctx context.Context, config orchestrator.Config) (noise string, err error) {
	const word = "cuemux-doctor"
	tasks := orchestrator.NewTasks(config, false)
	defer tasks.Close()
	// As a background task it is never refused for the timeouts of earlier trials.
	command := orchestrator.Command{Text: "echo " + word, Stdin: new(""), Background: true}
	reply, err := tasks.Run(ctx, command, orchestrator.Poll{Wait: patience})
	if err != nil {
		return "", err
	}
	if reply.Result == nil {
		if task, err := tasks.Find(reply.ID); err == nil {
			_ = task.Kill(context.WithoutCancel(ctx))
		}
		return "", fmt.Errorf("`%s` did not end, and printed %.200q", command.Text, reply.Output)
	}
	before, after, echoed := strings.Cut(reply.Output, word)
	if !echoed || reply.Result.ExitCode != 0 {
		return "", fmt.Errorf("`%s` ended with status %d, and printed %.200q", command.Text, reply.Result.ExitCode, reply.Output)
	}
	return strings.TrimSpace(before + after), nil
}

func checkDatabase(config orchestrator.Config) Finding {
	const check = "database"
	tasks := orchestrator.NewTasks(config, false)
	defer tasks.Close()
	health := tasks.Memory().Health()
	if len(health.Problems) > 0 {
		return Finding{check, Warning, strings.Join(health.Problems, "; "), "commands run all the same; to keep their history, set ALAN_DB_PATH to a file that you can write"}
	}
	return Finding{check, OK, fmt.Sprintf("written and read; it knows %d runs", health.Alan.TotalObservations), ""}
}

func checkBridge(ctx context.Context, config orchestrator.Config) Finding {
	const check = "iTerm2"
	if config.NoITerm {
		return Finding{check, Unused, "CUEMUX_ITERM is off", ""}
	}
	var bridge iterm.Bridge
	sessions, err := bridge.List(ctx, 0)
	switch {
	case errors.Is(err, iterm.ErrNoOsascript) && runtime.GOOS != "darwin":
		return Finding{check, Unused, "there is no osascript, since this is not a Mac", ""}
	case errors.Is(err, iterm.ErrNotRunning):
		return Finding{check, Unused, err.Error(), ""}
	case err != nil:
		return Finding{check, Warning, err.Error(), ""}
	}
	version, _ := bridge.Version(ctx)
	return Finding{check, OK, fmt.Sprintf("%s listed %d sessions", version, len(sessions)), ""}
}
