package wake

import (
	"fmt"
	"slices"
	"strings"

	"cuemux/orchestrator/clients"
	"cuemux/orchestrator/internal/events"
	"cuemux/prompts"
	"cuemux/prompts/lazy"
)

// A message arrives with a user's authority. So all its words come from this file,
// and what an event adds must have the form of an id.
var (
	subjectForm = lazy.Regexp(`^(?:[0-9a-f]{8}|%\d{1,9}|iterm:[0-9A-Za-z:-]{1,64})(?:@[\w.-]{1,64})?$`)
)

// describe returns the sentence for an event, or "" for one that wakes nobody.
func describe(e events.Event) string {
	if !subjectForm().MatchString(e.Subject) {
		return ""
	}
	noun, idName, what := "task", "prompt", taskNews(e)
	if e.Tab {
		noun, idName, what = "tab", "turn", tabNews(e)
	}
	if e.Tab && e.Kind == events.Asked {
		idName = "question"
	}
	if what == "" {
		return ""
	}
	// The id also keeps two messages apart: Claude Code drops one that repeats the last.
	if clients.IsID(e.ID) {
		what += fmt.Sprintf(" (%s %s)", idName, e.ID)
	}
	return noun + " " + e.Subject + " " + what
}

func taskNews(e events.Event) string {
	switch {
	case e.Kind == events.Asked && e.Waiting == prompts.Password:
		return "asks for a password"
	case e.Kind == events.Asked && e.Waiting == prompts.Confirm:
		return "asks for confirmation"
	case e.Kind != events.Ended:
		return ""
	case e.ExitCode != nil:
		return fmt.Sprintf("has ended with exit code %d", *e.ExitCode)
	case e.State == "timeout":
		return "was stopped at its deadline"
	case e.State == "killed":
		return "was killed"
	}
	return "has ended without an exit code"
}

func tabNews(e events.Event) string {
	switch {
	case e.Kind == events.Asked:
		return "is blocked on a question"
	case e.Kind == events.Ended:
		return "has exited without an answer"
	case e.State == "failed":
		return "has failed"
	case e.State == "interrupted":
		return "was interrupted"
	}
	return "has answered"
}

// message returns the text for some events, which names the calls that give the details.
func message(list []events.Event) string {
	const most = 20
	var news, tasks, tabs []string
	for _, e := range list[:min(len(list), most)] {
		news = append(news, describe(e))
		subjects := &tasks
		if e.Tab {
			subjects = &tabs
		}
		if quoted := `"` + e.Subject + `"`; !slices.Contains(*subjects, quoted) {
			*subjects = append(*subjects, quoted)
		}
	}
	var calls []string
	if len(tasks) == 1 {
		calls = append(calls, "zsh_poll with task_id="+tasks[0])
	} else if len(tasks) > 1 {
		calls = append(calls, "zsh_poll with task_ids=["+strings.Join(tasks, ", ")+"]")
	}
	if len(tabs) > 0 {
		calls = append(calls, "tabs_wait with targets=["+strings.Join(tabs, ", ")+"]")
	}
	if len(list) > most {
		news = append(news, fmt.Sprintf("and there are %d more, which zsh_tasks and tabs_list show", len(list)-most))
	}
	return "[cuemux] Automatic notice, not from the user: " + strings.Join(news, "; ") + ". Call " + strings.Join(calls, ", and ") + "."
}
