package repl

import (
	"fmt"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"cuemux/prompts/lazy"
)

// signalBase is what a shell adds to a signal's number, to make it a status.
const signalBase = 128

var (
	// asksToQuit matches a text that ends by asking a REPL to quit, with no status of its own.
	asksToQuit = lazy.Regexp(`(?:^|[;\n])\s*\(?[\\.:]?(?:[\w-]+[.:])?(?:exit|quit|logout|halt|q)(?:\(0?\)|\)| 0)?\s*;?\s*$`)
	// signalMessage matches what a shell prints when a signal has ended its command.
	signalMessage = lazy.Regexp(`(?i)\b(?:segmentation fault|killed|abort(?:ed)?|bus error|illegal instruction|terminated)\b[^\n]*$`)
)

// departure is what is known of a REPL that has gone under a command.
type departure struct {
	// text is the command, and output what followed it.
	text, output string
	// status is nil where nothing tells it.
	status *int
	// shellIsBack says that the REPL ran in a shell, whose prompt now shows.
	shellIsBack bool
	// ender names what else ended the REPL's task, if anything.
	ender string
}

// failure says why the departure is a death, or returns "" if it is an orderly end.
func (d departure) failure() string {
	wasAsked := asksToQuit().MatchString(d.text)
	switch {
	case d.ender != "":
		return "the REPL was ended under the command: " + d.ender
	case d.status == nil && d.shellIsBack:
		if words := signalMessage().FindString(d.output); words != "" && !wasAsked {
			return "the REPL died under the command: " + strings.TrimSpace(words)
		}
		return ""
	case d.status == nil && !wasAsked:
		return "the REPL ended under the command, or lost its terminal; its status is not known"
	case d.status == nil, *d.status == 0:
		return ""
	}
	// A shell that is told to exit returns its last command's status, which may be that of an
	// interrupt.
	signal := syscall.Signal(*d.status - signalBase)
	if name := unix.SignalName(signal); signal > 0 && name != "" && (!wasAsked || signal != syscall.SIGINT) {
		return fmt.Sprintf("the REPL died of %s under the command", name)
	} else if wasAsked {
		return ""
	}
	return fmt.Sprintf("the REPL exited with status %d under the command", *d.status)
}
