package mcpserver

import (
	"fmt"
	"strings"
	"time"

	"cuemux/orchestrator"
)

// presetText fills the {placeholders} in descriptions, help and instructions
// with the defaults in force.
func presetText(config orchestrator.Config) *strings.Replacer {
	d := config.Defaults()
	seconds := func(d time.Duration) string { return fmt.Sprintf("%g", d.Seconds()) }
	pollWait := seconds(d.Wait)
	if d.ConditionWait != d.Wait {
		pollWait += ", or " + seconds(d.ConditionWait) + " with a condition"
	}
	startWait := pollWait
	if d.BackgroundWait != d.Wait {
		startWait += ", or " + seconds(d.BackgroundWait) + " for background with no condition"
	}
	sendResponse, pty := "with wait get its response", "A terminal, for REPLs, menus and full-screen programs. Not needed for passwords"
	if d.SendWait > 0 {
		sendResponse = "get its response"
	}
	if d.TerminalStdin {
		pty = "Output to a terminal too, for editors and full-screen programs. Not needed for prompts"
	}
	waking := ""
	if d.Wake {
		waking = "When a reply says that you will be told, you may end your turn: a [cuemux] notice starts the next one. Otherwise wait in a call. "
	}
	return strings.NewReplacer(
		"{preset}", string(config.Preset),
		"{timeout}", seconds(d.Timeout), "{max_timeout}", seconds(config.MaxTimeout),
		"{start_wait}", startWait, "{poll_wait}", pollWait, "{max_wait}", seconds(config.LimitWait(orchestrator.MaxWait)),
		"{send_wait}", seconds(d.SendWait), "{send_response}", sendResponse, "{pty}", pty, "{waking}", waking,
	)
}
