package protocol

import (
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cuemux/cmd/dev/rig"
)

func TestTheOfficialClientListsToolsAndRunsACommand(t *testing.T) {
	box := rig.New(t)
	// Without arguments, and with no terminal on stdin, cuemux serves.
	transport := &mcp.CommandTransport{Command: box.Command(box.Cuemux)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	listed, err := session.ListTools(t.Context(), nil)
	if err != nil || !slices.ContainsFunc(listed.Tools, func(tool *mcp.Tool) bool { return tool.Name == "zsh" }) {
		t.Fatalf("tools: %+v, %v", listed, err)
	}
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{
		Name: "zsh", Arguments: map[string]any{"command": "echo $((6*7))", "yield_after": 60},
	})
	if err != nil || result.IsError || !strings.HasPrefix(result.Content[0].(*mcp.TextContent).Text, "42\n[COMPLETED") {
		t.Fatalf("got %+v, %v", result, err)
	}
	if advice := session.InitializeResult().Instructions; advice == "" || len(advice) > 2000 {
		t.Errorf("the instructions take %d bytes; clients cut them at 2 KB", len(advice))
	}
}
