package tasks

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/guard"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/secrets"
	"cuemux/prompts/mask"
	"cuemux/store"
	"cuemux/store/checkpoint"
)

// Undo carries out [api.Undo].
func (ts *Tasks) Undo(ctx context.Context, call api.Call, request api.Undo) (api.Undone, error) {
	t, err := ts.findChanges(ctx, request.OfChanges)
	if err != nil {
		return api.Undone{}, err
	}
	status, err := t.Status(ctx, noWait)
	if err != nil {
		return api.Undone{}, err
	} else if status.Result == nil && len(request.Paths) == 0 {
		return api.Undone{}, advice.Errorf("nothing was undone, since task %s is still running", t.Ref()).Next("wait for it, or end it with %s", advice.Kill)
	}
	own, began, root := ts.config.Home.NewTask(), time.Now(), ""
	outcome, err := ts.checkpoints().Undo(ctx, checkpoint.Undo{
		Task: t.record.ID, As: own.ID, Selection: t.selection(request.OfChanges),
		Admit: func(in string, steps []checkpoint.Change) error {
			paths := make([]string, len(steps))
			for i, step := range steps {
				paths[i] = filepath.Join(in, string(step.Path))
			}
			root = in
			return ts.guard.AdmitUndo(ctx, call, t.record.ID, root, paths)
		},
	})
	if _, conflict := errors.AsType[checkpoint.Conflict](err); conflict {
		return api.Undone{}, fmt.Errorf("%w; undo what changed it first, or name only the other paths", err)
	} else if err != nil {
		return api.Undone{}, t.explainNoRecord(err)
	}
	undone := api.Undone{Of: t.Ref(), Command: t.shown(), Summary: outcome.Summary()}
	if len(outcome.Unsure) > 0 {
		undone.Summary += "; name those paths to undo them too"
	}
	if len(outcome.Steps) == 0 {
		if len(outcome.Unsure)+len(outcome.Unheld) > 0 || outcome.HasLoss() {
			return api.Undone{}, fmt.Errorf("task %s: %s", t.Ref(), undone.Summary)
		}
		return undone, nil
	}
	undone.ID = ts.ref(own.ID)
	record := store.Record{
		ID: own.ID, Project: t.record.Project, Command: "cuemux undo " + t.record.ID, Dir: root, Started: began, Machine: store.ThisMachine(),
	}
	_ = own.CreateFinished(record, store.Result{State: store.Completed, Ended: time.Now()}) // its changes alone suffice to undo it
	return undone, nil
}

func (t *Task) selection(of api.OfChanges) checkpoint.Selection {
	return checkpoint.Selection{Paths: of.Paths, From: []string{of.From, ".", t.record.Dir}}
}

func (t *Task) explainNoRecord(err error) error {
	switch {
	case err == checkpoint.ErrNoRecord: //nolint:errorlint // a wrapped one has its own reason
		return fmt.Errorf("task %s has no checkpoint: its command could not write, or [undo] was off in the settings", t.Ref())
	case errors.Is(err, checkpoint.ErrNoRecord):
		return fmt.Errorf("task %s: %w", t.Ref(), err)
	}
	return err
}

func (ts *Tasks) findChanges(ctx context.Context, of api.OfChanges) (*Task, error) {
	if of.Task != "" || of.Project == "" {
		return ts.FindShown(ctx, of.Task)
	}
	id := ts.checkpoints().Last(func(task store.Task) bool {
		record, _ := task.Record()
		result, _ := task.Result()
		return record.Project == of.Project && result != nil
	})
	if id == "" {
		return nil, advice.Errorf("no finished command in %s has changes left to undo", of.Project).Next("%s lists the ids", advice.ListTasks)
	}
	return ts.Find(id)
}

// ShowChanges carries out [api.ShowChanges].
func (ts *Tasks) ShowChanges(ctx context.Context, call api.Call, request api.ShowChanges) ([]byte, error) {
	t, err := ts.findChanges(ctx, request.OfChanges)
	if err != nil {
		return nil, err
	}
	checkpoints := ts.checkpoints()
	record, err := checkpoints.Current(ctx, t.record.ID)
	if err = cmp.Or(err, record.Err()); err != nil {
		return nil, t.explainNoRecord(err)
	}
	changes, err := record.Select(t.selection(request.OfChanges))
	if err != nil {
		return nil, err
	}
	var patch bytes.Buffer
	for _, change := range changes {
		if guard.Conceals(call, filepath.Join(string(record.Root), string(change.Path))) {
			patch.WriteString(guard.Concealed(string(change.Path)))
		} else {
			checkpoints.WritePatch(&patch, change)
		}
	}
	return []byte(ts.maskerOf(checkpoints, record).String(patch.String())), nil
}

// maskerOf also knows the values that the task's .env files had, which no file may have any more.
// It takes them from all the changes, since a patch may show only a copy of one.
func (ts *Tasks) maskerOf(checkpoints checkpoint.Store, record checkpoint.Record) *mask.Masker {
	var known []mask.Secret
	for _, change := range record.Changes {
		for _, state := range []checkpoint.State{change.Before, change.After} {
			known = append(known, secrets.OfVersion(string(change.Path), func() string {
				text, _ := checkpoints.Content(state)
				return text
			})...)
		}
	}
	return ts.user.Masker(string(record.Root)).With(known...)
}

// SettleUndos finishes or rolls back every undo that was killed.
func (ts *Tasks) SettleUndos(ctx context.Context) {
	checkpoint.Store{Home: ts.config.Home}.Recover(ctx)
}
