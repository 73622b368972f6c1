package store

import (
	"os"
	"time"
)

// postscript is a text for a client's hook to add to a failed command. It is kept, and
// swept, with what the hooks tell.
type postscript struct {
	Text string    `json:"text"`
	Left time.Time `json:"left"`
}

func (h Home) postscriptPath(conversation, command string) string {
	return h.Path(whereaboutsFolder, "after-"+fileName(conversation+"\x00"+command))
}

// LeavePostscript keeps a text for the hook that follows a conversation's command.
func (h Home) LeavePostscript(conversation, command, text string) error {
	return writeJSON(h.postscriptPath(conversation, command), postscript{text, time.Now()})
}

// TakePostscript returns that text once, or "". One that no hook came for belongs to an earlier run.
func (h Home) TakePostscript(conversation, command string) string {
	const hookComesWithin = 10 * time.Second
	path := h.postscriptPath(conversation, command)
	defer os.Remove(path)
	var p postscript
	if readJSON(path, &p) != nil || time.Since(p.Left) > hookComesWithin {
		return ""
	}
	return p.Text
}
