package transcript

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuemux/orchestrator/clients"
)

// Claude Code writes projects/FOLDER/ID.jsonl, and names its current conversation
// in sessions/PID.json. Each block of a message is a record of its own.
func init() {
	register("claude", format{home: clients.Claude.FolderUnder, find: findClaude, parse: parseClaude, moved: movedClaude, recordsEnd: true})
}

// movedClaude finds a conversation that has followed its agent into a worktree, or out of one.
func movedClaude(s site, id string) []file {
	if !isPlainName(id) {
		return nil
	}
	return glob(filepath.Join(s.Home, "projects"), "*/"+id+".jsonl")
}

func findClaude(s site) []file {
	projects := filepath.Join(s.Home, "projects")
	for _, pid := range s.pids() {
		var session struct{ SessionID, Cwd string }
		if !decodeFirst(filepath.Join(s.Home, "sessions", fmt.Sprint(pid, ".json")), &session) || !isPlainName(session.SessionID) {
			continue
		}
		name := session.SessionID + ".jsonl"
		path := filepath.Join(projects, claudeFolder(session.Cwd), name)
		// A long folder name is shortened, and a resumed conversation stays where it began.
		if _, err := os.Stat(path); err != nil {
			if elsewhere := glob(projects, "*/"+name); len(elsewhere) > 0 {
				path = elsewhere[0].Path
			}
		}
		return []file{ownFile(path, session.SessionID)}
	}
	return s.recent(glob(filepath.Join(projects, claudeFolder(s.Cwd)), "*-*-*.jsonl"), func(path string) header {
		return header{ID: strings.TrimSuffix(filepath.Base(path), ".jsonl")}
	})
}

func isPlainName(id string) bool { return id != "" && !strings.ContainsAny(id, `/\*?[`) }

func claudeFolder(cwd string) string {
	return strings.Map(func(r rune) rune {
		if r > 'z' || isNoLetter(r) {
			return '-'
		}
		return r
	}, cwd)
}

type claudeRecord struct {
	Type, Subtype, PromptSource                              string
	Timestamp                                                timestamp
	IsMeta, IsSidechain, IsCompactSummary, IsAPIErrorMessage bool
	Message                                                  struct {
		ID, Model  string
		Content    content
		StopReason string `json:"stop_reason"`
	}
	Attachment struct {
		Type   string
		Prompt content
	}
}

func parseClaude(line []byte) event {
	var r claudeRecord
	if !decode(line, &r) {
		return event{kind: damaged}
	}
	e := event{at: r.Timestamp.Time}
	switch {
	case r.IsSidechain: // a subagent's
	case r.Type == "user" && !r.IsMeta && !r.IsCompactSummary:
		return r.fromUser(e)
	case r.Type == "assistant":
		return r.fromAssistant(e)
	case r.Type == "attachment" && r.Attachment.Type == "queued_command":
		e.kind, e.text, e.joins = prompted, r.Attachment.Prompt.text("\n"), true
	case r.Type == "system" && r.Subtype == "turn_duration":
		e.kind, e.final = ended, true
	}
	return e
}

func (r claudeRecord) fromUser(e event) event {
	text := r.Message.Content.text("\n")
	switch {
	case strings.HasPrefix(text, "[Request interrupted by user"):
		e.kind, e.outcome, e.final = ended, Interrupted, true
	case slices.ContainsFunc(r.Message.Content, func(b block) bool { return b.Type == "tool_result" }):
		e.kind = acted
	case hasAnyPrefix(text, "<command-name>", "<local-command-", "<bash-"): // never sent to the model
	case strings.HasPrefix(text, "<command-message>"): // a slash command that expands to a prompt
		e.kind, e.text = prompted, between(text, "command-name")+" "+between(text, "command-args")
	default:
		e.kind, e.text, e.batched = prompted, text, r.PromptSource == "queued" || r.PromptSource == ""
	}
	return e
}

func (r claudeRecord) fromAssistant(e event) event {
	text := r.Message.Content.text("")
	usesTool := slices.ContainsFunc(r.Message.Content, func(b block) bool { return strings.HasSuffix(b.Type, "tool_use") })
	switch {
	case r.IsAPIErrorMessage:
		e.kind, e.outcome, e.text = ended, Failed, text
	case r.Message.Model == "<synthetic>": // filler, such as "No response requested."
	case usesTool, r.Message.StopReason == "tool_use":
		e.kind = acted
	case text != "":
		e.kind, e.text, e.message, e.cutOff = spoke, text, r.Message.ID, r.Message.StopReason == "max_tokens"
	}
	return e
}

// between returns the text inside a pair of tags.
func between(text, tag string) string {
	_, text, _ = strings.Cut(text, "<"+tag+">")
	text, _, _ = strings.Cut(text, "</"+tag+">")
	return text
}
