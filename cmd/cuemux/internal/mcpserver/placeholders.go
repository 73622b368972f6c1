package mcpserver

import (
	"fmt"
	"strings"
	"time"

	"cuemux/orchestrator/config"
)

// placeholders fills the {placeholders} in descriptions, help and instructions
// with the defaults in force and the hosts' names.
func placeholders(c config.Config, hosts string) *strings.Replacer {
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
	return strings.NewReplacer(
		"{hosts}", hosts,
		"{timeout}", seconds(d.Timeout), "{max_timeout}", seconds(c.MaxTimeout),
		"{start_wait}", startWait, "{poll_wait}", pollWait, "{max_wait}", seconds(c.LimitWait(config.MaxWait)),
		"{send_wait}", seconds(d.SendWait), "{send_response}", sendResponse,
	)
}
