package clients

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path/filepath"

	"cuemux/panes/proc"
)

// codexHome returns the folder of the Codex that started this process, which passes
// few variables to its servers.
func codexHome() string {
	client, _ := findClient("codex")
	return codexFolder(func(name string) string { return cmp.Or(proc.Getenv(client.pid, name), os.Getenv(name)) })
}

// findRollout returns the path of a conversation's transcript, or "".
func findRollout(home, conversation string) string {
	found, _ := filepath.Glob(filepath.Join(home, "sessions/*/*/*/rollout-*-"+conversation+".jsonl"))
	if len(found) == 0 {
		return ""
	}
	return found[0]
}

// rolloutTail returns the end of a transcript, or nil.
func rolloutTail(path string) []byte {
	const tailSize = 256 << 10
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	_, _ = file.Seek(-tailSize, io.SeekEnd) // fails, and stays at the start, in a shorter file
	tail, _ := io.ReadAll(io.LimitReader(file, tailSize))
	return tail
}

// codexWasInterrupted reports whether the person interrupted a call's turn. Codex's cancellation is
// the same for that and for its own time limit, so this reads the transcript, to which Codex writes
// the turn's end just after it cancels.
func codexWasInterrupted(conversation string, meta map[string]any) bool {
	about, _ := meta["x-codex-turn-metadata"].(map[string]any)
	turn, _ := about["turn_id"].(string)
	if turn == "" || !IsID(conversation) {
		return false
	}
	for line := range bytes.Lines(rolloutTail(findRollout(codexHome(), conversation))) {
		var record struct {
			Payload struct {
				Type, Reason string
				Turn         string `json:"turn_id"`
			}
		}
		if bytes.Contains(line, []byte(`"turn_aborted"`)) && json.Unmarshal(line, &record) == nil && record.Payload.Type == "turn_aborted" && record.Payload.Turn == turn {
			return record.Payload.Reason == "interrupted"
		}
	}
	return false
}
