package prefix

import (
	"encoding/json"
	"io"
	"os"
	"strings"

	"cuemux/store"
)

// claudeReads is how many bytes of a failed command's output Claude Code reads, from the start.
// If our own lines come later than that, they reach the model through a hook instead.
const claudeReads = 30_000

// output writes a command's output and our lines after it.
type output struct {
	stdout, stderr *os.File
	written        int
	midLine        bool
	said           []string
}

// write ignores a failure: a command goes on when its output cannot be written, as on a full disk.
func (o *output) write(data []byte) {
	_, _ = o.stdout.Write(data)
	o.written, o.midLine = o.written+len(data), data[len(data)-1] != '\n'
}

func (o *output) say(lines ...string) {
	for _, line := range lines {
		if o.midLine {
			_, _ = o.stderr.WriteString("\n")
		}
		n, _ := o.stderr.WriteString(line + "\n")
		o.written, o.midLine, o.said = o.written+n, false, append(o.said, line)
	}
}

// leavePostscript keeps our lines for the hook, if Claude Code will not read them.
func (c *Call) leavePostscript(status int) {
	if status != 0 && c.out.written > claudeReads && len(c.out.said) > 0 {
		_ = c.home.LeavePostscript(os.Getenv("CLAUDE_CODE_SESSION_ID"), c.request.Command, strings.Join(c.out.said, "\n"))
	}
}

// AddPostscript runs in the hook for a failed call. If that command left a postscript, it
// passes that on to the model.
func AddPostscript(home store.Home, input []byte, answer io.Writer) {
	var told struct {
		Event        string                   `json:"hook_event_name"`
		Conversation string                   `json:"session_id"`
		Arguments    struct{ Command string } `json:"tool_input"`
	}
	if json.Unmarshal(input, &told) != nil || told.Event != "PostToolUseFailure" {
		return
	}
	if text := home.TakePostscript(told.Conversation, told.Arguments.Command); text != "" {
		_ = json.NewEncoder(answer).Encode(map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": told.Event, "additionalContext": text}})
	}
}
