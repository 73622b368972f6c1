package runner

import (
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"cuemux/store"
)

// bySignal plus a signal's number is the exit code of a death by it.
const bySignal = 128

// nameChildsSignal names the signal of which the shell's last command died. It comes after the last output.
func (t *task) nameChildsSignal(result *store.Result) {
	const lastSignal, reach = 31, 4 << 10
	signal := syscall.Signal(result.ExitCode - bySignal)
	if result.State != store.Completed || result.Signal != "" || signal < 1 || signal > lastSignal {
		return
	}
	t.mu.Lock()
	output := t.cleaner.Text()
	t.mu.Unlock()
	if isAnnounced(signal, output[max(0, len(output)-reach):]) || t.mayDieUnannounced(signal) {
		result.Signal = unix.SignalName(signal)
	}
}

// isAnnounced reports whether a shell or a launcher has named the signal. The exit code alone
// proves nothing, since a program may exit with any.
func isAnnounced(signal syscall.Signal, output string) bool {
	description := signal.String()
	return strings.Contains(output, strings.ToUpper(description[:1])+description[1:]) || strings.Contains(output, unix.SignalName(signal))
}

// mayDieUnannounced reports whether the shell would have said nothing of such a death, which leaves
// only the exit code to go by. That is not trusted where the command has the number in its text,
// nor for 129, which is git's usage error.
func (t *task) mayDieUnannounced(signal syscall.Signal) bool {
	isTheShell := t.launch.Startup.Lone && t.launch.Session == nil
	silent := signal == syscall.SIGINT || signal == syscall.SIGPIPE || t.launch.Shell.Dialect() == "zsh" && signal != syscall.SIGHUP
	if plan := t.spec.Sandbox; isTheShell && plan != nil && plan.ClientArgs != nil { // Its launcher turns a death into a code.
		isTheShell, silent = false, signal != syscall.SIGHUP
	}
	return silent && !isTheShell && !strings.Contains(string(t.spec.Command), strconv.Itoa(bySignal+int(signal)))
}
