package store

import (
	"crypto/sha256"
	"fmt"
	"os"
	"time"
)

// Approval is the file that names the task in which a person is asked one
// question. Any process can then find the answer, and only one can use it.
type Approval struct{ dir, name string }

type approvalFile struct {
	Task string `json:"task"`
}

// Approval returns the file for a question, of which only a digest is stored.
func (h Home) Approval(question string) Approval {
	return Approval{h.Path("approvals"), fmt.Sprintf("/%x.json", sha256.Sum256([]byte(question)))}
}

// Task returns the id of the task that asks, or "".
func (a Approval) Task() string {
	var file approvalFile
	if readJSON(a.dir+a.name, &file) != nil {
		return ""
	}
	return file.Task
}

// Set names the task that asks, and removes the files that nobody came back for.
func (a Approval) Set(task string) error {
	for _, name := range names(a.dir) {
		if path := a.dir + "/" + name; time.Since(modified(path)) > time.Hour {
			_ = os.Remove(path)
		}
	}
	return writeJSON(a.dir+a.name, approvalFile{task})
}

// Use removes the file, and reports whether this call was the one that did.
func (a Approval) Use() bool { return os.Remove(a.dir+a.name) == nil }
