package transcript

import (
	"fmt"
	"path/filepath"
	"slices"
)

// Copilot CLI writes session-state/ID/events.jsonl, beside an inuse.PID.lock.
func init() {
	register("copilot", format{home: homeIn(".copilot", "COPILOT_HOME"), find: findCopilot, parse: parseCopilot})
}

func findCopilot(s site) (own []file) {
	pids := s.pids()
	for _, lock := range glob(filepath.Join(s.Home, "session-state"), "*/inuse.*.lock") {
		folder, name := filepath.Split(lock.Path)
		if slices.ContainsFunc(pids, func(pid int) bool { return name == fmt.Sprint("inuse.", pid, ".lock") }) {
			own = append(own, ownFile(filepath.Join(folder, "events.jsonl"), filepath.Base(folder)))
		}
	}
	return own
}

func parseCopilot(line []byte) event {
	var r struct {
		Type, AgentID string
		Timestamp     timestamp
		Data          struct {
			Content, Message, Delivery, Source, ParentToolCallID string
			ToolRequests                                         []struct{}
		}
	}
	if !decode(line, &r) {
		return event{kind: damaged}
	}
	e, d := event{at: r.Timestamp.Time}, r.Data
	switch {
	case r.AgentID != "", d.ParentToolCallID != "": // a subagent's
	case r.Type == "user.message":
		e.kind, e.text, e.joins = prompted, d.Content, d.Delivery == "steering" || d.Source != ""
	case r.Type == "assistant.message" && len(d.ToolRequests) == 0 && d.Content != "":
		e.kind, e.text = spoke, d.Content
	case r.Type == "assistant.message", r.Type == "assistant.turn_start":
		e.kind = acted
	case r.Type == "session.error":
		e.kind, e.outcome, e.text = ended, Failed, d.Message
	case r.Type == "abort":
		e.kind, e.outcome, e.final = ended, Interrupted, true
	}
	return e
}
