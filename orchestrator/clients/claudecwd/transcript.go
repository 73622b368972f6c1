package claudecwd

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"cuemux/panes/proc"
)

const (
	// flushTime is several times the 100 ms for which Claude Code holds a record back.
	flushTime = 600 * time.Millisecond
	// tailSize is how far from its file's end a record of the current call is looked for.
	tailSize = 1 << 20
	// maxMisses in a row mean that no transcript is kept, or that its format has changed.
	maxMisses = 3
)

// transcripts finds a call's record, which names its agent and folder. Only that tells
// one agent from another where no hook is installed.
type transcripts struct {
	configDir string
	// firstID is the conversation in which this server was started; /clear begins another.
	firstID string
	misses  atomic.Int32
}

func newTranscripts(configDir string) *transcripts {
	return &transcripts{configDir: configDir, firstID: os.Getenv("CLAUDE_CODE_SESSION_ID")}
}

func (t *transcripts) await(call string) sighting {
	if t.firstID == "" || t.misses.Load() >= maxMisses {
		return sighting{}
	}
	conversation, began := t.conversation(), time.Now()
	for time.Since(began) < flushTime {
		for _, path := range t.files(conversation, began.Add(-time.Hour)) {
			if seen, found := findCall(path, call); found {
				t.misses.Store(0)
				seen.Conversation = conversation
				return seen
			}
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.misses.Add(1)
	return sighting{}
}

// conversation returns the id of the current one, which Claude Code keeps under its pid.
func (t *transcripts) conversation() string {
	for _, p := range proc.Ancestors(os.Getpid()) {
		var session struct{ SessionID string }
		text, _ := os.ReadFile(filepath.Join(t.configDir, "sessions", fmt.Sprint(p.PID, ".json")))
		if json.Unmarshal(text, &session) == nil && session.SessionID != "" {
			return session.SessionID
		}
	}
	return t.firstID
}

// files returns a conversation's transcript, and those of its subagents that have worked since a time.
func (t *transcripts) files(conversation string, since time.Time) (paths []string) {
	projects := filepath.Join(t.configDir, "projects")
	folders, _ := os.ReadDir(projects)
	for _, folder := range folders {
		base := filepath.Join(projects, folder.Name(), conversation)
		paths = append(paths, base+".jsonl")
		_ = filepath.WalkDir(base+"/subagents", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(path, ".jsonl") {
				if info, err := entry.Info(); err == nil && info.ModTime().After(since) {
					paths = append(paths, path)
				}
			}
			return nil
		})
	}
	return paths
}

func findCall(path, call string) (_ sighting, found bool) {
	file, err := os.Open(path)
	if err != nil {
		return sighting{}, false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return sighting{}, false
	}
	tail := make([]byte, min(info.Size(), tailSize))
	n, _ := file.ReadAt(tail, info.Size()-int64(len(tail)))
	for line := range bytes.Lines(tail[:n]) {
		var record struct{ Type, Cwd, AgentID string }
		if bytes.Contains(line, []byte(`"id":"`+call+`"`)) && json.Unmarshal(line, &record) == nil && record.Type == "assistant" {
			return sighting{Subagent: record.AgentID, Dir: record.Cwd}, true
		}
	}
	return sighting{}, false
}
