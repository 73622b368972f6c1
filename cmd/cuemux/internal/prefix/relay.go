package prefix

import (
	"context"
	"fmt"
	"os"
	"time"

	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// relay copies the task's output until it ends or asks, and returns this process's status.
func (c *Call) relay(tie *runner.Tie, offer Offer, server line) int {
	id, say := offer.Task.Task, c.out.say
	for {
		switch event, err := tie.Next(); {
		case err != nil:
			say(fmt.Sprintf("[cuemux: task %s lost its runner while it ran, and has no status; check what it did before you run it again]", id))
			return unfinishedStatus
		case event.Output != nil:
			c.out.write(event.Output)
		case event.Question != prompts.Working:
			tie.Untie()
			notes := askForNotes(server)
			if event.Line != "" {
				say(event.Line)
			}
			say(fmt.Sprintf("[RUNNING task_id=%s waiting=%s]", id, event.Question),
				fmt.Sprintf("[cuemux: the command goes on as task %s, so do not run it again. It is %s]", id, event.Question.Hint()))
			say(notes...)
			return unfinishedStatus
		case !event.Ran && event.Result.State == store.Failed && !offer.Guarded:
			disclaim()
			return 0
		default:
			say(askForNotes(server)...)
			if event.Result.State == store.Completed {
				return event.Result.ExitCode
			}
			say(fmt.Sprintf("[cuemux: task %s was %s%s]", id, event.Result.State, because(event.Result.Reason)))
			return max(1, event.Result.ExitCode)
		}
	}
}

func because(reason string) string {
	if reason == "" {
		return ""
	}
	return ": " + reason
}

// askForNotes returns none if the server has gone.
func askForNotes(server line) []string {
	_ = server.SetDeadline(time.Now().Add(notesTime))
	if server.send(message{}) != nil {
		return nil
	}
	m, _ := server.receive()
	for i, note := range m.Notes {
		m.Notes[i] = "[cuemux: " + note + "]"
	}
	return m.Notes
}

// feed passes on our standard input.
func feed(task runner.Client) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := os.Stdin.Read(buffer)
		if _, failed := task.Send(context.Background(), runner.Input{Text: buffer[:n], EOF: err != nil, Piped: true}); failed != nil || err != nil {
			return
		}
	}
}
