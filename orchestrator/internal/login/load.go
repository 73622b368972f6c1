// Package login learns what a person's own shell has: the variables, functions
// and aliases from its start-up files, and the variables from direnv.
//
// It promises that no start-up file can hang or disturb the caller: each runs
// without a terminal, with no input or output, and under a time limit. Package
// keeper ends what they leave running when the server ends.
package login

import (
	"context"
	_ "embed" // the dump scripts
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"cuemux/panes/keeper"
	"cuemux/panes/shell"
)

var (
	//go:embed dump.zsh
	zshDump string
	//go:embed dump.bash
	bashDump string
)

// otherDump is for fish and any other shell. Only their variables are read.
const otherDump = `exec /bin/sh -c '{ printf "plain-env\0\0"; /usr/bin/env -0; printf "end\0"; } >&7'`

// cshDump reads the files itself and writes to standard output: csh takes -l only as its
// sole argument, and closes all other descriptors.
const cshDump = `if (-r /etc/csh.cshrc) source /etc/csh.cshrc >& /dev/null
if (-r /etc/csh.login) source /etc/csh.login >& /dev/null
if (-r ~/.tcshrc) source ~/.tcshrc >& /dev/null
if (! -r ~/.tcshrc && -r ~/.cshrc) source ~/.cshrc >& /dev/null
if (-r ~/.login) source ~/.login >& /dev/null
exec /bin/sh -c 'printf "plain-env\0\0"; /usr/bin/env -0; printf "end\0"'`

// Request says whose start-up files to read.
type Request struct {
	Shell shell.Shell
	Dir   string
	Env   []string
	// Limit bounds the whole of Load.
	Limit time.Duration
}

var errExited = errors.New("the shell exited first, as it does when a file starts tmux or another shell")

// Load runs the login and interactive start-up files. If the interactive ones
// fail, it returns what the login files alone give, beside an error that says so.
func Load(life context.Context, r Request) (*Profile, error) {
	ctx, cancel := context.WithTimeout(life, r.Limit)
	defer cancel()
	first, cancelFirst := context.WithTimeout(ctx, r.Limit*8/10) // the rest is for the second try
	defer cancelFirst()
	name := filepath.Base(string(r.Shell))
	profile, interactiveErr := r.run(life, first, true)
	if interactiveErr == nil {
		return profile, nil
	}
	profile, err := r.run(life, ctx, false)
	if err != nil {
		return &Profile{}, fmt.Errorf("the start-up files of %s did not finish (%w)", name, err)
	}
	return profile, fmt.Errorf("the interactive start-up file of %s did not finish (%w)", name, interactiveErr)
}

func (r Request) script(interactive bool) string {
	switch r.Shell.Dialect() {
	case "zsh":
		return `\builtin unsetopt aliases; \builtin eval ` + shell.Quote(zshDump)
	case "bash":
		script := `\builtin shopt -u expand_aliases; \builtin eval ` + shell.Quote(bashDump)
		if interactive && !bashProfileReadsRC() {
			script = `[ -r ~/.bashrc ] && . ~/.bashrc; ` + script
		}
		return script
	}
	return otherDump
}

// bashProfileReadsRC reports whether the login file reads .bashrc, which a login bash does not do itself.
func bashProfileReadsRC() bool {
	home, _ := os.UserHomeDir()
	for _, name := range []string{".bash_profile", ".bash_login", ".profile"} {
		if text, err := os.ReadFile(filepath.Join(home, name)); err == nil {
			return strings.Contains(string(text), ".bashrc")
		}
	}
	return false
}

// run reads the files once. What they leave running lasts until life ends, if they succeed.
func (r Request) run(life, ctx context.Context, interactive bool) (*Profile, error) {
	args := []string{keeper.Mode, string(r.Shell), "-l", "-c", r.script(interactive)}
	if interactive {
		args = slices.Insert(args, 2, "-i")
	}
	if name := filepath.Base(string(r.Shell)); name == "csh" || name == "tcsh" {
		args = []string{keeper.Mode, "/bin/sh", "-c", `exec "$0" -f -c "$1" >&7`, string(r.Shell), cshDump}
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	dump, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer dump.Close()
	cmd := exec.Command(self, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of a signal to the server's group
	cmd.Dir, cmd.Env = r.Dir, slices.Concat(r.Env, []string{"CUEMUX_LOGIN=1"})
	cmd.ExtraFiles = append(make([]*os.File, keeper.Descriptor-3), theirs)
	lifeline, inErr := cmd.StdinPipe()
	untilExit, outErr := cmd.StdoutPipe()
	started := time.Now()
	if err = errors.Join(inErr, outErr); err == nil {
		err = cmd.Start()
	}
	theirs.Close()
	if err != nil {
		return nil, err
	}
	cut := func() { lifeline.Close() }
	context.AfterFunc(life, cut)
	stopDeadline := context.AfterFunc(ctx, cut)
	go func() {
		_, _ = io.Copy(io.Discard, untilExit)
		// A daemon that a file started keeps the pipe open, so no end of file may come.
		_ = dump.SetReadDeadline(time.Now().Add(time.Second))
		_ = cmd.Wait()
	}()
	profile, whole := parse(dump, r.Shell, r.Env)
	stopDeadline()
	if whole {
		return profile, nil
	}
	cut()
	if ctx.Err() != nil {
		return nil, fmt.Errorf("it was stopped after %.0f s", time.Since(started).Seconds())
	}
	return nil, errExited
}

// detached prepares a program that has no terminal, and whose process group is killed when ctx ends.
func detached(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 200 * time.Millisecond
	return cmd
}
