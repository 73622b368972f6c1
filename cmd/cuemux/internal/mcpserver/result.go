package mcpserver

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"cuemux/orchestrator/api"
)

// render makes a tool's result, with notes about the call where its shape has
// room: as bracketed lines after text, as "note" in a JSON object, and as a
// second block after a JSON array.
func render(body any, notes []string, failed bool) *mcp.CallToolResult {
	text, isText := body.(string)
	if !isText {
		text = compactJSON(body)
	}
	blocks := []string{text}
	switch {
	case len(notes) == 0:
	case isText:
		blocks[0] += "\n" + bracketed(notes)
	case strings.HasPrefix(text, `{"`):
		blocks[0] = text[:len(text)-1] + `,"note":` + compactJSON(strings.Join(notes, "; ")) + "}"
	default:
		blocks = append(blocks, bracketed(notes))
	}
	result := &mcp.CallToolResult{IsError: failed}
	for _, block := range blocks {
		result.Content = append(result.Content, mcp.NewTextContent(block))
	}
	return result
}

// bracketed puts each note in brackets, on one line of its own.
func bracketed(notes []string) string {
	lines := make([]string, len(notes))
	for i, note := range notes {
		lines[i] = "[" + strings.ReplaceAll(note, "\n", " ") + "]"
	}
	return strings.Join(lines, "\n")
}

// compactJSON leaves <, > and & as they are: a model reads this, not a browser.
func compactJSON(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return compactJSON(map[string]string{"error": err.Error()})
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// outcome is the result of a tool that only succeeds or fails.
type outcome struct {
	Success bool   `json:"success"`
	Message string `json:"message,omitempty"`
	Error   string `json:"error,omitempty"`
}

func failedOutcome(message string) any { return outcome{Error: message} }

// withUndelivered adds a block for what each cancelled call had already received.
func withUndelivered(result *mcp.CallToolResult, earlier []api.Undelivered) *mcp.CallToolResult {
	for _, e := range earlier {
		text := compactJSON(e.Value)
		if replies, isText := e.Value.(api.Replies); isText {
			text = repliesText(replies)
		}
		result.Content = append(result.Content, mcp.NewTextContent("[the cancelled "+e.Call+" call had already received this]\n"+text))
	}
	return result
}
