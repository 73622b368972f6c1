package clients

import (
	"encoding/json"
	"fmt"
	"os"
	"time"
)

// ClaudeConversation returns the id of the conversation that the Claude Code which started
// this server has open now, or "". It changes with /clear and /resume, while the server stays.
func ClaudeConversation() string { return conversationOfClaude(Claude.PID()) }

// conversationOfClaude reads the file in which a Claude Code names its current conversation.
func conversationOfClaude(pid int) string {
	var session struct{ SessionID string }
	for range 3 { // The file may be in the middle of a rewrite.
		data, err := os.ReadFile(fmt.Sprintf("%s/sessions/%d.json", claudeFolder(os.Getenv), pid))
		if err != nil || json.Unmarshal(data, &session) == nil {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return session.SessionID
}
