package tmux

import (
	"context"
	"strings"
)

// A person's hooks run between the command that opens a window and the next one
// in the same call. They may rename the window, or split it for a sidebar, so
// that the window's name no longer leads to the pane that was opened.

// openAndClaim runs open, which must open a window and print one line that starts with the new
// pane's id. It then runs the commands that claim returns for that pane. window is the target by
// which the same call can reach the window. If a hook has interfered, a second call claims the
// pane by id and closes the hook's panes, which would keep every task's window open for ever.
func (s Server) openAndClaim(ctx context.Context, open []Command, window string, claim func(pane string) []Command) (printed string, err error) {
	alone := Command{"if-shell", "-F", "-t", window, "#{==:#{window_panes},1}", quotedList(append(claim(window), Command{"display-message", "-p", "claimed"}))}
	// Unlike the commands after it, has-session fails for a window that is not there.
	reply, err := s.Run(ctx, append(open, Command{"has-session", "-t", window}, alone)...)
	printed, rest, _ := strings.Cut(reply, "\n")
	pane, _, _ := strings.Cut(printed, " ")
	if !strings.HasPrefix(pane, "%") || strings.HasSuffix(rest, "claimed\n") {
		return printed, err
	}
	_, err = s.Run(ctx, append([]Command{{"kill-pane", "-a", "-t", pane}}, claim(pane)...)...)
	return printed, err
}

// setRole marks a pane as cuemux's own. The pid shows when a person has since
// respawned the pane with a program of theirs.
func setRole(pane string, role Role) []Command {
	return []Command{
		{"set-option", "-p", "-t", pane, "@cuemux_role", string(role)},
		keepPID(pane),
	}
}

// muteWindowHooks keeps the person's hooks for new windows out of a session that
// opens one for every command. A session's own hook hides the global one.
func muteWindowHooks(session string) []Command {
	return []Command{
		{"set-hook", "-t", session, "after-new-window", ""},
		{"set-hook", "-t", session, "window-linked", ""},
	}
}
