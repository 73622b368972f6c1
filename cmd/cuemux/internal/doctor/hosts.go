package doctor

import (
	"context"
	"strings"
	"time"

	"cuemux/orchestrator"
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/hosts"
)

// ExamineHosts connects to each host, which copies cuemux there if need be.
func ExamineHosts(ctx context.Context, cfg config.Config, version string, report func(Finding)) {
	const timeout = time.Minute
	local := orchestrator.New(cfg)
	defer local.Close()
	set := hosts.NewSet(local, hosts.Options{Version: version})
	defer set.Close()
	for _, answer := range hosts.Ask(ctx, set, timeout, api.Call{}, &api.CheckHealth{}) {
		finding := Finding{Check: "host " + answer.Host, Verdict: OK, Detail: answer.Value.String()}
		if answer.Err != nil {
			finding.Verdict, finding.Detail = Failed, answer.Err.Error()
		} else if problems := answer.Value.Problems; len(problems) > 0 {
			finding.Verdict, finding.Detail = Warning, finding.Detail+"; "+strings.Join(problems, "; ")
		}
		report(finding)
	}
}
