package selftest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"cuemux/cmd/cuemux/internal/prefix"
	"cuemux/panes/shell"
	"cuemux/store"
)

// checkPrefix plays Claude Code: this process starts the server, and the wrapper for each command.
func checkPrefix(t *trial) {
	t.useNewProject(map[string]string{"inner/file": ""})
	wrapper, lastFolder := t.Bin+"/"+prefix.WrapperName, t.project+".cwd"
	// A shell writes it. A file that this process holds open while another check forks cannot be executed.
	write := t.Command("/bin/sh", "-c", `cat >"$0" && chmod +x "$0"`, wrapper)
	write.Stdin = strings.NewReader(prefix.Wrapper(t.program, prefix.Own{}))
	t.must(write.Run())
	defer t.useNewServer(prefix.Variable + "=" + wrapper).Kill()
	// Without a server, the wrapper would take this process's folder for the project.
	t.eventually("the server to take Claude Code's commands", func() bool { return prefix.IsServed(store.Home(t.State), os.Getpid()) })

	bashTool := func(sh shell.Shell, command string) *exec.Cmd {
		script := "true && eval " + shell.Quote(command) + " < /dev/null && pwd -P >| " + shell.Quote(lastFolder)
		return t.command(t.project, []string{"SHELL=" + string(sh), "CLAUDE_PID=" + strconv.Itoa(os.Getpid())}, wrapper, script)
	}
	var shells []shell.Shell
	for _, dialect := range []string{"bash", "zsh"} {
		if sh := findShell(dialect); sh != "" {
			shells = append(shells, sh)
		}
	}
	if shells == nil {
		t.skip("Claude Code needs bash or zsh")
	}
	for _, sh := range shells {
		_ = os.Remove(t.project + "/runs")
		t.prints(bashTool(sh, `echo x >>runs; echo "as ${CUEMUX_TASK:+a task}" >&2; exit 7`), 7, "as a task\n")
		t.prints(bashTool(sh, "cat runs; cd inner"), 0, "x\n")
		folder, _ := os.ReadFile(lastFolder)
		t.require(string(folder) == t.project+"/inner\n", "the last folder to be reported")
	}

	caller := bashTool(shells[0], `sh -c 'echo $$ >pid; exec sleep 100'`)
	t.must(caller.Start())
	defer func() { _, _ = caller.Process.Kill(), caller.Wait() }()
	var pid []byte
	t.latest = "the command was a sleep, whose caller got SIGKILL once it ran"
	t.eventually("the command to start", func() bool {
		pid, _ = os.ReadFile(t.project + "/pid")
		return strings.HasSuffix(string(pid), "\n")
	})
	t.must(caller.Process.Kill())
	t.awaitEnd(strings.TrimSpace(string(pid)))
}

// prints runs a program, which must end with this status and output.
func (t *trial) prints(cmd *exec.Cmd, status int, output string) {
	var printed strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &printed, &printed, patience/10
	t.must(cmd.Start())
	defer context.AfterFunc(t.ctx, func() { _ = cmd.Process.Kill() })()
	_ = cmd.Wait()
	t.latest = fmt.Sprintf("%q ended with %v and printed %q", cmd.Args[1:], cmd.ProcessState, shortened(printed.String()))
	t.require(cmd.ProcessState.ExitCode() == status && printed.String() == output, fmt.Sprintf("status %d and %q", status, output))
}
