package orchestrator

import "context"

// Guards reports whether any rule or sandbox applies to a call. If none does,
// [Tasks.GuardTyping] has no need of up-to-date facts about a person's pane.
func (ts *Tasks) Guards(ctx context.Context) bool {
	p, err := ts.config.policy(ctx)
	return err != nil || !p.isEmpty()
}
