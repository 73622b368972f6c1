package doctor

import (
	"context"

	"cuemux/orchestrator/config"
	"cuemux/orchestrator/notify/notice"
)

// ExamineNotices sends a test notice by every route.
func ExamineNotices(ctx context.Context, cfg config.Config, report func(Finding)) {
	if _, err := cfg.Settings(); err != nil {
		report(Finding{"settings", Failed, err.Error(), "fix the file; until then [notify] has its defaults"})
	}
	if cfg.Notices.Off {
		report(Finding{"notices", Warning, "CUEMUX_NOTIFY is off, so only this test is sent", "unset it"})
	}
	for _, delivery := range notice.SendTest(ctx, cfg) {
		if delivery.Skipped != "" {
			report(Finding{delivery.Route, Unused, delivery.Skipped, ""})
		} else {
			report(outcome(delivery.Route, "sent a test notice", delivery.Err))
		}
	}
}

// ExamineLastNotice reports a notice that did not arrive. The process that sent it had
// no terminal on which to say so.
func ExamineLastNotice(cfg config.Config, report func(Finding)) {
	if failure := notice.LastFailure(cfg.Home); failure != "" {
		report(Finding{"notices", Warning, "the latest one failed: " + failure, "fix that, and try `cuemux doctor --notify`"})
	}
}
