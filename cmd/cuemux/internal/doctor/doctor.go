// Package doctor checks what cuemux depends on by using it, and names the remedy
// for whatever is wrong. A failed check skips only the checks that depend on it.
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
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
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
func Examine(ctx context.Context, cfg config.Config, report func(Finding)) {
	for _, problem := range cfg.Problems {
		report(Finding{"settings", Warning, problem, "fix or unset that variable"})
	}
	if _, err := cfg.Settings(); err != nil {
		report(Finding{"settings", Failed, err.Error(), "fix the file; until then nothing is run or typed, since it may hold a rule"})
	} else if _, err := os.Stat(cfg.SettingsPath); err == nil {
		report(Finding{"settings", OK, cfg.SettingsPath, ""})
	}
	report(checkRules(cfg))
	report(checkState(cfg.Home))
	report(checkSandbox(ctx, cfg))
	// The trial commands are cuemux's own, so no rule or mistake in the file applies to them.
	cfg.SettingsPath = ""
	sh := checkShells(ctx, cfg)
	report(sh)
	report(checkTmux(ctx, cfg, sh.Verdict != Failed))
	report(checkDatabase(cfg))
	report(checkBridge(ctx, cfg))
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

// checkShells tries the usual shell. If commands may also be given to zsh, it tries that too.
func checkShells(ctx context.Context, cfg config.Config) Finding {
	usual := checkShell(ctx, cfg)
	if zsh, err := shell.Find("zsh"); err == nil && cfg.Shell == "" && usual.Verdict == OK {
		cfg.Shell = string(zsh)
		if other := checkShell(ctx, cfg); other.Verdict != OK {
			return other
		}
	}
	return usual
}

// checkShell runs without tmux, so that a fault of tmux is not reported as the shell's.
func checkShell(ctx context.Context, cfg config.Config) Finding {
	const check = "shell"
	sh, err := shell.Find(cfg.Shell)
	if err != nil {
		return Finding{check, Failed, err.Error(), ""}
	}
	cfg.Backend = config.PTY
	noise, err := trial(ctx, cfg)
	startup := map[string]string{"zsh": "~/.zshenv", "bash": "the file in BASH_ENV"}[sh.Dialect()]
	switch {
	case err != nil && startup != "":
		return Finding{check, Failed, fmt.Sprintf("%s: %v", sh, err), "look in " + startup + ", or set CUEMUX_SHELL to another shell"}
	case err != nil:
		return Finding{check, Failed, fmt.Sprintf("%s: %v", sh, err), "set CUEMUX_SHELL to zsh, bash or sh"}
	case noise != "":
		return Finding{check, Warning, fmt.Sprintf("%s prints %.100q with every command", sh, noise), "keep its start-up file quiet; for zsh that is ~/.zshenv"}
	case sh.Dialect() != "bash" && cfg.Shell == "":
		return Finding{check, Warning, fmt.Sprintf("there is no bash, so commands run in %s", sh), "install bash, or choose this shell with CUEMUX_SHELL"}
	}
	return Finding{check, OK, string(sh) + " ran a command", ""}
}

func checkTmux(ctx context.Context, cfg config.Config, shellWorks bool) Finding {
	const check = "tmux"
	verdict, effect := Warning, "; commands run without windows"
	switch cfg.Backend {
	case config.PTY:
		return Finding{check, Unused, "CUEMUX_BACKEND is pty", ""}
	case config.Tmux:
		verdict, effect = Failed, "; no command can run"
	}
	cfg.Backend = config.Tmux
	// The simplest call gives the clearest error for a socket that hangs or is forbidden.
	_, err := cfg.Tmux.Panes(ctx)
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
		_, err = trial(ctx, cfg)
	}
	if err != nil {
		return Finding{check, verdict, err.Error() + effect, "see whether `tmux new-session` works, or give cuemux a server of its own with CUEMUX_TMUX_SOCKET"}
	}
	local := orchestrator.New(cfg)
	defer local.Close()
	version, _ := cfg.Tmux.Run(ctx, tmux.Command{"display-message", "-p", "#{version}"})
	return Finding{check, OK, fmt.Sprintf("%s ran a command in a window; watch with: %s", strings.TrimSpace(version), local.Tasks.Health(ctx).Attach), ""}
}

// trial runs a command as a tool would, and returns whatever was printed besides the command's own output.
func trial(ctx context.Context, cfg config.Config) (noise string, err error) {
	const word = "cuemux-doctor"
	local := orchestrator.New(cfg)
	defer local.Close()
	// As a background task it is never refused for the timeouts of earlier trials.
	command := api.Command{Text: "echo " + word, Stdin: new(""), Background: true}
	reply, _, err := api.Do(ctx, local, api.Call{}, &api.Run{Command: command, Wait: api.Wait{For: new(patience)}})
	if err != nil {
		return "", err
	}
	if reply.Result == nil {
		_, _ = local.Do(context.WithoutCancel(ctx), api.Call{}, &api.Kill{OnTask: api.OnTask{Task: string(reply.ID)}})
		return "", fmt.Errorf("`%s` did not end, and printed %.200q", command.Text, reply.Output)
	}
	before, after, echoed := strings.Cut(reply.Output, word)
	if !echoed || reply.Result.ExitCode != 0 {
		return "", fmt.Errorf("`%s` ended with status %d, and printed %.200q", command.Text, reply.Result.ExitCode, reply.Output)
	}
	return strings.TrimSpace(before + after), nil
}

func checkDatabase(cfg config.Config) Finding {
	const check = "database"
	local := orchestrator.New(cfg)
	defer local.Close()
	health := local.Tasks.Memory().Health()
	if len(health.Problems) > 0 {
		return Finding{check, Warning, strings.Join(health.Problems, "; "), "commands run all the same; to keep their history, set ALAN_DB_PATH to a file that you can write"}
	}
	return Finding{check, OK, fmt.Sprintf("written and read; it knows %d runs", health.Alan.TotalObservations), ""}
}

func checkBridge(ctx context.Context, cfg config.Config) Finding {
	const check = "iTerm2"
	if cfg.NoITerm {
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
