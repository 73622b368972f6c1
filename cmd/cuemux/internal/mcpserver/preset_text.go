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
	if config.LimitWait(orchestrator.ConditionWait) != d.Wait {
		pollWait += ", or " + seconds(config.LimitWait(orchestrator.ConditionWait)) + " with a condition"
	}
	startWait := pollWait
	if config.LimitWait(orchestrator.BackgroundWait) != d.Wait {
		startWait += ", or " + seconds(config.LimitWait(orchestrator.BackgroundWait)) + " for background with no condition"
	}
	sendResponse := "with wait get its response"
	if d.SendWait > 0 {
		sendResponse = "get its response"
	}
	return strings.NewReplacer(
		"{timeout}", seconds(d.Timeout), "{max_timeout}", seconds(config.MaxTimeout),
		"{start_wait}", startWait, "{poll_wait}", pollWait, "{max_wait}", seconds(config.LimitWait(orchestrator.MaxWait)),
		"{send_wait}", seconds(d.SendWait), "{send_response}", sendResponse,
	)
}
