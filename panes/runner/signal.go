package runner

import (
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// signalName names the signal behind an exit code, or returns "". A shell reports its last
// command's death as 128+n too, so such a code counts as a signal. The exceptions are a code that
// occurs in the command's text, and 129, which is git's usage error.
func signalName(code int, shellSignaled bool, command string) string {
	const bySignal, lastSignal = 128, 31
	inferred := code > bySignal+1 && code <= bySignal+lastSignal && !strings.Contains(command, strconv.Itoa(code))
	if !shellSignaled && !inferred {
		return ""
	}
	return unix.SignalName(syscall.Signal(code - bySignal))
}
