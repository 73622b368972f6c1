package main

import (
	"fmt"
	"os"
	"os/exec"
)

// prefixCost measures what the shell prefix adds to a command of Claude Code's Bash, and to a hook.
func prefixCost(l *lab) ([]figure, error) {
	install := l.Command(l.binary, "install", "claude")
	install.Env = append(install.Env, "PATH="+l.Bin)
	if out, err := install.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("install: %w: %s", err, out)
	}
	bash, err := exec.LookPath("bash")
	if err != nil {
		return nil, err
	}
	wrapper := l.Home + "/.claude/cuemux-shell"
	l.Setenv("SHELL", bash)
	l.Setenv("CLAUDE_CODE_SHELL_PREFIX", wrapper)
	l.Setenv("CLAUDE_PROJECT_DIR", l.Work)
	l.Setenv("CLAUDE_PID", fmt.Sprint(os.Getpid()))
	if _, err := l.serve(); err != nil {
		return nil, err
	}
	script := `true && eval 'echo hi ${CUEMUX_TASK:+task}' < /dev/null && pwd -P >| ` + l.Root + "/cwd"
	// Claude Code starts a shell either way: for the script, or for the prefix with the script.
	medians, err := comparison{rounds: 60, gap: settle / 2}.interleave(
		l.running("hi task\n", bash, "-c", `"$0" "$1"`, wrapper, script), l.running("hi\n", bash, "-c", script),
		l.running("hi\n", "/bin/sh", "-c", `"$0" "echo hi"`, wrapper), l.running("hi\n", "/bin/sh", "-c", "echo hi"))
	if err != nil {
		return nil, err
	}
	return []figure{
		{"time that the shell prefix adds to a command of Claude's Bash", milliseconds(medians[0] - medians[1]), "ms", 10},
		{"time that it adds to a hook", milliseconds(medians[2] - medians[3]), "ms", 10},
	}, nil
}
