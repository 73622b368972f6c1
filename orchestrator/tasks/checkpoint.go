package tasks

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/panes/runner"
	"cuemux/store/checkpoint"
)

// checkpointFor returns what the runner is to record of a command that starts in
// dir, or nil if it provably cannot write. definitions is as from specify.
func checkpointFor(call api.Call, command launch, dir string, definitions []string) *checkpoint.Request {
	if !call.Policy.Undo.Enabled {
		return nil
	}
	writing := shellcmd.Writes(command.Text)
	if shellcmd.ChangesMeaning(command.Env, definitions) {
		writing.Bounded = false
	}
	if writing.Nothing() {
		return nil
	}
	from := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		} else if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
			return filepath.Join(os.Getenv("HOME"), rest)
		}
		return filepath.Join(dir, path)
	}
	// `cd ../other && …` works in another checkout.
	workplace := dir
	if _, err := os.Stat(from(writing.Folder)); err == nil {
		workplace = from(writing.Folder)
	}
	// Where the project is a part of a checkout, a command that reaches out of it has the whole one covered.
	whole := checkpoint.RootFor(call.Root, call.Root, true)
	reachesOut := writing.Wanders || slices.ContainsFunc(writing.Targets, func(target string) bool {
		return whole != call.Root && checkpoint.RootFor(call.Root, from(target), false) == whole
	})
	root := checkpoint.RootFor(call.Root, workplace, len(writing.Branches) > 0 || reachesOut)
	// A command that writes only in one other checkout, like `rm ../other/file`, has that one covered.
	if writing.Bounded {
		roots := make([]string, len(writing.Targets))
		for i, target := range writing.Targets {
			roots[i] = checkpoint.RootFor(call.Root, from(target), false)
		}
		if roots = slices.Compact(roots); len(roots) == 1 {
			root = roots[0]
		}
	}
	request := &checkpoint.Request{
		Root: checkpoint.Path(root), Limits: call.Policy.Undo.Limits, Bounded: writing.Bounded, Branches: writing.Branches,
		// A client does not say whether it waits for a command of its own shell. It usually does, so
		// those count as foreground commands.
		Background: command.Background && command.ClientShell == nil || command.poll.hasCondition(),
	}
	for _, target := range writing.Targets {
		request.AddTarget(from(target))
	}
	return request
}

// awaitCheckpoint returns once the command has started or asks for approval. A
// project's first checkpoint can take longer than a runner may take to answer.
func (t *Task) awaitCheckpoint(ctx context.Context) {
	select {
	case <-t.heard:
	case <-ctx.Done():
	}
}

// mayAwaitCheckpoint reports whether this process has started the task and heard nothing
// of it since. Its runner may then answer nothing but a kill.
func (t *Task) mayAwaitCheckpoint() bool {
	select {
	case <-t.heard:
		return false
	default:
		return t.lease != nil
	}
}

// checkpoints returns the store, within the limits of the settings.
func (ts *Tasks) checkpoints() checkpoint.Store {
	settings, _ := ts.config.Settings()
	return runner.Checkpoints(ts.config.Home, settings.Undo.Limits)
}

// changes returns what the task's runner has recorded of its changes to files.
func (t *Task) changes() (checkpoint.Record, error) {
	if t.writesNothing {
		return checkpoint.Record{}, checkpoint.ErrNoRecord
	}
	return checkpoint.Store{Home: t.folder.Home}.Record(t.record.ID)
}

// countCopies asks for a sweep about each time that checkpoints have grown by a sixteenth of their
// limit. It decides at random, as [sweeper.count] does.
func (t *Task) countCopies() {
	record, _ := t.changes()
	if record.Stored > 0 && rand.Int64N(t.tasks.checkpoints().Limits.TotalBytes/16+1) < record.Stored {
		t.tasks.sweeper.grown.Store(true)
	}
}

// changeNotes names in one line what the task changed.
func (t *Task) changeNotes(ctx context.Context) []string {
	record, err := t.changes()
	summary := record.Summary()
	switch {
	case err != nil || summary == "":
		return nil
	case record.Missing != "":
		return []string{summary}
	case string(record.Root) != t.record.Project:
		summary = "files in " + record.Root.String() + ": " + summary
	default:
		summary = "files: " + summary
	}
	// A model that has just lost something should not have to look for the remedy.
	deleted := slices.ContainsFunc(record.Changes, func(c checkpoint.Change) bool { return c.After.Kind == checkpoint.Absent })
	if record.Undoable() && (deleted || t.tasks.once.Note("undo") != nil) {
		summary = advice.Note(ctx, summary, "%s can undo it", advice.Undo)
	}
	return []string{summary}
}

// lossNotes is changeNotes for a client that shows its own diff: only the loss of uncommitted work gets a line.
func (t *Task) lossNotes(ctx context.Context) []string {
	record, err := t.changes()
	if err != nil || record.Missing != "" {
		return t.changeNotes(ctx)
	}
	loss := checkpoint.Store{Home: t.folder.Home}.Loss(ctx, record)
	if loss == "" {
		return nil
	} else if record.Undoable() {
		loss += "; `cuemux undo " + t.record.ID + "` puts back what the checkpoint holds"
	}
	return []string{loss}
}
