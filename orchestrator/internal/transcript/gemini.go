package transcript

import (
	"path/filepath"
	"strings"

	"cuemux/orchestrator/clients"
)

// Gemini CLI writes tmp/NAME/chats/session-TIME-ID.jsonl, and names the folders of
// projects in projects.json. It appends a message again whenever that changes,
// and records no end of a turn.
func init() {
	register("gemini", format{
		home: clients.Gemini.FolderUnder,
		find: findGemini, parse: parseGemini,
	})
}

func findGemini(s site) []file {
	var index struct{ Projects map[string]string }
	if !decodeFirst(filepath.Join(s.Home, "projects.json"), &index) || !isPlainName(index.Projects[s.Cwd]) {
		return nil
	}
	return s.recent(glob(filepath.Join(s.Home, "tmp", index.Projects[s.Cwd], "chats"), "session-*.jsonl"), func(path string) header {
		var first struct{ SessionID, Kind string }
		if decodeFirst(path, &first); first.Kind == "subagent" {
			return header{}
		}
		return header{ID: first.SessionID}
	})
}

func parseGemini(line []byte) event {
	var r struct {
		Type      string
		Timestamp timestamp
		Content   content
		ToolCalls []struct{}
	}
	if !decode(line, &r) {
		return event{kind: damaged}
	}
	e := event{at: r.Timestamp.Time}
	switch text := r.Content.text(""); {
	case r.Type == "gemini" && text != "" && len(r.ToolCalls) == 0:
		e.kind, e.text = spoke, text
	case r.Type == "gemini", r.Type == "user" && (text == "" || text == "Please continue." || strings.HasPrefix(text, "System: ")):
		e.kind = acted
	case r.Type == "user" && !strings.HasPrefix(text, "<session_context>"):
		e.kind, e.text = prompted, r.Content.text("\n")
	case r.Type == "error" && strings.Contains(text, "API Error"):
		e.kind, e.outcome, e.text = ended, Failed, text
	case r.Type == "info" && strings.HasPrefix(text, "Request cancelled"):
		e.kind, e.outcome, e.final = ended, Interrupted, true
	}
	return e
}
