package store

import (
	"os"
	"time"
)

// postscript is a text for a client's hook to add to a failed command's result. It is stored, and
// swept, in the same folder as [Whereabouts].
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

// TakePostscript returns that text and removes it, or returns "". An old text is ignored, since it
// was left by an earlier run of the same command.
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
