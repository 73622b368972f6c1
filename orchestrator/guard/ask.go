package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/api"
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

// elicit puts the question to the person through the client. If it returns false and no error, the
// client could not show the question, which must then go to a window.
func (q question) elicit(call api.Call) (approved bool, err error) {
	if !q.needsAnswer(call) {
		return true, nil
	}
	text, ask := q.String(), call.Caller.Ask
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
		case err != nil || decision == api.Dismissed:
			return false, err
		case decision == api.Declined:
			return false, errRefused
		}
	}
	return true, nil
}

// approve returns nil once the person has allowed something that has no task of
// its own. If the client cannot ask, a task is started to show the question, and
// the call fails. Its answer then holds for one repeat of that call.
func (g *Guard) approve(ctx context.Context, call api.Call, q question) error {
	if !q.needsAnswer(call) {
		return nil
	}
	pending := g.config.Home.Approval(g.config.Project + "\x00" + q.subject + "\x00" + q.String())
	switch result, exists, err := g.windows.Answer(ctx, pending.Task()); {
	case err != nil:
		return err
	case !exists:
	case result == nil:
		return g.waitsIn(pending.Task(), q)
	case !pending.Use() || time.Since(result.Ended) > approvalLife: // ask again
	case result.State == store.Completed:
		return nil
	default:
		return errors.New("not approved: " + result.Reason)
	}
	if approved, err := q.elicit(call); approved || err != nil {
		return err
	}
	task, err := g.windows.Show(ctx, q.action, q.String())
	if err == nil {
		err = pending.Set(task)
	}
	if err != nil {
		return fmt.Errorf("this needs the person's approval, and they cannot be asked: %w", err)
	}
	return g.waitsIn(task, q)
}

func (q question) needsAnswer(call api.Call) bool { return len(q.reasons) > 0 && !call.Policy.Approved }

func (g *Guard) waitsIn(task string, q question) error {
	ref := api.RefTo(task, g.config.Host)
	return advice.Errorf("nothing was run or typed: this needs the person's approval, since %s. They can give it with `cuemux attach %s`",
		prompts.Inert(strings.Join(q.reasons, ", and ")), ref).
		Next("wait for task %s with %s, then repeat this call unchanged", ref, advice.Poll)
}

// refuseKeysWhileAsking stops tmux from typing for the agent while a question is
// open. The task's own pane takes no such answer, but the dashboard or `cuemux
// attach` in another pane cannot tell whose keys they get.
func (g *Guard) refuseKeysWhileAsking(ctx context.Context, script rules.Script) error {
	mentionsTmux := func(text string) bool { return strings.Contains(text, "tmux") }
	if !slices.ContainsFunc(slices.Concat(script.Definitions, []string{script.Text, script.Stdin}), mentionsTmux) || !rules.TypesThroughTmux(script) {
		return nil
	}
	if id := g.windows.Asking(ctx); id != "" {
		return fmt.Errorf("refused: task %s waits for an approval that only the person can give, and until then no command may send keys through tmux; nothing was run or typed", id)
	}
	return nil
}
