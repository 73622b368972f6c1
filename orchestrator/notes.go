package orchestrator

import (
	"fmt"
	"strings"

	"cuemux/panes/runner"
	"cuemux/panes/shell"
	"cuemux/prompts"
	"cuemux/store"
)

// notes says what a reply's output and status do not. What holds for the whole
// task is said once, with its result.
func (t *Task) notes(reply Reply, status runner.Status, before store.Position) (notes []string) {
	if status.Waiting != prompts.Working {
		notes = append(notes, status.Waiting.Hint())
	}
	if status.Trouble != "" {
		notes = append(notes, "the state folder cannot be written, so only the latest output is kept: "+status.Trouble)
	}
	if len(status.Children) > 0 {
		notes = append(notes, "still running in the background: "+someOf(status.Children)+"; zsh_poll gives the output and zsh_kill ends it")
	}
	result := status.Result
	if result == nil {
		return append(notes, t.tasks.history.running(t, reply.Elapsed)...)
	}
	if result.Reason != "" {
		notes = append(notes, result.Reason)
	}
	if before.Done {
		return notes
	}
	if result.State == store.TimedOut {
		notes = append(notes, timeoutNote(t.record, *result))
	}
	notes = append(notes, zshHabits(reply.Output)...)
	return append(notes, t.tasks.history.remarks(t, *result)...)
}

func someOf(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func timeoutNote(record store.Record, result store.Result) string {
	if result.Waiting != "" {
		return fmt.Sprintf("it timed out while waiting for input (%s), so more time would not help; answer with zsh_send, or give it stdin", result.Waiting)
	}
	return fmt.Sprintf("it was ended after its timeout of %gs; give a larger timeout, or background=true for none", record.Timeout.Seconds())
}

// zshHabits explains zsh's errors for code that bash would have run.
func zshHabits(output string) (notes []string) {
	habits := []struct{ start, end, note string }{
		{"no matches found: ", "", "in zsh a pattern that matches nothing is an error: quote it, or append (N) to let it expand to nothing"},
		{"read-only variable: status", "", "in zsh `status` is read-only, being $?: use another name, such as rc"},
		{"=", " not found", "in zsh a word that starts with = names a program: quote it, and compare with = or in [[ ]]"},
	}
	said := map[string]bool{}
	for line := range strings.Lines(output) {
		place, message, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		if !strings.HasPrefix(place, "zsh:") {
			continue
		}
		for _, habit := range habits {
			if strings.HasPrefix(message, habit.start) && strings.HasSuffix(message, habit.end) && !said[habit.note] {
				said[habit.note], notes = true, append(notes, habit.note)
			}
		}
	}
	return notes
}

// shellNote says, once, that another shell stands in for zsh.
func (ts *Tasks) shellNote(sh shell.Shell) []string {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.toldShell || ts.config.Shell != "" || sh.Dialect() == "zsh" {
		return nil
	}
	ts.toldShell = true
	return []string{"zsh is not installed, so commands run in " + string(sh)}
}

func (ts *Tasks) noteYielded(t *Task) {
	ts.follow(t)
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if followed := ts.live[t.record.ID]; followed != nil {
		t = followed
	}
	ts.yielded[t.record.ID] = t
}

// endedSince tells the client, once each, of other tasks that have ended since
// it last heard of them.
func (ts *Tasks) endedSince(current *Task, status runner.Status) (notes []string) {
	if status.Result == nil {
		ts.noteYielded(current)
	}
	var ended []*Task
	ts.mu.Lock()
	for id, t := range ts.yielded {
		if id == current.record.ID && status.Result != nil {
			delete(ts.yielded, id)
		} else if id != current.record.ID && t.last().Result != nil {
			delete(ts.yielded, id)
			ended = append(ended, t)
		}
	}
	ts.mu.Unlock()
	for _, t := range ended {
		result := t.last().Result
		how := "state " + string(result.State)
		if result.State == store.Completed {
			how = fmt.Sprintf("exit %d", result.ExitCode)
		}
		notes = append(notes, fmt.Sprintf("task %s (%s) has ended with %s; zsh_poll gives its output", t.record.ID, prompts.Printable(t.shown(), 40), how))
	}
	return notes
}
