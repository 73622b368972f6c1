package doctor

import (
	"context"
	"strings"
	"time"

	"cuemux/cmd/cuemux/internal/app"
	"cuemux/cmd/cuemux/internal/hosts"
	"cuemux/orchestrator"
)

// ExamineHosts connects to each host, which copies cuemux there if need be.
func ExamineHosts(ctx context.Context, config orchestrator.Config, version string, report func(Finding)) {
	const timeout = time.Minute
	a := app.ForCommand(config)
	defer a.Close()
	set := hosts.NewSet(a, hosts.Options{Version: version})
	defer set.Close()
	health := func(ctx context.Context, host *hosts.Host) (hosts.Health, error) { return host.Health(ctx) }
	for _, answer := range hosts.Each(ctx, set, timeout, health) {
		finding := Finding{Check: "host " + answer.Host, Verdict: OK, Detail: answer.Value.String()}
		if answer.Err != nil {
			finding.Verdict, finding.Detail = Failed, answer.Err.Error()
		} else if problems := answer.Value.Problems; len(problems) > 0 {
			finding.Verdict, finding.Detail = Warning, finding.Detail+"; "+strings.Join(problems, "; ")
		}
		report(finding)
	}
}
