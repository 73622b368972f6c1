package tasks

import (
	"context"
	"fmt"
	"slices"

	"cuemux/orchestrator/internal/advice"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// hint says how to go on with a running task. Its key tells it from the task's other hints.
type hint struct{ key, text string }

// newHints returns the hints for a reply, and the keys of all that the task has
// then had. It leaves out those given before.
func (t *Task) newHints(ctx context.Context, status runner.Status, poll Poll, waited waitResult, given []string) (texts, keys []string) {
	keys = given
	for _, h := range t.hints(ctx, status, poll, waited) {
		if h.text == "" || slices.Contains(given, h.key) {
			continue
		}
		texts = append(texts, h.text)
		keys = append(slices.Clip(keys), h.key)
	}
	return texts, keys
}

func (t *Task) hints(ctx context.Context, status runner.Status, poll Poll, waited waitResult) (hints []hint) {
	switch {
	case status.Waiting == prompts.Working, t.record.PersonOnly:
	case status.Keys && status.Waiting == prompts.Input:
		hints = append(hints, hint{"keys", advice.Note(ctx, "waiting for keys", `answer with %s: input for text, keys such as ["Down", "Enter"] for a menu`, advice.Send)})
	default:
		hints = append(hints, hint{string(status.Waiting), promptHint(ctx, status.Waiting)})
	}
	for _, note := range heldNotes(status) {
		hints = append(hints, hint{fmt.Sprint("held ", status.View.Inputs, status.Unsent > 0), note})
	}
	if status.Keys {
		hints = append(hints, hint{"pty", "if it ignores keys or draws badly, run it again with pty=true"})
	}
	if len(status.Children) > 0 {
		hints = append(hints, hint{"children", advice.Note(ctx, "still running in the background: "+someOf(status.Children),
			"%s gives the output and %s ends it", advice.Poll, advice.Kill)})
	}
	if status.Result != nil || status.Waiting != prompts.Working || !waited.expired {
		return hints
	}
	if poll.Pattern != nil && poll.Wait > 0 && status.Size == 0 && !t.record.PTY {
		hints = append(hints, hint{"buffering", "there is no output yet; a program that buffers a pipe prints sooner with pty=true"})
	}
	switch {
	case poll.caller.Wakes && !t.record.NoWake:
		hints = append(hints, hint{"wake", "you will be told when it ends or asks for a password or confirmation, so you may end your turn"})
	case t.hasLimit():
		hints = append(hints, hint{"wait", advice.Say(ctx, "to get its result, call %s with a long wait; it returns as soon as the task ends or asks", advice.Poll)})
	}
	return hints
}

func promptHint(ctx context.Context, waiting prompts.Waiting) string {
	switch waiting {
	case prompts.Input:
		return advice.Note(ctx, "waiting for input", "answer with %s, or end the input with eof=true", advice.Send)
	case prompts.Password:
		return advice.Note(ctx, "waiting for a password", "a person can attach and type it while you %s, or use %s; it is not logged", advice.Poll, advice.Send)
	case prompts.Confirm:
		return advice.Note(ctx, "waiting for a confirmation", "answer with %s", advice.Send)
	case prompts.REPL:
		if hint := advice.Say(ctx, "at a REPL prompt: use %s with this task id as pane, or %s; eof=true leaves", advice.Execute, advice.Send); hint != "" {
			return hint
		}
		return advice.Note(ctx, "at a REPL prompt", "type with %s; eof=true leaves", advice.Send)
	case prompts.Pager:
		return advice.Note(ctx, "in a pager", `%s keys ["Space"] pages on and ["q"] leaves; %s screen=true shows it`, advice.Send, advice.Poll)
	case prompts.Fullscreen:
		return advice.Note(ctx, "in a full-screen program", "%s screen=true shows it, %s keys drives it", advice.Poll, advice.Send)
	}
	return ""
}

// waitNotes says which of a poll's conditions are still open, and what cut the wait short.
func (t *Task) waitNotes(ctx context.Context, status runner.Status, poll Poll, waited waitResult) (notes []string) {
	if waited.met {
		return nil
	}
	if poll.Pattern != nil && status.Result == nil {
		notes = append(notes, "wait_for has not matched yet")
	}
	mayStillListen := status.Result == nil || stateOf(status) == store.Completed && status.Result.ExitCode == 0
	switch {
	case waited.portInUse:
		notes = append(notes, fmt.Sprintf("port %d was in use before this command started, so whatever listens there may be another process", poll.Port))
	case poll.Port != 0 && mayStillListen:
		notes = append(notes, advice.Note(ctx, fmt.Sprintf("nothing listens on port %d yet", poll.Port), "%s with wait_port waits on", advice.Poll))
	}
	if limit := t.tasks.config.MaxWait; waited.expired && limit > 0 && poll.Wait > limit {
		notes = append(notes, fmt.Sprintf("no call waits longer than %gs here (--max-wait)", limit.Seconds()))
	}
	return notes
}
