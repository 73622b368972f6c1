package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

type object = map[string]any

// journal writes a conversation where, and as, the real agent does. A nil one writes nothing.
type journal struct {
	agent, id, path string
	// held is the file while it stays open, as in a Codex without its daemon.
	held  *os.File
	holds bool
}

var uuid = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// openJournal continues the conversation that the arguments name, or starts one.
// It returns the number of earlier turns.
func openJournal(agent string, holds bool, args []string) (j *journal, turns int, err error) {
	j = &journal{agent: agent, holds: holds}
	id := uuid.FindString(strings.Join(args, " "))
	j.start(id)
	if id == "" {
		return j, 0, nil
	}
	past, err := os.ReadFile(j.path)
	if err != nil {
		return nil, 0, fmt.Errorf("no conversation %s was found here", id)
	}
	return j, bytes.Count(past, []byte(`"standinPrompt"`)), nil
}

// start switches to a conversation, or to a new one if id is empty.
func (j *journal) start(id string) {
	if j == nil {
		return
	}
	j.id = id
	if id == "" {
		random := make([]byte, 16)
		_, _ = rand.Read(random)
		j.id = fmt.Sprintf("%x-%x-%x-%x-%x", random[:4], random[4:6], random[6:8], random[8:10], random[10:])
	}
	home := filepath.Join(os.Getenv("HOME"), "."+j.agent)
	cwd, _ := os.Getwd()
	folder := regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(cwd, "-")
	switch j.agent {
	case "codex":
		j.path = filepath.Join(home, "sessions/2026/01/01", "rollout-2026-01-01T00-00-00-"+j.id+".jsonl")
	case "gemini":
		j.path = filepath.Join(home, "tmp", folder, "chats", "session-2026-01-01T00-00-"+j.id[:8]+".jsonl")
		var index struct{ Projects object }
		known, _ := os.ReadFile(home + "/projects.json")
		if json.Unmarshal(known, &index) != nil {
			index.Projects = object{}
		}
		index.Projects[cwd] = folder
		replace(home+"/projects.json", object{"projects": index.Projects})
	default:
		j.path = filepath.Join(home, "projects", folder, j.id+".jsonl")
		replace(fmt.Sprintf("%s/sessions/%d.json", home, os.Getpid()), object{"sessionId": j.id, "cwd": cwd})
	}
}

func replace(path string, value object) {
	data, _ := json.Marshal(value)
	temporary := fmt.Sprint(path, os.Getpid())
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	_ = os.WriteFile(temporary, data, 0o600)
	_ = os.Rename(temporary, path)
}

// write appends the records of this agent.
func (j *journal) write(claude, codex, gemini []object) {
	if j == nil {
		return
	}
	records := claude
	cwd, _ := os.Getwd()
	var header []object
	switch j.agent {
	case "codex":
		records, header = nil, []object{{"type": "session_meta", "payload": object{"id": j.id, "cwd": cwd}}}
		for _, payload := range codex {
			records = append(records, object{"type": "event_msg", "payload": payload})
		}
	case "gemini":
		records, header = gemini, []object{{"sessionId": j.id}}
	}
	if _, err := os.Stat(j.path); err != nil {
		records = slices.Concat(header, records)
	}
	_ = os.MkdirAll(filepath.Dir(j.path), 0o700)
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	for _, record := range records {
		record["timestamp"] = time.Now().Format(time.RFC3339Nano)
		_ = json.NewEncoder(file).Encode(record)
	}
	if j.holds {
		j.held, file = file, j.held
	}
	_ = file.Close()
}

func (j *journal) prompted(text string) {
	j.write([]object{{"type": "user", "promptSource": "typed", "message": object{"content": text}, "standinPrompt": true}},
		[]object{{"type": "task_started"}, {"type": "user_message", "message": text, "standinPrompt": true}},
		[]object{{"type": "user", "content": []object{{"text": text}}, "standinPrompt": true}})
}

func (j *journal) answered(text string) {
	j.write([]object{{"type": "assistant", "message": object{"content": []object{{"type": "text", "text": text}}}}, {"type": "system", "subtype": "turn_duration"}},
		[]object{{"type": "task_complete", "last_agent_message": text}},
		[]object{{"type": "gemini", "content": text}})
}

func (j *journal) failed(text string) {
	j.write([]object{{"type": "assistant", "isApiErrorMessage": true, "message": object{"content": text}}},
		[]object{{"type": "task_complete", "error": object{"message": text}}},
		[]object{{"type": "error", "content": text}})
}

func (j *journal) interrupted() {
	j.write([]object{{"type": "user", "message": object{"content": "[Request interrupted by user]"}}},
		[]object{{"type": "turn_aborted"}},
		[]object{{"type": "info", "content": "Request cancelled."}})
}
