package clients

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// inboundSetting returns a reader of Claude Code's crossSessionInbound: "refuse", "hold"
// or "". The strictest value of any source counts. args is Claude Code's command line.
func inboundSetting(userDir, project string, args []string) func() string {
	const maxAge = time.Second
	var mu sync.Mutex
	var value string
	var readAt time.Time
	return func() string {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(readAt) > maxAge {
			value, readAt = readInbound(settingsSources(userDir, project, args)), time.Now()
		}
		return value
	}
}

// settingsSources returns files' paths, and the JSON that --settings may give instead.
func settingsSources(userDir, project string, args []string) []string {
	managed := "/etc/claude-code"
	if runtime.GOOS == "darwin" {
		managed = "/Library/Application Support/ClaudeCode"
	}
	sources, _ := filepath.Glob(managed + "/managed-settings.d/*.json")
	sources = append(sources, managed+"/managed-settings.json", userDir+"/settings.json", project+"/.claude/settings.json", project+"/.claude/settings.local.json")
	for i, arg := range args {
		if value, joined := strings.CutPrefix(arg, "--settings="); joined {
			sources = append(sources, value)
		} else if i > 0 && args[i-1] == "--settings" {
			sources = append(sources, arg)
		}
	}
	return sources
}

func readInbound(sources []string) string {
	var values []string
	for _, source := range sources {
		text := []byte(source)
		if info, err := os.Stat(source); err == nil && info.Mode().IsRegular() {
			text, _ = os.ReadFile(source)
			text, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
		}
		var settings struct{ CrossSessionInbound string }
		if text, err := hujson.Standardize(text); err == nil && json.Unmarshal(text, &settings) == nil {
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
