package doctor

import (
	"context"
	"fmt"
	"os"
	"strings"

	"cuemux/orchestrator"
	"cuemux/orchestrator/conductor"
)

// ExamineITerm drives a scratch tab as the conductor's tools would, and closes it.
func ExamineITerm(ctx context.Context, config orchestrator.Config, report func(Finding)) {
	reach := checkBridge(ctx, config)
	if config.NoITerm {
		reach.Remedy = "unset it"
	}
	if reach.Verdict != OK {
		reach.Verdict = Failed
		report(reach)
		return
	}
	report(reach)

	c := conductor.New(config)
	address := conductor.Address{Target: fmt.Sprint("cuemux-doctor-", os.Getpid()), Backend: conductor.ITerm}
	tab, err := c.Spawn(ctx, conductor.SpawnRequest{
		Command: "exec env ENV= HISTFILE=/dev/null PS1='$ ' /bin/sh -i", Label: address.Target, Backend: conductor.ITerm,
	})
	report(outcome("open", "a scratch tab on "+tab.TTY, err))
	if err != nil {
		_, _ = c.Close(context.WithoutCancel(ctx), address) // it may have come that far
		return
	}
	defer func() {
		_, err := c.Close(context.WithoutCancel(ctx), address)
		report(outcome("close", "the scratch tab is gone", err))
	}()
	if tab.Runtime != "shell" {
		err = fmt.Errorf("the tab's shell was taken for %q, and the tab shows %.200q; %s", tab.Runtime, tab.Contents, reportIt)
	}
	report(outcome("processes", "found the tab's shell by its terminal", err))
	report(outcome("crlf", "wrote a command and read its answer", ask(ctx, c, address, conductor.CRLF)))
	report(outcome("keystroke", "took the focus and pressed Return", ask(ctx, c, address, conductor.Keystroke)))
}

const reportIt = "that is a fault in cuemux, so please report it with these lines"

// ask runs a command whose answer is not in its own text.
func ask(ctx context.Context, c *conductor.Conductor, address conductor.Address, tier conductor.Tier) error {
	sent, err := c.Dispatch(ctx, conductor.DispatchRequest{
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
