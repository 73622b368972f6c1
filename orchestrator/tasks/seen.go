package tasks

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// seen returns the task's state as this process last showed it to its caller. The stored position
// is used only until then, since another process may have shown a later question to a different
// caller.
func (t *Task) seen() *store.View {
	t.taking.Lock()
	defer t.taking.Unlock()
	if t.position.Seen != nil {
		return t.position.Seen
	}
	return cmp.Or(t.folder.Position().Seen, new(store.View))
}

// showQuestion returns the reply that goes with refused input.
func (t *Task) showQuestion(ctx context.Context, poll Poll) *api.Reply {
	status, err := t.Status(ctx, noWait)
	look := Poll{MaxOutput: poll.MaxOutput, caller: poll.caller}
	if status.Waiting == prompts.Working { // The next question may be about to come.
		look.Wait = time.Second
	}
	reply, failed := t.pollOnce(ctx, look)
	if err != nil || failed != nil {
		return nil
	}
	if reply.Output == "" { // Another caller has read the question, so show the log's last lines.
		const most, lines = 2 << 10, 10
		log := t.Log(status)
		tail := strings.SplitAfter(string(log.Bytes(max(0, log.Size()-most), log.Size())), "\n")
		reply.Output = strings.ToValidUTF8(strings.Join(tail[max(0, len(tail)-lines):], ""), "")
	}
	return &reply
}

// heldNotes says what has become of lines that were held for a shell's next prompts.
func heldNotes(status runner.Status) (notes []string) {
	lines := func(count int) string {
		if count == 1 {
			return "the last line of your input"
		}
		return fmt.Sprintf("the last %d lines of your input", count)
	}
	if status.Unsent > 0 {
		notes = append(notes, "not sent, since the shell's prompt did not come next: "+lines(status.Unsent))
	}
	if status.Held > 0 {
		notes = append(notes, "held until the shell's next prompt: "+lines(status.Held)+"; text for the running command needs enter=false and its own newline")
	}
	return notes
}
