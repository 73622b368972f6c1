package store

import (
	"crypto/rand"
	"os"
	"time"
)

// Whereabouts is what a client's hook reports about the agent behind one tool call.
type Whereabouts struct {
	Conversation string `json:"conversation"`
	// Subagent is empty for the conversation's main agent.
	Subagent string `json:"subagent,omitempty"`
	// Dir is the folder of the agent's own shell.
	Dir string `json:"dir"`
	// Move changes whenever that shell moves, so that a trip away and back is noticed.
	Move string `json:"move,omitempty"`
}

const whereaboutsFolder = "folders"

func (h Home) movePath(conversation string) string {
	return h.Path(whereaboutsFolder, "move-"+fileName(conversation))
}

func (h Home) callPath(call string) string { return h.Path(whereaboutsFolder, "call-"+fileName(call)) }

// NoteMove records that a conversation's own shell has moved.
func (h Home) NoteMove(conversation string) error {
	return WriteFile(h.movePath(conversation), []byte(rand.Text()))
}

// NoteWhereabouts leaves a note for the server that will get a call. It fills in Move.
func (h Home) NoteWhereabouts(call string, w Whereabouts) error {
	move, _ := os.ReadFile(h.movePath(w.Conversation))
	w.Move = string(move)
	return writeJSON(h.callPath(call), w)
}

// TakeWhereabouts returns the note for a call, and removes it.
func (h Home) TakeWhereabouts(call string) (w Whereabouts, found bool) {
	defer os.Remove(h.callPath(call))
	err := readJSON(h.callPath(call), &w)
	return w, err == nil
}

// SweepWhereabouts removes the notes of calls that the person refused, and of old conversations.
func (h Home) SweepWhereabouts() {
	const keptFor = 30 * 24 * time.Hour
	entries, _ := os.ReadDir(h.Path(whereaboutsFolder))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			_ = os.Remove(h.Path(whereaboutsFolder, entry.Name()))
		}
	}
}
