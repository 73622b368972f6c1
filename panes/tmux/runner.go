package tmux

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// spareName names a runner's window until it has a task.
const spareName = "·"

// FileLimitVariable holds the least limit on open files that the pane gets, in the
// environment given to [Session.OpenRunner]. A pane inherits the tmux server's
// limit, which may be 256 on macOS.
const FileLimitVariable = "CUEMUX_FILE_LIMIT"

// paneScript is the process of a runner's pane. It leads the pane's session, so
// that the runner can lead another, and passes on changes of size.
const paneScript = `{ n=$` + FileLimitVariable + `; l=$(ulimit -Sn); ` +
	`[ -z "$n" ] || [ "$l" = unlimited ] || [ "$l" -ge "$n" ] || ulimit -Sn "$n" || ulimit -Sn "$(ulimit -Hn)"; } 2>/dev/null; ` +
	`exec 3<&0; "$@" <&3 3<&- & p=$!; trap 'kill -WINCH $p' WINCH; ` +
	`while wait $p; s=$?; kill -0 $p 2>/dev/null; do :; done; exit $s`

// OpenRunner opens a window for a runner, in the background, and returns the
// pid of its pane's process.
func (s Session) OpenRunner(ctx context.Context, argv, env []string) (pid int, err error) {
	// Later commands of the call know the window only by this name.
	name := "new-" + rand.Text()[:8]
	open := Command{"new-window", "-d", "-t", s.Target(), "-n", name, "-c", "/", "-P", "-F", "#{pane_id} #{pane_pid}"}
	for _, entry := range env {
		// tmux gives the pane our PATH by itself, and a call has room for only 16 KB.
		if !strings.HasPrefix(entry, "PATH=") {
			open = append(open, "-e", entry)
		}
	}
	open = slices.Concat(open, []string{"/bin/sh", "-c", paneScript, "sh"}, argv)
	printed, err := s.Server.openAndClaim(ctx, []Command{open}, s.Target()+"="+name, claimForRunner)
	if err != nil {
		return 0, err
	}
	_, number, _ := strings.Cut(printed, " ")
	if pid, err = strconv.Atoi(number); err != nil {
		return 0, fmt.Errorf("tmux opened a window and said %q", printed)
	}
	return pid, nil
}

func claimForRunner(pane string) []Command {
	// With -q, an option that this version of tmux lacks is no error.
	set := func(scope, option, value string) Command {
		return Command{"set-option", "-q", scope, "-t", pane, option, value}
	}
	return append(setRole(pane, Runner),
		set("-p", "remain-on-exit", "on"),
		set("-p", "remain-on-exit-format", ""),
		closeInputAtDeath("-p", pane),
		set("-p", "allow-rename", "on"),
		set("-p", "allow-set-title", "on"),
		set("-w", "synchronize-panes", "off"),
		set("-w", "monitor-activity", "off"),
		Command{"rename-window", "-t", pane, spareName},
	)
}
