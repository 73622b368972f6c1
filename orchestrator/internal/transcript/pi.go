package transcript

import (
	"path/filepath"
	"strings"
)

// pi writes sessions/--FOLDER--/TIME_ID.jsonl, from its first answer on.
func init() {
	register("pi", format{home: homeIn(".pi/agent", "PI_CODING_AGENT_DIR"), find: findPi, parse: parsePi})
}

func findPi(s site) []file {
	folder := "--" + strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(strings.TrimPrefix(s.Cwd, "/")) + "--"
	return s.recent(glob(filepath.Join(s.Home, "sessions", folder), "*.jsonl"), func(path string) (first header) {
		decodeFirst(path, &first)
		return first
	})
}

func parsePi(line []byte) event {
	var r struct {
		Timestamp timestamp
		Message   struct {
			Role, StopReason, ErrorMessage string
			Content                        content
		}
	}
	if !decode(line, &r) {
		return event{kind: damaged}
	}
	e, m := event{at: r.Timestamp.Time}, r.Message
	switch {
	case m.Role == "user":
		e.kind, e.text, e.joins = prompted, m.Content.text("\n"), true
	case m.Role != "assistant":
	case m.StopReason == "toolUse":
		e.kind = acted
	case m.StopReason == "error": // each retry adds one
		e.kind, e.outcome, e.text = ended, Failed, m.ErrorMessage
	case m.StopReason == "aborted":
		e.kind, e.outcome, e.final = ended, Interrupted, true
	case m.StopReason == "stop", m.StopReason == "length":
		e.kind, e.text, e.final = spoke, m.Content.text(""), true
	default:
		e.kind = damaged
	}
	return e
}
