package mcpserver

import (
	"fmt"
	"strings"
	"time"

	"cuemux/orchestrator/config"
)

// placeholders fills the {placeholders} in descriptions, help and instructions
// with the defaults in force. more holds further pairs of a placeholder and its text.
func placeholders(c config.Config, more ...string) *strings.Replacer {
	d := c.Defaults()
	seconds := func(d time.Duration) string { return fmt.Sprintf("%g", d.Seconds()) }
	pollWait := seconds(d.Wait)
	if c.LimitWait(config.ConditionWait) != d.Wait {
		pollWait += ", or " + seconds(c.LimitWait(config.ConditionWait)) + " with a condition"
	}
	startWait := pollWait
	if c.LimitWait(config.BackgroundWait) != d.Wait {
		startWait += ", or " + seconds(c.LimitWait(config.BackgroundWait)) + " for background with no condition"
	}
	sendResponse := "with wait get its response"
	if d.SendWait > 0 {
		sendResponse = "get its response"
	}
	timeout := "none, unless it is stuck"
	if d.Timeout > 0 {
		timeout = seconds(d.Timeout)
	}
	if c.MaxTimeout > 0 {
		timeout += "; at most " + seconds(c.MaxTimeout)
	}
	return strings.NewReplacer(append(more,
		"{timeout}", timeout,
		"{start_wait}", startWait, "{poll_wait}", pollWait, "{max_wait}", seconds(c.LimitWait(config.MaxWait)),
		"{send_wait}", seconds(d.SendWait), "{send_response}", sendResponse,
	)...)
}
