package clients

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/panes/proc"
)

const socketVariable, tokenVariable = "CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN"

// claudeToken is read and removed from the environment when the program starts, whatever its
// subcommand, so that no task, worker or tmux server inherits it.
var claudeToken = func() string {
	defer os.Unsetenv(tokenVariable)
	return os.Getenv(tokenVariable)
}()

// claude wakes Claude Code: through the plugin's Stop hook if one is waiting, and
// otherwise through the session's inbox socket. A message takes one way, never both.
type claude struct {
	pid    int
	socket string
	// entrypoint is "cli" in a terminal, and starts with "sdk" under -p and in programs.
	entrypoint string
	inbound    func() string
	hooks      *hookListener
}

func newClaude(config config.Config) *claude {
	client, _ := findClient("claude")
	project := cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), config.Project)
	c := &claude{
		pid:        client.pid,
		socket:     os.Getenv(socketVariable),
		entrypoint: os.Getenv("CLAUDE_CODE_ENTRYPOINT"),
		inbound:    inboundSetting(view{user: claudeFolder(os.Getenv), project: project, folders: projectFolders(project), args: client.args, getenv: os.Getenv}),
	}
	if proc.Getenv(client.pid, socketVariable) == c.socket { // The client only inherited it, from another session.
		c.socket = ""
	}
	if !c.exitsAfterTurn() { // Under -p, Claude Code would wait for the hook before it exits.
		c.hooks = listenForHooks(config.Home, client.pid)
	}
	return c
}

func (c *claude) exitsAfterTurn() bool { return strings.HasPrefix(c.entrypoint, "sdk") }

func (c *claude) Status(string) WakeStatus {
	_, noSocket := os.Stat(c.socket)
	switch inbound := c.inbound(); {
	case c.exitsAfterTurn():
		return WakeStatus{Off: "Claude Code runs non-interactively, and exits when its turn ends"}
	case inbound == "refuse":
		return WakeStatus{Off: "Claude Code's crossSessionInbound setting refuses messages"}
	case inbound == "hold":
		return WakeStatus{Unsure: "Claude Code's crossSessionInbound setting holds messages for approval"}
	case noSocket != nil && !c.hooks.hasConnected():
		return WakeStatus{Unsure: "Claude Code has given no inbox socket, and the plugin's hook has not run"}
	case c.entrypoint != "cli":
		return WakeStatus{Unsure: "this is not Claude Code in a terminal, so it may not outlast its turn"}
	}
	return WakeStatus{}
}

func (c *claude) Conversation(api.Caller) string { return conversationOfClaude(c.pid) }

// IsReady is false while the person is in another conversation. A running turn is no obstacle:
// Claude Code reads a message between two tool calls.
func (c *claude) IsReady(conversation string) bool {
	return conversation == "" || conversation == c.Conversation(api.Caller{})
}

func (c *claude) Send(ctx context.Context, _, text string) (way string, err error) {
	// A hook's message would get past a setting that holds messages.
	if c.inbound() != "hold" && c.hooks.send(text) {
		return "hook", nil
	}
	inbox, err := new(net.Dialer).DialContext(ctx, "unix", c.socket)
	if err != nil {
		return "socket", fmt.Errorf("cannot reach Claude Code's inbox: %w", err)
	}
	defer inbox.Close()
	deadline, _ := ctx.Deadline()
	_ = inbox.SetDeadline(deadline)
	lines := json.NewEncoder(inbox)
	if claudeToken != "" {
		err = lines.Encode(map[string]string{"type": "auth", "token": claudeToken})
	}
	if err == nil {
		err = lines.Encode(map[string]any{"type": "user", "message": map[string]string{"role": "user", "content": text}})
	}
	return "socket", err
}

func (c *claude) Close() { c.hooks.close() }
