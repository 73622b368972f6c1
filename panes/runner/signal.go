package runner

import (
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// signalName names the signal behind an exit code, or returns "". A shell reports
// its last command's death as 128+n too, so that is taken for one, except where the
// command has the number in its text, and for 129, which is git's usage error.
func signalName(code int, shellSignaled bool, command string) string {
	const bySignal, lastSignal = 128, 31
	inferred := code > bySignal+1 && code <= bySignal+lastSignal && !strings.Contains(command, strconv.Itoa(code))
	if !shellSignaled && !inferred {
		return ""
	}
	return unix.SignalName(syscall.Signal(code - bySignal))
}
