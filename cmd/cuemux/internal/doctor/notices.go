package doctor

import (
	"context"

	"cuemux/cmd/cuemux/internal/notice"
	"cuemux/orchestrator"
)

// ExamineNotices sends a test notice by every route.
func ExamineNotices(ctx context.Context, config orchestrator.Config, report func(Finding)) {
	if _, err := config.Settings(); err != nil {
		report(Finding{"settings", Failed, err.Error(), "fix the file; until then [notify] has its defaults"})
	}
	if _, on := notice.Delay(notice.Blocked); !on {
		report(Finding{"notices", Warning, "CUEMUX_NOTIFY is off, so only this test is sent", "unset it"})
	}
	for _, delivery := range notice.SendTest(ctx, config) {
		if delivery.Skipped != "" {
			report(Finding{delivery.Route, Unused, delivery.Skipped, ""})
		} else {
			report(outcome(delivery.Route, "sent a test notice", delivery.Err))
		}
	}
}

// ExamineLastNotice reports a notice that did not arrive. Nothing else could: the
// process that sends one has no terminal.
func ExamineLastNotice(config orchestrator.Config, report func(Finding)) {
	if failure := notice.LastFailure(config.Home); failure != "" {
		report(Finding{"notices", Warning, "the latest one failed: " + failure, "fix that, and try `cuemux doctor --notify`"})
	}
}
