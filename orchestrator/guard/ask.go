package guard

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"cuemux/orchestrator/internal/advice"
	"cuemux/prompts"
	"cuemux/store"
)

const (
	// maxQuestion bounds what a person is asked to read.
	maxQuestion = 64 << 10
	// approvalLife is how long an approval in a window waits for the repeated call.
	approvalLife = 10 * time.Minute
)

var errRefused = errors.New("the person refused, so nothing was run or typed")

// elicit asks through the client. With neither approval nor an error, the client
// cannot show it, and the question must go to a window.
func (q question) elicit(ctx context.Context) (approved bool, err error) {
	if len(q.reasons) == 0 || isCleared(ctx) {
		return true, nil
	}
	text, ask := q.String(), CallerOf(ctx).Ask
	if len(text) > maxQuestion {
		return false, fmt.Errorf("this needs the person's approval (%s), but is too long to read (above %d KB), so nothing was run or typed; put the long part in a file",
			prompts.Inert(q.reasons[0]), maxQuestion>>10)
	}
	forms := formsOf(text)
	if ask == nil || forms == nil {
		return false, nil
	}
	for _, form := range forms {
		switch decision, err := ask(form); {
		case err != nil || decision == Dismissed:
			return false, err
		case decision == Declined:
			return false, errRefused
		}
	}
	return true, nil
}

// approve returns nil once the person has allowed something that has no task of
// its own. If the client cannot ask, a task is started to show the question, and
// the call fails. Its answer then holds for one repeat of that call.
func (ts *Tasks) approve(ctx context.Context, q question) error {
	if len(q.reasons) == 0 || isCleared(ctx) {
		return nil
	}
	pending := ts.config.Home.Approval(ts.config.Project + "\x00" + q.subject + "\x00" + q.String())
	if t, err := ts.Find(pending.Task()); err == nil {
		status, err := t.Status(ctx, noWait)
		switch result := status.Result; {
		case err != nil:
			return err
		case result == nil:
			return q.waitsIn(t)
		case !pending.Use() || time.Since(result.Ended) > approvalLife: // ask again
		case result.State == store.Completed:
			return nil
		default:
			return errors.New("not approved: " + result.Reason)
		}
	}
	if approved, err := q.elicit(ctx); approved || err != nil {
		return err
	}
	t, _, err := ts.Start(context.WithValue(ctx, ownKey{}, q.String()),
		Command{Text: "echo approved: repeat the call", Description: "approval: " + q.action, Dir: "/"})
	if err == nil {
		err = pending.Set(t.record.ID)
	}
	if err != nil {
		return fmt.Errorf("this needs the person's approval, and they cannot be asked: %w", err)
	}
	return q.waitsIn(t)
}

func (q question) waitsIn(t *Task) error {
	return advice.Errorf("nothing was run or typed: this needs the person's approval, since %s. They can give it with `cuemux attach %s`",
		prompts.Inert(strings.Join(q.reasons, ", and ")), t.record.ID).
		Next("wait for task %s with %s, then repeat this call unchanged", t.record.ID, advice.Poll)
}
