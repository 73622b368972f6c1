package clients

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/prompts"
)

// codex wakes Codex with `codex queue`, which gives a conversation a user's message.
type codex struct {
	program, home string
	fixed         WakeStatus
	// rollouts holds each conversation's transcript, for the delivering goroutine.
	rollouts map[string]string
}

func newCodex() *codex {
	client, found := findClient("codex")
	c := &codex{home: codexHome(), rollouts: map[string]string{}}
	if found && len(client.args) > 0 && filepath.IsAbs(client.args[0]) && strings.HasPrefix(filepath.Base(client.args[0]), "codex") {
		c.program = client.args[0]
	} else {
		c.program, _ = exec.LookPath("codex")
	}
	has := func(words ...string) bool {
		return slices.ContainsFunc(client.args, func(arg string) bool { return slices.Contains(words, arg) })
	}
	switch {
	case has("exec", "e", "review", "mcp-server"):
		c.fixed.Off = "Codex runs non-interactively, and exits when its turn ends"
	case c.program == "":
		c.fixed.Off = "the codex program was not found"
	case !found, has("app-server") && !has("--managed-daemon"):
		c.fixed.Unsure = "this is not Codex in a terminal, so it may not outlast its turn"
	}
	return c
}

func (c *codex) Status(conversation string) WakeStatus {
	if c.fixed.Off == "" && !IsID(conversation) {
		return WakeStatus{Off: "Codex has not named the conversation"}
	}
	return c.fixed
}

func (*codex) Conversation(caller api.Caller) string { return caller.Thread }

// IsReady is false during a turn, and after one that the person interrupted. Codex would queue the
// message until the next turn is over, and by then it may be out of date.
func (c *codex) IsReady(conversation string) bool {
	if c.rollouts[conversation] == "" {
		c.rollouts[conversation] = findRollout(c.home, conversation)
	}
	tail := rolloutTail(c.rollouts[conversation])
	last := func(event string) int { return bytes.LastIndex(tail, []byte(`"payload":{"type":"`+event+`"`)) }
	// A long turn has pushed its start out of the tail, but its tool calls are there.
	return last("task_complete") >= max(last("task_started"), last("turn_aborted"), last("function_call_output"), last("custom_tool_call_output"))
}

func (c *codex) Send(ctx context.Context, conversation, text string) (way string, err error) {
	queue := exec.CommandContext(ctx, c.program, "queue", "--thread", conversation, "--message", text)
	queue.Env, queue.WaitDelay = append(os.Environ(), "CODEX_HOME="+c.home), time.Second
	if printed, err := queue.CombinedOutput(); err != nil {
		return "queue", fmt.Errorf("`codex queue`: %w: %s", err, prompts.Printable(strings.TrimSpace(string(printed)), 200))
	}
	return "queue", nil
}

func (*codex) Close() {}
