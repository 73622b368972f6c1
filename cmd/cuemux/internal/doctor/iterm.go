package doctor

import (
	"context"
	"fmt"
	"os"
	"strings"

	"cuemux/orchestrator"
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
)

// ExamineITerm drives a scratch tab as the conductor's tools would, and closes it.
func ExamineITerm(ctx context.Context, cfg config.Config, report func(Finding)) {
	reach := checkBridge(ctx, cfg)
	if cfg.NoITerm {
		reach.Remedy = "unset it"
	}
	if reach.Verdict != OK {
		reach.Verdict = Failed
		report(reach)
		return
	}
	report(reach)

	local := orchestrator.New(cfg)
	defer local.Close()
	address := api.Address{Target: fmt.Sprint("cuemux-doctor-", os.Getpid()), Backend: api.ITerm}
	tab, _, err := api.Do(ctx, local, api.Call{}, &api.Spawn{
		Command: "exec env ENV= HISTFILE=/dev/null PS1='$ ' /bin/sh -i", Label: address.Target, Backend: api.ITerm,
	})
	report(outcome("open", "a scratch tab on "+tab.TTY, err))
	if err != nil {
		_, _ = local.Do(context.WithoutCancel(ctx), api.Call{}, &api.Close{Address: address}) // the tab may have opened all the same
		return
	}
	defer func() {
		_, err := local.Do(context.WithoutCancel(ctx), api.Call{}, &api.Close{Address: address})
		report(outcome("close", "the scratch tab is gone", err))
	}()
	if tab.Runtime != "shell" {
		err = fmt.Errorf("the tab's shell was taken for %q, and the tab shows %.200q; %s", tab.Runtime, tab.Contents, reportIt)
	}
	report(outcome("processes", "found the tab's shell by its terminal", err))
	report(outcome("crlf", "wrote a command and read its answer", ask(ctx, local, address, api.CRLF)))
	report(outcome("keystroke", "took the focus and pressed Return", ask(ctx, local, address, api.Keystroke)))
}

const reportIt = "that is a fault in cuemux, so please report it with these lines"

// ask runs a command that must compute its answer, so that the echo of its text cannot pass for one.
func ask(ctx context.Context, machine api.Machine, address api.Address, tier api.Tier) error {
	sent, _, err := api.Do(ctx, machine, api.Call{}, &api.Dispatch{
		Address: address, Text: fmt.Sprintf(`echo "%s" $((6 * 7))`, tier), Escalation: tier, Wait: patience,
	})
	if err == nil && sent.Reply == nil {
		err = fmt.Errorf("no answer was read: %s", sent.Reason)
	}
	if err == nil && !strings.Contains(*sent.Reply, string(tier)+" 42") {
		err = fmt.Errorf("the answer was %.200q; %s", *sent.Reply, reportIt)
	}
	return err
}

func outcome(check, success string, err error) Finding {
	if err != nil {
		return Finding{check, Failed, err.Error(), ""}
	}
	return Finding{check, OK, success, ""}
}
