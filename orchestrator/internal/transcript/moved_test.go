package transcript

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestATurnFollowsClaudeIntoAWorktree(t *testing.T) {
	agent := startAgent(t, "claude")
	add(t, fmt.Sprintf("%s/.claude/sessions/%d.json", agent.Cwd, agent.PID), fmt.Sprintf(`{"sessionId":"a-b-c","cwd":%q}`, agent.Cwd))
	projects := agent.Cwd + "/.claude/projects/"
	before, after := projects+claudeFolder(agent.Cwd)+"/a-b-c.jsonl", projects+"worktree/a-b-c.jsonl"
	mark := agent.Mark("fix it")
	add(t, before, `{"type":"user","message":{"content":"fix it"}}`+"\n")
	if turn := mark.Turn(nil); !turn.Found || mark.Path != before {
		t.Fatalf("got %+v in %q", turn, mark.Path)
	}
	if err := os.Rename(filepath.Dir(before), filepath.Dir(after)); err != nil {
		t.Fatal(err)
	}
	add(t, after, `{"type":"assistant","message":{"content":"I will start"}}`+"\n")
	if turn := mark.Last(); !turn.Found || turn.Outcome != "" {
		t.Errorf("words without the turn's end gave %+v", turn)
	}
	add(t, after, `{"type":"system","subtype":"turn_duration"}`+"\n")
	if turn := mark.Last(); turn.Outcome != Answered || turn.Answer != "I will start" {
		t.Errorf("got %+v", turn)
	}
}
