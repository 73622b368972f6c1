package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"cuemux/cmd/cuemux/internal/install"
	"cuemux/orchestrator/config"
	"cuemux/panes/shell"
)

// ExamineClients reports on each client that uses cuemux, or is on PATH and could.
func ExamineClients(ctx context.Context, cfg config.Config, report func(Finding)) {
	server, _ := install.ThisServer(cfg)
	for _, name := range install.Names() {
		client, err := install.Find(name)
		if err != nil {
			return // there is no home folder
		}
		setup, err := client.Examine(server)
		remedy := "run `cuemux install " + name + "`"
		if setup.Wrapper != "" && len(setup.Faults)+len(setup.Gaps) == 0 {
			if err := tryWrapper(ctx, setup.Wrapper); err != nil {
				report(Finding{name, Warning, err.Error(), "mend what is reported above; until then its commands run as without cuemux"})
				continue
			}
		}
		switch _, absent := exec.LookPath(name); {
		case err != nil:
			cause, _, _ := strings.Cut(err.Error(), "\n")
			report(Finding{name, Warning, cause, "fix the file"})
		case len(setup.Faults) > 0:
			report(Finding{name, Failed, strings.Join(setup.Faults, "; "), remedy})
		case len(setup.Gaps) > 0:
			report(Finding{name, Warning, strings.Join(setup.Gaps, "; "), remedy})
		case len(setup.Parts) > 0:
			report(Finding{name, OK, "has " + strings.Join(setup.Parts, ", "), ""})
		case absent == nil:
			report(Finding{name, Unused, "cuemux is not set up in it; `cuemux install " + name + "` does that", ""})
		}
	}
}

// tryWrapper calls the shell prefix as Claude Code does, with a command that tells whether it is a task.
func tryWrapper(ctx context.Context, wrapper string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	sh, err := shell.Find("bash")
	if err != nil {
		sh, _ = shell.Find("zsh")
	}
	trial := exec.CommandContext(ctx, wrapper, `true && eval 'echo "task=$CUEMUX_TASK"' < /dev/null && pwd -P >| /dev/null`)
	trial.Env = append(os.Environ(), "SHELL="+string(sh), "CUEMUX_TASK=", fmt.Sprint("CLAUDE_PID=", os.Getpid()))
	out, err := trial.CombinedOutput()
	if _, id, _ := strings.Cut(string(out), "task="); err != nil || strings.TrimSpace(id) == "" {
		return fmt.Errorf("the shell prefix did not start a task, and printed %.200q", out)
	}
	return nil
}
