package runner

import (
	"os"
	"strconv"
	"syscall"
	"time"

	"cuemux/prompts"
)

// NoticeMode is the first argument that makes the binary tell a person of a
// task's prompt. The task's id and the prompt's number follow.
const NoticeMode = "__notice"

const (
	// questionDelay leaves a question to the agent first.
	questionDelay = time.Minute
	// passwordDelay is short, since an agent seldom has the password.
	passwordDelay = 5 * time.Second
	// attachedDelay is how often to check whether an attached person has left.
	attachedDelay = 10 * time.Second
)

// NoticeDelay returns how long a prompt stays open before a person is told of it.
// It returns false for a prompt that needs nobody, and if CUEMUX_NOTIFY is off.
func NoticeDelay(waiting prompts.Waiting) (time.Duration, bool) {
	if os.Getenv("CUEMUX_NOTIFY") == "off" {
		return 0, false
	}
	delay := questionDelay
	if seconds, err := strconv.ParseFloat(os.Getenv("CUEMUX_NOTIFY_AFTER"), 64); err == nil && seconds >= 0 {
		delay = time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	switch waiting {
	case prompts.Approval:
		return 0, true
	case prompts.Password:
		return min(delay, passwordDelay), true
	}
	return delay, waiting.IsQuestion()
}

// notice is the timer for the open prompt. The task's mu guards it.
type notice struct {
	timer *time.Timer
	// planned is the prompt that the timer is for, and sent the last one reported.
	planned, sent uint64
}

// plan starts or stops the timer, to match the task's prompt. It may be
// called any number of times, and needs mu held.
func (n *notice) plan(t *task) {
	waiting, prompt := t.watch.waiting, t.watch.prompt
	if n.timer != nil && waiting != prompts.Working && prompt == n.planned {
		return
	}
	if n.timer != nil {
		n.timer.Stop()
		n.timer = nil
	}
	// `cuemux run` shows a command's prompts in its caller's own terminal.
	inCallersTerminal := t.spec.Streamed && waiting != prompts.Approval
	if waiting == prompts.Working || prompt == n.sent || inCallersTerminal {
		return
	}
	if delay, needed := NoticeDelay(waiting); needed {
		n.planned, n.timer = prompt, time.AfterFunc(delay, func() { n.send(t, prompt) })
	}
}

func (n *notice) send(t *task, prompt uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.result != nil || n.timer == nil || n.planned != prompt || n.sent == prompt {
		return
	}
	attached := len(t.viewers)
	if t.pane != nil {
		attached--
	}
	if attached > 0 {
		n.timer.Reset(attachedDelay)
		return
	}
	n.sent = prompt
	go startNotifier(t.spec.Record.ID, prompt)
}

// startNotifier runs this binary outside the runner's process tree. As a
// descendant it would count as one of the task's processes: it would hide the
// prompt, hold up the task's end, and be killed with it.
func startNotifier(task string, prompt uint64) {
	program, attributes := notifierProcess()
	argv := []string{"sh", "-c", `"$@" </dev/null >/dev/null 2>&1 &`, "sh", program, NoticeMode, task, strconv.FormatUint(prompt, 10)}
	if pid, err := syscall.ForkExec("/bin/sh", argv, &syscall.ProcAttr{Dir: "/", Env: os.Environ(), Sys: attributes}); err == nil {
		_, _ = syscall.Wait4(pid, nil, 0, nil)
	}
}
