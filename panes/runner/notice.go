package runner

import (
	"slices"
	"strconv"
	"time"

	"cuemux/panes/proc"
	"cuemux/prompts"
)

// Notice is a program that tells a person about a prompt. The runner starts it at
// most once for each prompt, detached from the task, and never waits for it.
type Notice struct {
	// Command starts with an absolute path. The runner adds three arguments: the
	// task's id, the kind of prompt, and its number as in Status.Prompt.
	Command []string `json:"command"`
	Env     []string `json:"env,omitempty"`
	// PasswordAfter is how long a password prompt must have been open. An approval
	// is announced at once.
	PasswordAfter time.Duration `json:"password_after,omitempty"`
	// QuestionAfter is the same for any other question; 0 means never.
	QuestionAfter time.Duration `json:"question_after,omitempty"`
}

// delay returns when a prompt of this kind is announced, or false if it is not.
func (n *Notice) delay(kind prompts.Waiting) (time.Duration, bool) {
	switch {
	case n == nil || len(n.Command) == 0:
		return 0, false
	case kind == prompts.Approval:
		return 0, true
	case kind == prompts.Password:
		return n.PasswordAfter, true
	}
	return n.QuestionAfter, kind.IsQuestion() && n.QuestionAfter > 0
}

// scheduleNotice is called at each new prompt. It needs mu held.
func (t *task) scheduleNotice(kind prompts.Waiting) {
	t.cancelNotice()
	notice, prompt := t.spec.Notice, t.watch.prompt
	delay, wanted := notice.delay(kind)
	if !wanted || t.spec.Streamed && kind != prompts.Approval { // `cuemux run` shows a prompt to whoever ran it.
		return
	}
	t.watch.notice = time.AfterFunc(delay, func() {
		t.mu.Lock()
		open := t.watch.prompt == prompt && t.watch.waiting == kind
		t.mu.Unlock()
		if open {
			t.forking.Lock()
			defer t.forking.Unlock()
			arguments := []string{t.spec.Record.ID, string(kind), strconv.FormatUint(prompt, 10)}
			_ = proc.StartDetached(slices.Concat(notice.Command, arguments), notice.Env, t.adopts)
		}
	})
}

// cancelNotice needs mu held.
func (t *task) cancelNotice() {
	if t.watch.notice != nil {
		t.watch.notice.Stop()
	}
}
