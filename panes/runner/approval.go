package runner

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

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

// await reports whether the command may start. If not, it has finished the task
// and released mu. An empty question needs no answer.
func (a *approval) await(t *task, question string) bool {
	if question == "" {
		return true
	}
	a.question, a.answers = question, make(chan bool, 1)
	t.trouble = t.folder.Create(t.spec.Record, string(t.spec.Command))
	_ = t.listen()
	t.announce()
	t.say("\a")
	t.watch.prompt++
	t.setWaiting(prompts.Approval)
	t.mu.Unlock()

	result, report := a.outcome(t)

	t.mu.Lock()
	a.question = ""
	t.echoKeys("\r\x1b[K")
	t.setWaiting(prompts.Working)
	if result == nil {
		if t.pane != nil { // announce adds the pane again
			t.viewers = t.viewers[1:]
		}
		return true
	}
	t.mu.Unlock()
	t.finish(*result, nil)
	if report != nil {
		report <- nil
	}
	return false
}

// outcome waits, without mu, and returns nil if the person allows the command.
func (a *approval) outcome(t *task) (result *store.Result, report chan []string) {
	notRun := func(state store.State, reason string) *store.Result {
		return &store.Result{State: state, ExitCode: 1, Waiting: string(prompts.Approval), Reason: reason + "; nothing was run"}
	}
	expired := time.After(approvalTime)
	for exact := t.exact; ; exact = nil {
		select {
		case client := <-exact: // `cuemux run` is no viewer, and has not seen the question
			t.mu.Lock()
			_ = client.send(message{Output: []byte(a.banner()), Aside: true})
			t.mu.Unlock()
			t.exact <- client
		case allowed := <-a.answers:
			if allowed {
				return nil, nil
			}
			return notRun(store.Failed, "the person refused"), nil
		case <-expired:
			return notRun(store.Failed, "nobody approved within 10 minutes"), nil
		case report = <-t.kills:
			return notRun(store.Killed, "it was waiting for approval"), report
		case <-t.dismissed.Done():
			return notRun(store.Killed, context.Cause(t.dismissed).Error()), nil
		}
	}
}

// takeKeys reports whether a person's keys were for the question. Only "y" or
// "yes" and Return allows. Return alone does nothing, as it may be a stray key.
func (a *approval) takeKeys(t *task, keys []byte) bool {
	if !a.pending() {
		return false
	}
	const longest = 8
	for _, key := range keys {
		switch answer := strings.ToLower(a.typed); {
		case key == interrupt[0], key == endOfFile[0]:
			a.answer(false)
		case key == '\r', key == '\n':
			if a.typed = ""; answer == "y" || answer == "yes" || answer == "n" || answer == "no" {
				a.answer(answer[0] == 'y')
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

// Decide gives a person's answer to a task that waits for approval. A process
// inside a task cannot approve, since an agent may be typing into it.
func (c Client) Decide(ctx context.Context, approved bool) error {
	op := opRefuse
	if approved {
		op = opApprove
	}
	if approved && os.Getenv(taskVariable) != "" {
		return errors.New("approval cannot be given from inside a cuemux task; use a terminal of your own")
	}
	_, err := c.call(ctx, message{Op: op}, answerTime)
	return err
}
