package mcpserver

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/mark3labs/mcp-go/mcp"
)

const maxMessage = 32 << 20

// readLine returns a line. If the line is longer than maxMessage, line holds only its
// start, and excess holds its last bytes.
func readLine(in *bufio.Reader) (line, excess []byte, err error) {
	const keep = 256
	for {
		chunk, err := in.ReadSlice('\n')
		if excess == nil && len(line)+len(chunk) <= maxMessage {
			line = append(line, chunk...)
		} else {
			kept := copy(excess, excess[max(0, len(excess)-keep):])
			excess = append(excess[:kept], chunk...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, excess, err
		}
	}
}

// refuseOversized answers a message of which only the start and the end were kept. Clients put
// the id before or after the parameters, so it is usually in one of them, and the caller
// is not left waiting.
func refuseOversized(start, end []byte) any {
	const idMember = `"id"\s*:\s*(-?\d+|"[^"\\]*")`
	var id json.RawMessage
	if found := regexp.MustCompile(`^\s*\{[^{]*?` + idMember).FindSubmatch(start); found != nil {
		id = found[1]
	} else if found := regexp.MustCompile(idMember + `[^{}]*\}\s*$`).FindSubmatch(end); found != nil {
		id = found[1]
	}
	return invalidRequest(id, fmt.Sprintf("the message is above the limit of %d MB; pass large data in a file", maxMessage>>20))
}

func invalidRequest(id json.RawMessage, message string) any {
	return map[string]any{
		"jsonrpc": mcp.JSONRPC_VERSION, "id": id,
		"error": map[string]any{"code": mcp.INVALID_REQUEST, "message": message},
	}
}
