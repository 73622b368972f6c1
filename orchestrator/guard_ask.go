package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/rules"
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

// question is what a person is asked to allow. Without reasons it needs no answer.
type question struct {
	action, text, dir    string
	env                  []string
	stdin, setup, prompt string
	reasons              []string
	// subject ties an approval to what the question does not show: the terminal's
	// identity, and a hidden password.
	subject string
}

// add takes a verdict: a denial is the error, and an ask becomes a reason.
func (q *question) add(verdict rules.Verdict) error {
	switch verdict.Decision {
	case rules.Deny:
		return errors.New("denied: " + prompts.Inert(verdict.Reason()))
	case rules.Ask:
		if !slices.Contains(q.reasons, verdict.Reason()) {
			q.reasons = append(q.reasons, verdict.Reason())
		}
	case rules.Pass:
	}
	return nil
}

// String returns the question as inert text. Each line of the agent's has a
// margin, so that it cannot pass for one of ours. The reasons come last, where
// they stay in sight below a long command.
func (q question) String() string {
	var lines []string
	quote := func(title, text string) {
		if text == "" {
			return
		}
		quoted := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		lines = append(lines, prompts.Inert(title))
		for _, line := range quoted {
			lines = append(lines, "  | "+prompts.Inert(line))
		}
		if len(quoted) > 10 {
			lines = append(lines, fmt.Sprintf("  (%d lines)", len(quoted)))
		}
	}
	quote(q.action+"?", q.text)
	quote("Variables:", strings.Join(q.env, "\n"))
	quote("Standard input:", q.stdin)
	quote("Setup:", q.setup)
	quote("First prompt:", q.prompt)
	if q.dir != "" {
		lines = append(lines, "Folder: "+prompts.Inert(q.dir))
	}
	for _, reason := range q.reasons {
		lines = append(lines, "Why: "+prompts.Inert(reason))
	}
	return strings.Join(lines, "\n")
}

// elicit asks through the client. With neither approval nor an error, the client
// could not ask, and the question must go to a window.
func (q question) elicit(ctx context.Context) (approved bool, err error) {
	if len(q.reasons) == 0 || isCleared(ctx) {
		return true, nil
	}
	text, ask := q.String(), CallerOf(ctx).Ask
	if len(text) > maxQuestion {
		return false, fmt.Errorf("this needs the person's approval (%s), but is too long to read (above %d KB), so nothing was run or typed; put the long part in a file",
			prompts.Inert(q.reasons[0]), maxQuestion>>10)
	}
	if ask == nil {
		return false, nil
	}
	decision, err := ask(text)
	if err == nil && decision == Declined {
		err = errRefused
	}
	return err == nil && decision == Approved, err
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
