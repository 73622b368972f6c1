// Package selftest tries cuemux's real behaviours on this machine, through the
// same MCP calls that an agent makes.
//
// It runs this binary as a server with a HOME, state folder and tmux server of its
// own, and removes them afterwards. It needs no program but tmux and what every
// Linux and macOS has.
package selftest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"cuemux/cmd/cuemux/internal/doctor"
	"cuemux/panes/shell"
	"cuemux/panes/tmux"
)

const (
	// timeLimit bounds all checks together, which run at once.
	timeLimit = 45 * time.Second
	// patience is how long one step may take.
	patience = 20 * time.Second
)

// check is one behaviour. Its name fits doctor's column.
type check struct {
	name, success string
	run           func(*trial)
}

// Run reports the versions in use, and then the outcome of each check.
func Run(ctx context.Context, version, shellName string, report func(doctor.Finding)) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	report(doctor.Finding{Check: "cuemux", Verdict: doctor.OK, Detail: version + ", " + runtime.Version()})
	report(doctor.Finding{Check: "system", Verdict: doctor.OK, Detail: describeSystem()})
	l, err := newLab(ctx, shellName)
	if err != nil {
		report(doctor.Finding{Check: "set-up", Verdict: doctor.Failed, Detail: err.Error(), Remedy: "run `cuemux doctor`"})
		return
	}
	defer l.remove()
	report(l.describeShells())
	report(l.describeTmux(ctx))

	outcomes := make([]chan doctor.Finding, len(checks))
	for i, c := range checks {
		outcomes[i] = make(chan doctor.Finding, 1)
		go l.try(ctx, c, outcomes[i])
	}
	for _, outcome := range outcomes {
		report(<-outcome)
	}
}

func (l *lab) try(ctx context.Context, c check, outcome chan<- doctor.Finding) {
	t := &trial{lab: l, ctx: ctx, client: l.client, project: l.Work}
	began := time.Now()
	defer func() { // a failed step ends this goroutine
		finding := doctor.Finding{Check: c.name, Verdict: doctor.OK, Detail: fmt.Sprintf("%s (%.1f s)", c.success, time.Since(began).Seconds())}
		if t.failure != "" {
			finding.Verdict, finding.Detail = doctor.Failed, t.failure
		} else if t.untried != "" {
			finding.Verdict, finding.Detail = doctor.Unused, "not tried: "+t.untried
		}
		outcome <- finding
	}()
	c.run(t)
}

func describeSystem() string {
	var name unix.Utsname
	_ = unix.Uname(&name)
	text := fmt.Sprintf("%s %s, %s, %d cores", unix.ByteSliceToString(name.Sysname[:]), unix.ByteSliceToString(name.Release[:]), runtime.GOARCH, runtime.NumCPU())
	if evidence := os.Getenv("CUEMUX_EVIDENCE"); evidence != "" {
		text += ", CUEMUX_EVIDENCE=" + evidence
	}
	return text
}

// describeShells names the shells that commands can get.
func (l *lab) describeShells() doctor.Finding {
	shells := []shell.Shell{findShell("bash"), findShell("zsh")}
	if l.onlyShell != "" || cmp.Or(shells...) == "" {
		only, err := shell.Find(l.onlyShell)
		if err != nil {
			return doctor.Finding{Check: "shells", Verdict: doctor.Failed, Detail: err.Error()}
		}
		shells = []shell.Shell{only}
	}
	var described []string
	for _, sh := range shells {
		if sh != "" {
			version, _ := l.Command(string(sh), "-c", `echo "$ZSH_VERSION$BASH_VERSION"`).Output()
			described = append(described, strings.TrimSpace(string(sh)+" "+string(version)))
		}
	}
	return doctor.Finding{Check: "shells", Verdict: doctor.OK, Detail: strings.Join(described, ", ")}
}

func findShell(dialect string) shell.Shell { return shell.OnPath(dialect, os.Getenv("PATH")) }

func (l *lab) describeTmux(ctx context.Context) doctor.Finding {
	if l.noTmux != nil {
		return doctor.Finding{Check: "tmux", Verdict: doctor.Warning, Detail: l.noTmux.Error() + "; commands are tried without windows"}
	}
	program, _ := tmux.Program()
	version, _ := l.tmux.Run(ctx, tmux.Command{"display-message", "-p", "#{version}"})
	return doctor.Finding{Check: "tmux", Verdict: doctor.OK, Detail: program + " " + strings.TrimSpace(version)}
}
