package tmux

import (
	"cmp"
	"strings"
)

// The status line of a project's session. tmux's own would show two of a dozen
// windows in 80 columns, so in this one a finished task is only its number and
// mark, and the spare is left out. The current window always has its full name.

// isAsking is true in a pane whose task waits for an answer.
const isAsking = "#{m:*#" + titleAsks + "*,#{pane_title}}"

const statusStyle = "fg=colour250,bg=colour236"

func when(condition, then, otherwise string) string {
	return "#{?" + condition + "," + then + "," + otherwise + "}"
}

func nameStarts(mark string) string { return "#{==:#{=1:window_name}," + mark + "}" }
func widerThan(columns string) string {
	return "#{e|>:#{client_width}," + columns + "}"
}

func statusFormat() string {
	const base, short = "#[default]", "#I#{=1:window_name}"
	name := when(widerThan("99"), "#{=/14/…:window_name}", "#{=/10/…:window_name}")
	long := "#I" + name
	isTask := "#{==:#{@cuemux_role}," + string(Runner) + "}"
	task := when(nameStarts(WaitingMark), "#[fg=colour116]"+long,
		when(nameStarts(RunningMark), "#[fg=colour111]"+long,
			when(nameStarts(PassedMark), "#[fg=colour114]"+when(widerThan("239"), long, short),
				"#[fg=colour210]"+when(widerThan("159"), long, short))))
	other := when(isTask, when("#{||:"+nameStarts(spareName)+","+isAsking+"}", "", task+base+" "), "#I "+name+" ")
	current := "#[fg=colour232 bold bg=" + when(isAsking, "colour221", "colour252") + "] #I" + when(isTask, "", " ") + "#{window_name} " + base + " "
	// A question stands at the right, where no scrolling of the list can hide it.
	question := when(isAsking, "#[range=window|#I fg=colour232 bg=colour221 bold] "+long+" #[norange default]", "")
	return strings.Join([]string{
		"#[align=left range=left]", when("client_prefix", "#[reverse]", ""), when(widerThan("139"), "#[bold] #{=/24/…:session_name} ", ""), " ", base, "#[norange]",
		"#[list=on align=left]#[list=left-marker]‹#[list=right-marker]›#[list=on]",
		"#{W:#[range=window|#I]", other, "#[norange],#[range=window|#I list=focus]", current, "#[norange list=on]}",
		"#[nolist align=right]", workersFormat, "#{W:", question, ",#[default]}",
		when(widerThan("109"), "#[fg=colour245] "+when("#{"+followingFormat+"}", "following", "not following")+" ", ""),
	}, "")
}

// workersOption holds the command that prints the workers' states. In an option, a
// folder's name in it is never read as a format.
const workersOption = "@cuemux_workers"

// workersFormat takes a third of the line at most. tmux runs it only while a client shows the session.
const workersFormat = "#(#{" + workersOption + "} --width #{e|/:#{client_width},3} 2>/dev/null) "

func (s Session) workersStatusCommands(command string) []Command {
	return []Command{
		{"set-option", "-t", s.Target(), workersOption, cmp.Or(command, ":")},
		{"set-option", "-t", s.Target(), "status-interval", "3"},
	}
}

// wakeDashboard is a hook's command. It sends the dashboard a harmless signal
// when a person comes to it, so that it need not poll for that.
const wakeDashboard = `if-shell -F "#{&&:#{session_attached},#{m:*` + string(Dashboard) + `*,#{P:#{@cuemux_role}}}}" ` +
	`"run-shell -b 'kill -WINCH #{P:#{?#{==:#{@cuemux_role},` + string(Dashboard) + `},#{pane_pid},}} 2>/dev/null; true'"`

// statusLineCommands sets up a new session's status line and its dashboard's hooks.
func (s Session) statusLineCommands() []Command {
	target := s.Target()
	return []Command{
		{"set-option", "-t", target, "status-style", statusStyle},
		{"set-option", "-t", target, "status-format[0]", statusFormat()},
		{"set-hook", "-t", target, "client-session-changed", wakeDashboard},
		{"set-hook", "-t", target, "session-window-changed", wakeDashboard},
	}
}
