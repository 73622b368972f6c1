package conductor

import (
	"context"
	"slices"
	"time"

	"cuemux/orchestrator/internal/editor"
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

// hidesDraft reports whether a shell's line, which looks like a prompt, has typed text.
func (d *delivery) hidesDraft(ctx context.Context) (bool, error) {
	l := d.now
	if l.runtime != runtimeShell || l.State != agents.Idle || !l.line.Raw || l.shown.cursor == nil || !agents.MayHideDraft(l.cursorLine()) {
		return false, nil
	}
	left, _ := keyNamed("left")
	right, _ := keyNamed("right")
	return editor.Line{
		Left:  func(ctx context.Context) error { return l.on.press(ctx, l.target, left) },
		Right: func(ctx context.Context) error { return l.on.press(ctx, l.target, right) },
		Moved: func(ctx context.Context) (bool, error) {
			now, err := d.lookAtOne(ctx, d.profiles, 0, d.place)
			return now.shown.cursor != nil && *now.shown.cursor != *l.shown.cursor, err
		},
		Busy:  func() bool { return l.activity() == prompts.Busy },
		Quiet: 150 * time.Millisecond,
	}.HoldsText(ctx)
}
