package conductor

import (
	"context"
	"slices"
	"time"

	"cuemux/panes/proc"
	"cuemux/prompts"
	"cuemux/prompts/agents"
)

// runsCommand reports whether the tab's shell is busy with a command. Text would
// wait in the terminal, and answer whatever that command asks next.
func (l look) runsCommand() bool {
	isShell := func(p proc.Process) bool { return isInteractiveShell(proc.Args(p.PID)) }
	return l.profile == nil && l.cooked() && slices.ContainsFunc(l.tree, isShell) && l.activity() == prompts.Busy
}

// findHiddenDraft asks the shell's line editor where the screen cannot tell a
// prompt from typed text: Left moves the cursor only over the latter.
func (d *delivery) findHiddenDraft(ctx context.Context) error {
	const answerLimit = 150 * time.Millisecond
	l := d.now
	if l.runtime != runtimeShell || l.State != agents.Idle || !l.line.Raw || l.shown.cursor == nil || !agents.MayHideDraft(l.cursorLine()) {
		return nil
	}
	ctx = context.WithoutCancel(ctx) // the cursor must get back
	left, _ := keyNamed("left")
	right, _ := keyNamed("right")
	if err := l.on.press(ctx, l.target, left); err != nil {
		return err
	}
	moved, err := d.watch(ctx, answerLimit, func() bool { return d.now.shown.cursor != nil && *d.now.shown.cursor != *l.shown.cursor })
	if d.now = l; err != nil || !moved {
		return err
	}
	d.now.State, d.now.Draft = agents.Draft, l.cursorLine()
	return l.on.press(ctx, l.target, right)
}
