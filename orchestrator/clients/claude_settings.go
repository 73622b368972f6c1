package clients

import (
	"slices"
	"sync"
	"time"
)

// inboundSetting returns a reader of Claude Code's crossSessionInbound: "refuse", "hold"
// or "". Every tool call asks for it, so the files are read at most once a second.
func inboundSetting(v view) func() string {
	const maxAge = time.Second
	var mu sync.Mutex
	var value string
	var readAt time.Time
	return func() string {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(readAt) > maxAge {
			value, readAt = strictestInbound(claudeSettings(v)), time.Now()
		}
		return value
	}
}

func strictestInbound(files []SettingsFile) string {
	var values []string
	for _, file := range files {
		var settings struct{ CrossSessionInbound string }
		if decodeJSON(file.Text, &settings) == nil {
			values = append(values, settings.CrossSessionInbound)
		}
	}
	for _, strict := range []string{"refuse", "hold"} {
		if slices.Contains(values, strict) {
			return strict
		}
	}
	return ""
}
