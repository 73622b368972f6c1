package tasks

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/panes/giteditor"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// notes says what a reply's output and status do not. What holds for the whole
// task is said once, with its result.
func (t *Task) notes(ctx context.Context, reply api.Reply, status runner.Status, before store.Position) (notes []string) {
	if !before.Done || reply.Output != "" {
		notes = t.guardNotes(ctx, reply)
	}
	if status.Trouble != "" {
		notes = append(notes, "the state folder cannot be written, so only the latest output is kept: "+status.Trouble)
	}
	result := status.Result
	if result == nil {
		usedOfTimeout := reply.Elapsed
		if reply.Left == nil || t.deadlineMoved(reply.Elapsed, *reply.Left) {
			usedOfTimeout = 0
		}
		return append(notes, t.tasks.history.running(t, usedOfTimeout)...)
	}
	if result.Reason != "" {
		notes = append(notes, result.Reason)
	}
	if before.Done {
		return notes
	}
	if result.State == store.TimedOut {
		notes = append(notes, t.timeoutNote(*result, reply.Elapsed))
	}
	if stopped := result.State == store.TimedOut || result.State == store.Killed; stopped && t.record.Session != "" {
		notes = append(notes, "the session keeps the folder and state that it had before this command")
	}
	notes = append(notes, t.changeNotes(ctx)...)
	for _, file := range t.folder.SkippedEdits() {
		if remedy := giteditor.Remedy(prompts.Printable(file, 60)); !strings.Contains(reply.Output, remedy) {
			notes = append(notes, remedy)
		}
	}
	notes = append(notes, t.shellErrorNotes(reply.Output)...)
	return append(notes, t.tasks.history.remarks(t, *result)...)
}

func someOf(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// startNotes says what is unusual about how a command has been started.
func (ts *Tasks) startNotes(call api.Call, command launch, spec runner.Spec) (notes []string) {
	if !ts.config.Server {
		return notes
	}
	if fault := ts.pool.Fault(); fault != nil && spec.Record.Runner.Pane == "" {
		notes = append(notes, ts.once.Note(fmt.Sprintf("commands run without tmux windows, so a person watches with `cuemux attach ID`: %v", fault))...)
	}
	if command.Dir == "" && spec.Record.Dir == ts.config.Project && ts.startedOutsideProject() {
		notes = append(notes, ts.once.Note(fmt.Sprintf(
			"commands run in %s, where the client started this server; give cwd, or have the person set `serve --project`", ts.config.Project))...)
	}
	return append(notes, commandNotes(call, command)...)
}

func (ts *Tasks) startedOutsideProject() bool {
	home, _ := filepath.EvalSymlinks(os.Getenv("HOME"))
	return !ts.config.ProjectNamed && (ts.config.Project == home || ts.config.Project == "/")
}
