package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/rules"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/panes/proc"
	"cuemux/prompts"
)

// inputReader describes the program that will get what is typed.
type inputReader struct {
	kind rules.Reader
	// secret means that it asks for a password.
	secret           bool
	answersApprovals bool
}

func readerOf(snapshot terminal.Snapshot, showsAgent bool) inputReader {
	probe := snapshot.Probe()
	defer probe.Close()
	display := prompts.Display{Line: snapshot.Line}
	if status := snapshot.Status; status != nil && status.Display != nil {
		display = *status.Display
	}
	found := probe.Look(display, time.Minute)
	var hasShell, hasRelay, answers bool
	for _, process := range probe.Foreground() {
		args := proc.Args(process.PID)
		hasShell = hasShell || prompts.IsInteractiveShell(args)
		hasRelay = hasRelay || prompts.IsRelay(process.Name)
		answers = answers || isOurViewer(args)
	}
	awaitsApproval := snapshot.Status != nil && snapshot.Status.Waiting == prompts.Approval
	r := inputReader{kind: rules.MaybeShell, secret: found.Secret && !hasShell}
	r.answersApprovals = answers || awaitsApproval || prompts.ShowsApproval(strings.Join(snapshot.Lines(), "\n"))

	reads := found.Activity >= prompts.Listening || found.Activity == prompts.Untold && found.Raw
	// With its arguments left out, `sh -c` counts too: it may eval what it reads.
	isShell := prompts.IsInteractiveShell([]string{found.Process.Name})
	switch {
	case hasShell && isShell && reads: // even if an agent that has exited is still on the screen
		r.kind = rules.Shell
	case showsAgent:
		r.kind = rules.OtherProgram
	case hasRelay && prompts.EndsInPromptSign(snapshot.Line) && !strings.HasSuffix(strings.TrimSpace(snapshot.Line), ">"):
		r.kind = rules.Shell // a prompt in ">" is more often a REPL's
	case hasRelay:
	case reads && !isShell && found.Raw:
		r.kind = rules.OtherProgram
	case hasShell && (isShell || !reads):
		r.kind = rules.Shell
	case reads && !isShell && !hasShell:
		r.kind = rules.OtherProgram
	}
	return r
}

// isOurViewer reports whether a process is the dashboard or `cuemux attach`.
func isOurViewer(args []string) bool {
	self, _ := os.Executable()
	isOurs := len(args) > 1 && slices.Contains([]string{"cuemux", filepath.Base(self)}, filepath.Base(args[0]))
	return isOurs && slices.Contains([]string{"watch", "attach", config.FirstWindowMode}, args[1])
}
