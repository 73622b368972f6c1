// Package entry is what runs first inside a sandbox. It imports only the standard
// library, so that Go initialises it before any other library.
package entry

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Mode is the first argument that makes the binary a sandbox's entry point.
const Mode = "__confined"

// EnvPrefix and a number name each variable that carries one of the command's own.
const EnvPrefix = "CUEMUX_CONFINED_"

// Enter runs inside the sandbox, and replaces this process with the command. Its
// arguments are the count of extra descriptors, a path and an argv. It returns
// an exit code only if that fails.
func Enter(args []string) int {
	if len(args) < 3 {
		fmt.Fprintln(os.Stderr, "cuemux: only a runner starts", Mode)
		return 2
	}
	var env []string
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, EnvPrefix) {
			env = append(env, value)
		}
	}
	env = append(env, addedByClient()...)
	takeTerminal()
	const firstExtra = 3
	extra, _ := strconv.Atoi(args[0])
	for i := range extra {
		syscall.CloseOnExec(firstExtra + i)
	}
	if extra > 0 {
		_, _ = syscall.Write(firstExtra, []byte{1})
	}
	err := syscall.Exec(args[1], args[2:], env)
	fmt.Fprintf(os.Stderr, "cuemux: %s cannot be started in the sandbox: %v\n", args[1], err)
	return 126
}

// addedByClient returns the variables by which Codex tells a program about its sandbox.
func addedByClient() (env []string) {
	for _, entry := range os.Environ() {
		if strings.HasPrefix(entry, "CODEX_SANDBOX") {
			env = append(env, entry)
		}
	}
	return env
}
