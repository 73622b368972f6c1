package runner

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"cuemux/panes/tmux"
	"cuemux/prompts"
	"cuemux/store"
)

// approvalTime is how long a command waits for a person's answer.
const approvalTime = 10 * time.Minute

const (
	opQuestion operation = "question"
	opApprove  operation = "approve"
	opRefuse   operation = "refuse"
)

var (
	errAwaitsApproval = errors.New("the task waits for a person's approval, which no tool can give; nothing was sent")
	errNoQuestion     = errors.New("the task does not wait for approval")
)

// approval holds a command back until a person allows it. Only a person's keys
// and Client.Decide answer it; an agent's input is refused. Its methods need the
// task's mu held.
type approval struct {
	// question is set while an answer is awaited.
	question string
	// typed is the person's unfinished answer.
	typed   string
	answers chan bool
}

func (a *approval) pending() bool { return a.question != "" }

// banner is what a viewer shows in place of the task's header.
func (a *approval) banner() string {
	return strings.ReplaceAll(a.question, "\n", "\r\n") + "\r\n\r\n" + a.promptLine()
}

func (a *approval) promptLine() string { return bold + prompts.ApprovalPrompt + plain + " " + a.typed }

// awaitApproval returns nil if the command may start, and else the task's result. After a yes the
// question stays until the shell has started, so that no input is accepted before there is a
// command to read it. It takes mu itself.
func (t *task) awaitApproval() *store.Result {
	if t.spec.Question == "" {
		return nil
	}
	t.createFolder()
	answers := make(chan bool, 1)
	t.mu.Lock()
	t.approval = approval{question: t.spec.Question, answers: answers}
	t.announce()
	t.say("\a")
	t.stream.say(t.approval.banner())
	t.watch.prompt++
	t.setWaiting(prompts.Approval)
	t.scheduleNotice(prompts.Approval)
	t.mu.Unlock()
	close(t.ready)

	state, reason := store.Failed, "the person refused"
	select {
	case allowed := <-answers:
		if !allowed {
			break
		}
		if reason = t.spec.Recheck.objection(); reason == "" {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.delayed = time.Since(t.spec.Record.Started)
			return nil
		}
	case <-time.After(approvalTime):
		reason = "nobody approved within 10 minutes"
	case report := <-t.kills:
		report <- nil
		state, reason = store.Killed, "it was waiting for approval"
	case <-t.dismissed.Done():
		state, reason = store.Killed, context.Cause(t.dismissed).Error()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closeQuestion()
	return &store.Result{State: state, ExitCode: 1, Waiting: string(prompts.Approval), Reason: reason + "; nothing was run"}
}

// closeQuestion needs mu held.
func (t *task) closeQuestion() {
	if t.approval.pending() {
		t.approval.question = ""
		t.echoKeys("\r\x1b[K")
		t.setWaiting(prompts.Working)
	}
}

// personAnswers reports whether keys from the pane may allow the command. `tmux
// send-keys` gives the same bytes as a keyboard, but only a keyboard counts as
// activity of a client that shows the pane. It takes mu itself.
func (t *task) personAnswers(keys []byte) bool {
	const recently = 5 * time.Second
	t.mu.Lock()
	pending := t.approval.pending()
	t.mu.Unlock()
	if !pending || !bytes.ContainsAny(keys, "\r\n") {
		return false
	}
	since := time.Now().Add(-recently)
	clients, _ := tmux.Server{Socket: t.self.TmuxSocket}.Clients(context.Background())
	return slices.ContainsFunc(clients, func(c tmux.Client) bool { return c.MayHaveTyped(t.self.Pane, since) })
}

// takeKeys reports whether a person's keys were for the question. Only "y" or
// "yes" and Return allows. Return alone does nothing, as it may be a stray key.
func (a *approval) takeKeys(t *task, keys []byte, mayAllow bool) bool {
	if !a.pending() {
		return false
	}
	const longest = 8
	for _, key := range keys {
		switch answer := strings.ToLower(a.typed); {
		case key == interrupt[0], key == endOfFile[0]:
			a.answer(false)
		case key == '\r', key == '\n':
			a.typed = ""
			if isYes := answer == "y" || answer == "yes"; isYes && !mayAllow {
				t.echoKeys("\r\x1b[K" + "Refused: that answer came from a tmux command. Only a person's own keys approve.\r\n")
			} else if isYes || answer == "n" || answer == "no" {
				a.answer(isYes)
			}
		case key == '\b', key == '\x7f':
			a.typed = a.typed[:max(0, len(a.typed)-1)]
		case key >= ' ' && key < '\x7f' && len(a.typed) < longest:
			a.typed += string(key)
		}
	}
	t.echoKeys("\r\x1b[K" + a.promptLine())
	return true
}

func (a *approval) answer(allowed bool) {
	select {
	case a.answers <- allowed:
	default: // the first answer counts
	}
}

// serve answers a request about the question. It takes mu itself.
func (a *approval) serve(t *task, op operation) (*message, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !a.pending() {
		return nil, errNoQuestion
	}
	if op != opQuestion {
		a.answer(op == opApprove)
	}
	return &message{Screen: a.question}, nil
}

func isAboutApproval(op operation) bool { return op == opQuestion || op == opApprove || op == opRefuse }

// Question returns what a task that waits for approval asks, as inert text.
func (c Client) Question(ctx context.Context) (string, error) {
	m, err := c.call(ctx, message{Op: opQuestion}, answerTime)
	return m.Screen, err
}

// Decide gives a person's answer to a task that waits for approval.
func (c Client) Decide(ctx context.Context, approved bool) error {
	op := opRefuse
	if approved {
		op = opApprove
	}
	if err := MayApprove(); approved && err != nil {
		return err
	}
	_, err := c.call(ctx, message{Op: op}, answerTime)
	return err
}

// MayApprove fails in a process inside a task, since an agent may be typing into it.
func MayApprove() error {
	if os.Getenv(taskVariable) != "" {
		return errors.New("approval cannot be given from inside a cuemux task; use a terminal of your own")
	}
	return nil
}
