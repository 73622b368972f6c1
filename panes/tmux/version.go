package tmux

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// ErrVersion means that tmux is too old, or that its program and its running
// server do not fit each other.
var ErrVersion = errors.New("the version of tmux will not do")

// explainMismatch names the likely cause of a failure that has happened repeatedly. A
// server from 3.6 on drops an older client, which then reports that the server has exited.
func explainMismatch(err error) error {
	if text := err.Error(); strings.Contains(text, "server exited unexpectedly") || strings.Contains(text, "protocol version mismatch") {
		return fmt.Errorf("%w: the tmux on PATH seems to be of another version than the running server (%w)", ErrVersion, err)
	}
	return err
}

// ScrollsDeadPanes reports whether the tmux that this process runs in pushes a
// pane's top line out of sight, to say that the pane is dead. From 3.3 on that
// notice can be switched off.
func ScrollsDeadPanes() bool { return strings.HasPrefix(os.Getenv("TERM_PROGRAM_VERSION"), "3.2") }

// tooOld counts a version that is not a number, such as "next-3.7", as new enough.
func tooOld(version string) bool {
	var major, minor int
	n, _ := fmt.Sscanf(version, "%d.%d", &major, &minor)
	return n == 2 && (major < 3 || major == 3 && minor < 2)
}
