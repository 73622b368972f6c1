//go:build agents

// Package agents tests the conductor against the real Claude Code, Codex, Gemini
// CLI, pi, opencode and Copilot CLI. `make test-agents` installs them and runs it.
//
// The tests run in a network namespace of their own, which has only loopback.
// The agents get a dummy key and a mock model, so nothing leaves the machine.
package agents

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"testing"

	"cuemux/cmd/dev/rig"
)

const insideVariable = "CUEMUX_TEST_OFFLINE"

func TestMain(m *testing.M) {
	if os.Getenv(insideVariable) == "" {
		os.Exit(runOffline())
	}
	if links, err := net.Interfaces(); err != nil || hasWayOut(links) {
		fmt.Fprintln(os.Stderr, "this is no fresh network namespace:", links, err)
		os.Exit(1)
	}
	rig.Main(m)
}

func hasWayOut(links []net.Interface) bool {
	for _, link := range links {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			return true
		}
	}
	return false
}

// runOffline runs this test program again, in a new network namespace.
func runOffline() int {
	flags := "-n"
	if os.Geteuid() != 0 {
		flags = "-rn"
	}
	again := exec.Command("unshare", append([]string{flags, "sh", "-c", `ip link set lo up && exec "$0" "$@"`}, os.Args...)...)
	again.Env = append(os.Environ(), insideVariable+"=1")
	again.Stdout, again.Stderr = os.Stdout, os.Stderr
	err := again.Run()
	if exit, ran := errors.AsType[*exec.ExitError](err); ran {
		return exit.ExitCode()
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "these tests need Linux's unshare and ip:", err)
		return 1
	}
	return 0
}
