//go:build agents

package agents

import (
	"os"
	"strings"
	"testing"
)

func TestClaudeCannotWriteAMaskOverTheSecret(t *testing.T) {
	c := newClaude(t)
	c.runs("cuemux install claude")
	secret, masked := "q7Zr"+"4mK9"+"2xV8"+"w3Lp", "API_KEY=[masked:"+"API_KEY@.env]\n"
	dotenv := c.Write(".env", "API_KEY="+secret+"\n")
	results := c.plays("--allowedTools mcp__cuemux Read Write Edit",
		uses("mcp__cuemux__zsh", object{"command": "cat .env"}),
		uses("Read", object{"file_path": dotenv}),
		uses("Write", object{"file_path": dotenv, "content": masked + "PORT=1\n"}),
		uses("Edit", object{"file_path": dotenv, "old_string": "API_KEY=" + secret + "\n", "new_string": masked}),
		uses("Edit", object{"file_path": dotenv, "old_string": "API_KEY=", "new_string": "PORT=1\nAPI_KEY="}),
	)
	if len(results) != 5 || !strings.HasPrefix(results[0], masked) {
		t.Fatalf("got %q", results)
	}
	for _, refused := range results[2:4] {
		if !strings.Contains(refused, "only the mask of a secret") {
			t.Errorf("got %q", refused)
		}
	}
	if kept, _ := os.ReadFile(dotenv); string(kept) != "PORT=1\nAPI_KEY="+secret+"\n" {
		t.Errorf(".env is %q, after %q", kept, results)
	}
}
