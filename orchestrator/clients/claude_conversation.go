package clients

import (
	"encoding/json"
	"fmt"
	"os"
)

// ClaudeConversation returns the id of the conversation that the Claude Code which
// started this server has open now, or "". It changes with /clear, while the server stays.
func ClaudeConversation() string {
	client, _ := findClient(Claude.Name)
	var session struct{ SessionID string }
	text, _ := os.ReadFile(fmt.Sprintf("%s/sessions/%d.json", Claude.Folder(), client.pid))
	_ = json.Unmarshal(text, &session)
	return session.SessionID
}
