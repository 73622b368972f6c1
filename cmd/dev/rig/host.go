package rig

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"cuemux/cmd/internal/sandbox"
)

// hostVariable makes every server forward all calls to a host, which is then the
// test's sandbox. Its value is "ssh" or "prefix".
const hostVariable = "CUEMUX_TEST_HOST"

// SkipThroughHost skips a test that cannot hold when calls go through a host.
func SkipThroughHost(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv(hostVariable) != "" {
		t.Skip("not through a host: " + reason)
	}
}

// SharedCopy is the variable with which hosts share one copy of cuemux, so that
// only the first has to receive it.
func SharedCopy() string { return "XDG_DATA_HOME=" + binDir + "/data" }

// throughHost returns the server to start in place of cmd, and the host that its
// calls must name. Without the variable, or for another program, they are cmd and "".
func (b *Box) throughHost(cmd *exec.Cmd) (server *exec.Cmd, host string) {
	b.t.Helper()
	form := os.Getenv(hostVariable)
	if form == "" || len(cmd.Args) < 2 || cmd.Args[0] != b.Cuemux || cmd.Args[1] != "serve" {
		return cmd, ""
	}
	near, env, dir, args := New(b.t), append(slices.Clone(cmd.Env), SharedCopy()), cmd.Dir, slices.Clone(cmd.Args[1:])
	if at := slices.Index(args, "--backend"); at >= 0 {
		env = append(env, "CUEMUX_BACKEND="+args[at+1])
	}
	if at := slices.Index(args, "--project"); at >= 0 {
		dir = args[at+1]
	}
	for _, entry := range env {
		if preset, found := strings.CutPrefix(entry, "CUEMUX_PRESET="); found {
			near.Setenv("CUEMUX_PRESET", preset)
		}
	}
	reach := `ssh = "box"`
	if form == "prefix" {
		reach = PrefixFor(env)
	} else if err := near.WrapSSH(b.StartSSHDWith(sandbox.SSHDOptions{Env: env}).Config); err != nil {
		b.t.Fatal(err)
	}
	near.Settings(fmt.Sprintf("[hosts.box]\n%s\ndir = %q\n", reach, dir))
	return near.Command(b.Cuemux, args...), "box"
}

// PrefixFor returns the line of settings for a host that is this machine, with
// this whole environment.
func PrefixFor(env []string) string {
	words := []string{`"/usr/bin/env"`, `"-i"`}
	for _, entry := range env {
		words = append(words, fmt.Sprintf("%q", entry))
	}
	return "command = [" + strings.Join(words, ", ") + "]"
}
