package transcript

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"cuemux/orchestrator/clients"
)

// Codex writes sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl. Without its daemon,
// the tab's own process holds that file open.
func init() {
	register("codex", format{home: clients.Codex.FolderUnder, find: findCodex, parse: parseCodex, recordsEnd: true})
}

func findCodex(s site) []file {
	sessions := filepath.Join(s.Home, "sessions")
	var own []file
	for _, pid := range s.pids() {
		// Only Linux has /proc. Elsewhere the screen tells which file it is.
		descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		for _, descriptor := range descriptors {
			if path, _ := os.Readlink(descriptor); strings.HasPrefix(filepath.Base(path), "rollout-") {
				if h := readCodexHeader(path); h.ID != "" {
					own = append(own, ownFile(path, h.ID))
				}
			}
		}
	}
	if len(own) > 0 {
		return own
	}
	return s.recent(glob(sessions, "*/*/*/rollout-*.jsonl"), readCodexHeader)
}

func readCodexHeader(path string) header {
	var first struct {
		Payload struct {
			ID, Cwd string
			// Source is a string, or an object for a subagent.
			Source any
		}
	}
	decodeFirst(path, &first)
	if _, isSubagent := first.Payload.Source.(map[string]any); isSubagent {
		return header{}
	}
	return header{first.Payload.ID, first.Payload.Cwd}
}

func parseCodex(line []byte) event {
	var r struct {
		Type      string
		Timestamp timestamp
		Payload   struct {
			Type, Message string
			Answer        string `json:"last_agent_message"`
			Error         *struct{ Message string }
			Item          struct {
				Type    string
				Content content
			}
		}
	}
	if !decode(line, &r) {
		return event{kind: damaged}
	}
	e, p := event{at: r.Timestamp.Time}, r.Payload
	switch {
	case r.Type != "event_msg":
	case p.Type == "task_started":
		e.kind = began
	case p.Type == "user_message", p.Type == "item_completed" && p.Item.Type == "UserMessage":
		e.kind, e.text, e.joins = prompted, cmp.Or(p.Message, p.Item.Content.text("\n")), true
	case p.Type == "task_complete" && p.Error != nil:
		e.kind, e.outcome, e.text, e.final = ended, Failed, p.Error.Message, true
	case p.Type == "task_complete":
		e.kind, e.text, e.final = spoke, p.Answer, true
	case p.Type == "turn_aborted":
		e.kind, e.outcome, e.final = ended, Interrupted, true
	}
	return e
}
